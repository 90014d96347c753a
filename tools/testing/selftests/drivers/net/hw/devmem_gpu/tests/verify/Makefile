# SPDX-License-Identifier: GPL-2.0

TEST_SRCS += \
	tests/verify/plant.c \
# end of TEST_SRCS

UNIT_TESTS += \
	tests/verify/pattern_test.c \
# end of UNIT_TESTS
