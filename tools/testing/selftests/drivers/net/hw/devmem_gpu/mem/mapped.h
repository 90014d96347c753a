/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of any pool that the CPU can address. */
#ifndef DEVMEM_GPU_MEM_MAPPED_H
#define DEVMEM_GPU_MEM_MAPPED_H

#include "mem/pool.h"

struct mapped_pool {
	struct pool pool;
	u8 *bytes;
};

/*
 * Maps @size bytes of @dmabuf_fd, which the pool then owns, or of anonymous
 * memory if that is -1.
 */
struct pool *mapped_open(const struct provider *ops, u64 size, int dmabuf_fd,
			 const char *label);

/* Gives @provider everything but name, check() and open(), and registers it. */
void mapped_register(struct provider *provider);

#endif
