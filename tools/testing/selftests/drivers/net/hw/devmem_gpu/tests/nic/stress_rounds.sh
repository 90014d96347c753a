#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# churn.c's rounds, on a kernel that checks memory and locking. slow_test.sh
# runs this in its guest.

# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

ROUNDS=${1:-200}
KMEMLEAK=/sys/kernel/debug/kmemleak

survives_with_a_silent_log() {
	local faults

	expect test -e /proc/lockdep_stats -a -e "$KMEMLEAK" \
		-a -e /sys/kernel/debug/devmemsim
	expect grep -qw kasan_report /proc/kallsyms
	mapfile -t faults < <(lib/sim.sh faults | grep -vx warn)
	expect lib/sim.sh down
	expect cp "$DEVMEMSIM_KO" "$SCRATCH"
	echo scan=off >"$KMEMLEAK"
	dmesg --clear

	expect "$BUILD/tests/nic/churn" "$SCRATCH/devmemsim.ko" "$ROUNDS" \
		"${faults[@]}"

	# kmemleak reports what is 5 s old and was unchanged in two scans.
	sleep 10
	echo scan >"$KMEMLEAK"
	echo scan >"$KMEMLEAK"
	run cat "$KMEMLEAK"
	expect_no_line .
	expect_line '^ debug_locks: +1$' /proc/lockdep_stats
	run dmesg --level emerg,alert,crit,err,warn
	expect_no_line .
}

run_tests survives_with_a_silent_log
