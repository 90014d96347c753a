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

TEST_BUILDS += $(OUTPUT)/tests/nic/hold

$(OUTPUT)/tests/nic/hold: tests/nic/hold.c $(OBJS)
	$(call msg,CC,,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@
