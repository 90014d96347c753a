# SPDX-License-Identifier: GPL-2.0

SRCS += \
	trace/join.c \
	trace/parse.c \
	trace/show.c \
# end of SRCS

TEST_FILES += \
	trace/generic.bt \
	trace/mlx5.bt \
	trace/mlx5_header_info.bt \
	trace/mlx5_header_pages.bt \
	trace/tcp_header.bt \
	trace/trace.sh \
# end of TEST_FILES
