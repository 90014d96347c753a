# SPDX-License-Identifier: GPL-2.0
# The scripts share common.sh and match_log.awk. slow_test.sh runs
# high_offsets.sh and stress_rounds.sh.

GUEST_TESTS += \
	tests/nic/control_test.sh \
	tests/nic/faults_test.sh \
# end of GUEST_TESTS

GUEST_LTS_TESTS += \
	tests/nic/control_test.sh \
# end of GUEST_LTS_TESTS

SLOW_TESTS += \
	tests/nic/slow_test.sh \
# end of SLOW_TESTS

NIC_TOOL_SRCS := \
	tests/nic/churn.c \
	tests/nic/hold.c \
# end of NIC_TOOL_SRCS

NIC_TOOLS := $(NIC_TOOL_SRCS:%.c=$(OUTPUT)/%)
TEST_BUILDS += $(NIC_TOOLS)
ALL_OBJS += $(NIC_TOOLS:=.o)

$(NIC_TOOLS): %: %.o $(OBJS)
	$(link)
