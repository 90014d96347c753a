# SPDX-License-Identifier: GPL-2.0
# fake_boot.sh plays the guest.

HOST_TESTS += \
	tests/bisect/step_test.sh \
# end of HOST_TESTS
