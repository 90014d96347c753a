# SPDX-License-Identifier: GPL-2.0

TEST_FILES += \
	lib/triage/conclude.sh \
	lib/triage/experiment.sh \
	lib/triage/report.sh \
# end of TEST_FILES
