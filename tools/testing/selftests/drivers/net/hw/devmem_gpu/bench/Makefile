# SPDX-License-Identifier: GPL-2.0

SRCS += \
	bench/bench.c \
	bench/cpu.c \
# end of SRCS
