# SPDX-License-Identifier: GPL-2.0

UNIT_TESTS += \
	tests/mem/cuda_test.c \
	tests/mem/provider_test.c \
# end of UNIT_TESTS

TEST_SRCS += tests/mem/stand_in.c
TEST_BUILDS += $(OUTPUT)/gpu_memory
