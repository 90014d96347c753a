#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The compare verb as a user meets it: files in, JSON and an exit status out.

# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

# Two equal dumps of 8 KiB of text, in two fragments above 4 GiB.
make_dumps() {
	cd "$SCRATCH" || exit
	seq 100000 | head -c 8192 >expected
	cp expected actual
	printf '%s\n' frag_offset,frag_size 0x100000100,3840 0x200000000,4352 \
		>frags.csv
}

# put OFFSET: write stdin into the actual dump.
put() {
	dd of=actual bs=1 seek="$1" conv=notrunc status=none
}

compare() {
	run "$NCDEVMEM_GPU" compare expected actual "$@"
}

# expect_json FILTER VALUE
expect_json() {
	expect_eq "$(jq -c "$1" "$OUT")" "$2" "$1"
}

clean() {
	make_dumps
	compare --frags frags.csv --json
	expect_status 0
	expect_json '[.format, .verdict, .ranges]' '[1,"clean",[]]'
}

zero_prefix() {
	make_dumps
	head -c 8 /dev/zero | put 4344
	compare --frags frags.csv --json
	expect_status 1
	expect_json '[.verdict, .confidence]' '["zero-prefix","low"]'
	expect_json '.ranges[] | [.stream_offset, .buf_offset, .length]' \
		"[4344,$((0x200000000 + 504)),8]"
	expect_json '.ranges[].class' '"zero"'

	compare --frags frags.csv --mss 1448 --json
	expect_json '.confidence' '"medium"'
	expect_json '.evidence | [.fitting, .line, .start_in_line]' \
		'[1,64,[{"from":56,"to":56,"ranges":1}]]'

	compare --frags frags.csv
	expect_line '^Verdict: zero-prefix'
	expect_line '^ +got  (\.\. ){8}(00 ){7}00$'
	expect_line '^Next check: '
	expect_no_line '.{73}|mlx5|GPU'
}

each_option_changes_the_verdict() {
	make_dumps
	seq 100000 | tr 0-9 a-j | head -c 8192 >previous
	tail -c 99 previous | put 8093
	compare --json
	expect_json .verdict '"unknown"'
	compare --previous previous --json
	expect_json '[.verdict, .ranges[0].source_offset]' '["stale",8093]'
	compare --previous previous --after expected --json
	expect_json .verdict '"late"'

	make_dumps
	printf ZZZZ | put 10
	compare --prefill 0x5a --json
	expect_json .verdict '"unwritten"'
}

says_how_many_and_which_bit() {
	make_dumps
	{ head -c 50 expected; printf abc; tail -c +51 expected; } >actual
	compare --json
	expect_json '.ranges[] | [.stream_offset, .inserted]' '[50,3]'

	make_dumps
	printf '\xb1' | put 0
	compare --json
	expect_json '[.verdict, .ranges[0].bit]' '["bit-flip",7]'
}

reads_pipes() {
	make_dumps
	run "$NCDEVMEM_GPU" compare <(cat expected) <(head -c 100 expected)
	expect_status 1
	expect_line '^Verdict: truncated'
}

# refuses PATTERN ARGUMENT...: at once, and in little memory.
refuses() {
	run prlimit --as=$((128 << 20)) --cpu=5 "$NCDEVMEM_GPU" compare "${@:2}"
	expect_status 2
	expect_line "$1"
	expect_no_line 'verdict|Verdict'
}

refuses_what_it_cannot_use() {
	make_dumps
	: >empty
	truncate -s $(((1 << 30) + 1)) huge
	sed 's/4352/4351/' frags.csv >short.csv

	refuses 'cannot open absent' expected absent
	refuses 'Is a directory' expected .
	refuses 'empty is empty' empty ./empty
	refuses '/dev/zero is a device' expected /dev/zero
	refuses 'huge is larger than the limit of 1GiB' huge actual
	refuses 'same bytes' expected actual --after empty
	refuses 'short.csv: line 3: .* 8191' expected actual --frags short.csv
	refuses 'line 1: no header' expected actual --frags actual
	refuses 'prefill takes' expected actual --prefill 256
}

judges_noise_in_bounded_memory() {
	cd "$SCRATCH" || exit
	python3 -c 'import random
random.seed(1)
for name in "expected", "actual":
    open(name, "wb").write(random.randbytes(64 << 20))'
	run prlimit --as=$((512 << 20)) "$NCDEVMEM_GPU" compare \
		expected actual --json
	expect_status 1
	expect_json '[.verdict, .range_count]' '["unknown",1]'
}

run_tests clean zero_prefix each_option_changes_the_verdict \
	says_how_many_and_which_bit reads_pipes refuses_what_it_cannot_use \
	judges_noise_in_bounded_memory
