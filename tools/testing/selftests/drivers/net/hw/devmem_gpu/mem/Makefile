# SPDX-License-Identifier: GPL-2.0

SRCS += \
	mem/cuda.c \
	mem/cuda_api.c \
	mem/cuda_channel.c \
	mem/cuda_copy.c \
	mem/cuda_gpu.c \
	mem/cuda_pool.c \
	mem/cuda_verify.c \
	mem/cuda_watch.c \
	mem/host.c \
	mem/mapped.c \
	mem/pool.c \
	mem/rig.c \
	mem/udmabuf.c \
# end of SRCS

$(OUTPUT)/mem/cuda.o: $(wildcard mem/*.ptx)

TEST_GEN_PROGS += gpu_memory

$(OUTPUT)/mem/gpu_memory.o: CFLAGS += -Wno-sign-compare
-include $(OUTPUT)/mem/gpu_memory.d

.SECONDEXPANSION:
$(OUTPUT)/gpu_memory: $(OUTPUT)/mem/gpu_memory.o $$(OBJS)
	$(link)
