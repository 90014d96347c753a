#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Faults that need a pool above 4 GiB. slow_test.sh runs this in its guest.

# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# found FAULT POOL WORDS: the kernel hands out the pool's last pages first.
found()
{
	strike "$1"
	sweep --pool "$2" --sizes 64K --count 1 --timeout 600
	expect_line '^RESULT .* fail .* verdict=unwritten '
	expect_line "missing bytes: .* $3"
	note "$(grep 'missing bytes' "$OUT")"
	expect_ranges_match_log 2
}

cut_to_32_bits()
{
	found cut-32 4112M 'cut to 32 bits points'
}

# Only offsets below 4 GiB have bit 31 set, so the message must reach down to
# them, and not as far as the place where their bytes wrap to.
sign_extended()
{
	strike sign-extend
	sweep --pool 4100M --sizes 6M --count 1 --timeout 600
	expect_line '^RESULT .* fail '
	expect_line 'missing bytes: .* sign-extended offset points'
	note "$(grep 'missing bytes' "$OUT")"
}

steer || exit
run_tests cut_to_32_bits sign_extended
