# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The whole story, from a fault in the software NIC to the mail.

# triage FAULT [KEY=VALUE]... -- [OPTION]...: with the stand-in as the GPU.
triage() {
	local words=()

	while [[ $1 != -- ]]; do
		words+=("$1")
		shift
	done
	fresh_nic
	fault "${words[@]}"
	remember_nic
	LD_LIBRARY_PATH=$BUILD/tests/standin run ./triage.sh "${@:2}" \
		--results "$SCRATCH/results" --sizes 32K,128K --count 10 \
		--pool 4M
	expect_status 1
	expect_nic_unchanged

	run cat "$SCRATCH/results/report.txt"
	expect_status 0
	expect_line '^Subject: devmemsim: '
	expect_line 'software NIC, not hardware'
	expect_no_line '.{73}|[^[:print:]]'
}

triage_finds_end_padding() {
	triage late-padding only=stand-in-gpu --
	expect_line '^  nothing: cuda row .* corrupt: zero-prefix$'
	expect_count 3 '^  (tcp|udmabuf|cuda-copy) row: .* 0/[0-9]+  clean$'
	expect_line '^  MSS a multiple of 128 \(1408\) .* 0/[0-9]+  clean$'
	expect_line '^  hardware GRO off .* clean$'
	expect_line '^  relaxed ordering off .* not run$'
	expect_line '^End padding against packed segments'
	expect_line '^Each experiment sent [0-9]+ messages'
	expect_line '^ +128K +10 +[0-9]+ +[0-9]+  zero-prefix$'
	expect_line ' 00 00 '
	expect_line 'stand-in'
	expect_line '^The NIC is shown as it was before'
	expect_no_line "$LOCAL_V4|$REMOTE_V4|$REMOTE_ARGS|\\b$HOSTNAME\\b|mlx5"
}

triage_finds_the_devmem_path() {
	triage bit-flip ppm=100000 -- --show-hosts
	expect_line '^  udmabuf row: .* corrupt: bit-flip$'
	expect_line '^  tcp row: .* clean$'
	expect_line '^  MSS a multiple of 128 .* corrupt: bit-flip$'
	expect_line '^The devmem receive path'
	expect_line "$LOCAL_V4"
}

triage_finds_the_way_into_the_gpu() {
	triage all-ones ppm=100000 only=stand-in-gpu --
	expect_line '^  udmabuf row: .* clean$'
	expect_line "^The NIC's writes into the GPU"
}

triage_restores_when_ended() {
	customise_nic
	spawn triage ./triage.sh udmabuf "${ENDLESS[@]}" \
		--results "$SCRATCH/results"
	await_line ': receive$' "$SCRATCH/results/steps.log"
	kill "$PID"
	await_exit
	expect_status 3
	expect group_is_gone
	expect_nic_unchanged
}

warn_in_the_run_fails_its_subtest() {
	fresh_nic
	fault warn
	wrapper rx_udmabuf.sh
	expect_status 1
	expect_line '^not ok 1 udmabuf.32K # .*WARNING'
	expect_no_line 'corrupt=[1-9]'
}

warn_in_the_setup_names_the_step() {
	customise_nic
	expect lib/sim.sh warn rss
	wrapper rx_udmabuf.sh
	expect_failure "in step 'ethtool -X .*WARNING"
	expect_nic_unchanged
}

tracing_needs_a_results_folder() {
	fresh_nic
	: >"$SCRATCH/results"
	wrapper rx_udmabuf.sh --trace
	expect test ! -e /trace.txt
	expect_status 1
	expect_line '^# udmabuf.64K: messages=2 corrupt=0 '
}

traces_the_run() {
	fresh_nic
	fault late-padding
	wrapper rx_udmabuf.sh --trace --sizes 128K,256K
	expect_status 1
	expect test -s "$SCRATCH/results/udmabuf/trace.txt"
	expect_not pgrep -x bpftrace
	run "$NCDEVMEM_GPU" analyze "$SCRATCH/results"
	expect_line 'first [0-9]+ bytes of'
}
