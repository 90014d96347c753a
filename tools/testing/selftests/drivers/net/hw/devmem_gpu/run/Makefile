# SPDX-License-Identifier: GPL-2.0

SRCS += \
	run/config.c \
	run/coverage.c \
	run/flow.c \
	run/forensics.c \
	run/guard.c \
	run/hunt.c \
	run/kmsg.c \
	run/options.c \
	run/orders.c \
	run/padding.c \
	run/plan.c \
	run/receiver.c \
	run/round.c \
	run/scatter.c \
	run/sender.c \
	run/setup.c \
	run/soak.c \
	run/soak_worker.c \
	run/stream.c \
	run/sweep.c \
	run/visibility.c \
# end of SRCS
