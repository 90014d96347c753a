# SPDX-License-Identifier: GPL-2.0

SRCS += bench/gpu/gpu.c

$(OUTPUT)/bench/gpu/gpu.o: bench/gpu/read.ptx
