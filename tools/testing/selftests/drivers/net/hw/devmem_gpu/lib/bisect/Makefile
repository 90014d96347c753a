# SPDX-License-Identifier: GPL-2.0

TEST_FILES += \
	lib/bisect/build_kernel.sh \
	lib/bisect/evidence.sh \
	lib/bisect/guest.config \
	lib/bisect/options.sh \
	lib/bisect/target.sh \
	lib/bisect/vng.sh \
# end of TEST_FILES
