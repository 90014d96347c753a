#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests in which bpftrace takes long to attach under emulation.

# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

# passes SCRIPT KERNEL
passes() {
	ONLY='' KERNEL=$2 run "$REPO/scripts/guest.sh" "tests/trace/$1"
	expect_status 0
	expect_line '^# Totals: pass:1 fail:0 '
}

# Each of the two kernels keeps SHAMPO's headers in its own way.
run_tests \
	"passes mlx5_attach.sh current" \
	"passes mlx5_attach.sh lts" \
	"passes losses.sh lts"
