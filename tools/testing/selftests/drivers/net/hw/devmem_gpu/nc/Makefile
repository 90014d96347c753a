# SPDX-License-Identifier: GPL-2.0

SRCS += \
	nc/connect.c \
	nc/listen.c \
	nc/nc.c \
# end of SRCS
