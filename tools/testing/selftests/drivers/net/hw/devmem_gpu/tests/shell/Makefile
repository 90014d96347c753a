# SPDX-License-Identifier: GPL-2.0

HOST_TESTS += \
	tests/shell/lib_test.sh \
# end of HOST_TESTS
