# SPDX-License-Identifier: GPL-2.0

UNIT_TESTS += tests/util/util_test.c
