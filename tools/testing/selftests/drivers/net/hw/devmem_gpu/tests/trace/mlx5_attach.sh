#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The mlx5 program against the real driver, which loads without a card. This
# shows that it compiles, passes the BPF verifier and attaches; it never fires.

# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

attaches_to_mlx5_core() {
	expect modprobe mlx5_core
	spawn tracer trace/trace.sh mlx5 lo "$SCRATCH/trace.txt"
	await_line '^READY|;'
	expect_eq "$(<"$OUT")" READY "what it printed"
	kill "$PID"
	await_exit
	expect_status 0
	expect_eq "$(grep . "$SCRATCH/trace.txt")" $'trace 1 mlx5\nend'
}

TEST_DEADLINE=1000
run_tests attaches_to_mlx5_core
