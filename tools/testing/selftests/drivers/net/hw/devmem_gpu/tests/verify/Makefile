# SPDX-License-Identifier: GPL-2.0

UNIT_TESTS += \
	tests/verify/pattern_test.c \
# end of UNIT_TESTS
