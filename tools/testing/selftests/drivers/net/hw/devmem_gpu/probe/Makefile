# SPDX-License-Identifier: GPL-2.0

SRCS += \
	probe/nic.c \
	probe/path.c \
	probe/pci.c \
	probe/probe.c \
	probe/sheet.c \
	probe/sysfs.c \
# end of SRCS
