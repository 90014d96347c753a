#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Faults that need a pool above 4 GiB. slow_test.sh runs this in its guest.

# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# hunt FAULT POOL SIZE WORDS: the kernel hands out the pool's last pages first.
hunt() {
	strike "$1"
	sweep --pool "$2" --sizes "$3" --count 1 --timeout 600
	expect_status 1
	expect_line "missing bytes: .* $4"
	grep 'missing bytes:' "$OUT"
}

cut_to_32_bits() {
	hunt cut-32 4100M 64K 'cut to 32 bits points'
	expect_ranges_match_log 2
}

# The message must reach down to below 4 GiB, where bit 31 is set.
sign_extended() {
	hunt sign-extend 4097M 1100K 'sign-extended offset points'
}

steer || exit
run_tests cut_to_32_bits sign_extended
