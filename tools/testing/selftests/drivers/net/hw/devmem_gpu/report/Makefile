# SPDX-License-Identifier: GPL-2.0

SRCS += \
	report/advice.c \
	report/capture.c \
	report/findings.c \
	report/folder.c \
	report/hexdump.c \
	report/input.c \
	report/record.c \
	report/row.c \
	report/text.c \
# end of SRCS
