# SPDX-License-Identifier: GPL-2.0

SRCS += \
	report/advice.c \
	report/analyze.c \
	report/capture.c \
	report/compare.c \
	report/cut.c \
	report/findings.c \
	report/folder.c \
	report/frags.c \
	report/hexdump.c \
	report/input.c \
	report/json.c \
	report/record.c \
	report/row.c \
	report/saved.c \
	report/saved_captures.c \
	report/saved_log.c \
	report/saved_tables.c \
	report/svg.c \
	report/table.c \
	report/text.c \
# end of SRCS
