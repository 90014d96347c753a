# SPDX-License-Identifier: GPL-2.0

SRCS += \
	verify/content.c \
	verify/copies.c \
	verify/emit.c \
	verify/evidence.c \
	verify/lanes.c \
	verify/layout.c \
	verify/pattern.c \
	verify/pattern_engine.c \
	verify/scan.c \
	verify/shifts.c \
	verify/trace_bytes.c \
	verify/trace_pattern.c \
	verify/verdict.c \
	verify/verify.c \
# end of SRCS
