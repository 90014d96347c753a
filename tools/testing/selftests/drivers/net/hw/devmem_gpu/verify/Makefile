# SPDX-License-Identifier: GPL-2.0

SRCS += \
	verify/pattern.c \
	verify/pattern_engine.c \
# end of SRCS
