# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the suite's own shell tests are written on:
#
#	source "$(dirname "$0")/../lib.sh"
#
#	refuses() {
#		run "$NCDEVMEM_GPU" plan "$1"
#		expect_status 2
#		expect_line "^.*$1"
#	}
#
#	run_tests "refuses --sizes" "refuses --pool"
#
# A test is a function. It runs in a subshell, in the suite's folder, with an
# empty folder of its own in $SCRATCH, and ends at its first failed assertion.
# A test that asserts nothing fails. Patterns are grep -E's.

SUITE=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
export NCDEVMEM_GPU=${NCDEVMEM_GPU:-$SUITE/ncdevmem_gpu}
# shellcheck source=/dev/null
source "${KSFT_DIR:-$SUITE/../../../..}/kselftest/ktap_helpers.sh" || exit

# How long the await_ helpers wait: emulated guests on busy hosts are slow.
: "${TEST_DEADLINE:=120}"

# note TEXT...: a diagnostic line.
note() {
	printf '# %s\n' "$*"
}

# fail TEXT...: end the test, and show the output that it was looking at.
fail() {
	note "failed: $*"
	if [[ -s $OUT ]]; then
		note "last lines of ${OUT##*/}:"
		tail -n 60 "$OUT" | sed 's/^/#   | /; s/SKIP/skip/g'
	fi
	# A file, since exit ends only the pipeline that we may be in.
	: >"$TEST_STATE/failed"
	exit 1
}

# skip REASON...: end the test, which cannot run here.
skip() {
	echo "$*" >"$TEST_STATE/skipped"
	exit 0
}

# For a script that changes $NETIF and does not put it back.
require_software_nic() {
	local card=/sys/bus/platform/devices/devmemsim.0

	[[ /sys/class/net/$NETIF/device -ef $card ]] && return
	ktap_print_header
	ktap_skip_all "these tests change the NIC: run them with make guest"
	exit "$KSFT_SKIP"
}

# defer COMMAND...: run this when the test ends, latest first.
defer() {
	TEST_DEFERRED=("${*@Q}" "${TEST_DEFERRED[@]}")
}

# run COMMAND...: its stdout and stderr go to the file $OUT, its status to
# $STATUS.
run() {
	OUT=$TEST_STATE/output
	"$@" >"$OUT" 2>&1
	STATUS=$?
}

# spawn NAME COMMAND...: like run, but in the background, as $PID. The output
# is in $SCRATCH/NAME. What is still running when the test ends is ended.
spawn() {
	OUT=$SCRATCH/$1
	shift
	: >"$OUT"
	# Without job control, bash would make the child ignore SIGINT.
	set -m
	"$@" >"$OUT" 2>&1 </dev/null &
	PID=$!
	set +m
	defer test_end_group "$PID"
}

# expect COMMAND...: the command succeeds.
expect() {
	: >"$TEST_STATE/asserted"
	"$@" || fail "$*"
}

# expect_not COMMAND...: the command exists, and fails.
expect_not() {
	: >"$TEST_STATE/asserted"
	"$@"
	(($? > 0 && $? < 126)) || fail "not $*"
}

# expect_eq ACTUAL EXPECTED [WHAT]
expect_eq() {
	: >"$TEST_STATE/asserted"
	[[ $1 == "$2" ]] ||
		fail "${3:-value} is ${1@Q}, expected ${2@Q}"
}

# expect_status N: of the last run or await_exit.
expect_status() {
	expect_eq "$STATUS" "$1" "exit status"
}

# expect_count N PATTERN [FILE]: so many lines match. FILE defaults to $OUT.
expect_count() {
	local OUT=${3:-$OUT}

	expect_eq "$(grep -acE -- "$2" "$OUT")" "$1" "count of /$2/"
}

# expect_no_line PATTERN [FILE]
expect_no_line() {
	expect_count 0 "$@"
}

# expect_line PATTERN [FILE]
expect_line() {
	local OUT=${2:-$OUT}

	: >"$TEST_STATE/asserted"
	grep -aqE -- "$1" "$OUT" || fail "no line matches /$1/"
}

# await COMMAND...: the command succeeds within $TEST_DEADLINE seconds.
await() {
	local deadline=$((SECONDS + TEST_DEADLINE))

	: >"$TEST_STATE/asserted"
	until "$@"; do
		((SECONDS < deadline)) ||
			fail "waited $TEST_DEADLINE s for: $*"
		sleep 0.1
	done
}

# await_line PATTERN [FILE]
await_line() {
	local OUT=${2:-$OUT}

	await grep -asqE -- "$1" "$OUT"
}

# await_exit [PID]: wait for a spawned command, and set $STATUS.
# shellcheck disable=SC2120 # the argument is optional
await_exit() {
	local pid=${1:-$PID}

	await test_is_gone "$pid"
	wait "$pid"
	STATUS=$?
} 2>/dev/null

test_is_gone() {
	! kill -0 "$1" 2>/dev/null
}

test_end_group() {
	local deadline=$((SECONDS + TEST_DEADLINE))

	kill -CONT -- "-$1" && kill -TERM -- "-$1" || return 0
	while kill -0 "$1" && ((SECONDS < deadline)); do
		sleep 0.1
	done
	kill -KILL -- "-$1"
} 2>/dev/null

test_run_deferred() {
	local command

	for command in "${TEST_DEFERRED[@]}"; do
		eval "$command"
	done
}

test_run_one() {
	TEST_DEFERRED=()
	OUT=$TEST_STATE/output
	trap test_run_deferred EXIT
	cd "$SUITE" || exit
	"$@"
	: >"$TEST_STATE/returned"
}

# run_tests "FUNCTION [ARGUMENT...]"...: run them, print TAP and exit.
# With $ONLY set, run just those that match that pattern.
run_tests() {
	local test words root chosen=()

	for test; do
		[[ $test =~ ${ONLY:-.} ]] && chosen+=("$test")
	done
	root=$(mktemp -d) || exit
	# shellcheck disable=SC2064 # $root is gone by the time of the trap
	trap "rm -rf ${root@Q}" EXIT

	ktap_print_header
	ktap_set_plan "${#chosen[@]}"
	for test in "${chosen[@]}"; do
		TEST_STATE=$root/$KTAP_TESTNO
		SCRATCH=$TEST_STATE/scratch
		mkdir -p "$SCRATCH"
		read -ra words <<<"$test"
		(test_run_one "${words[@]}")
		if [[ -e $TEST_STATE/failed ]]; then
			ktap_test_fail "$test"
		elif [[ -e $TEST_STATE/skipped ]]; then
			note "$test: $(<"$TEST_STATE/skipped")"
			ktap_test_skip "$test"
		elif [[ -e $TEST_STATE/asserted &&
			-e $TEST_STATE/returned ]]; then
			ktap_test_pass "$test"
		else
			note "the test ended early, or asserted nothing"
			ktap_test_fail "$test"
		fi
	done
	ktap_finished
}
