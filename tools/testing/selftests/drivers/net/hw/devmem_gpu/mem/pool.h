/* SPDX-License-Identifier: GPL-2.0 */
/* What the providers share. */
#ifndef DEVMEM_GPU_MEM_POOL_H
#define DEVMEM_GPU_MEM_POOL_H

#include "mem/provider.h"

struct extent_list {
	struct extent *item;
	size_t count, capacity;
};

/* Appends an extent, or lengthens the last one if the two touch. */
void extent_add(struct extent_list *list, u64 offset, u64 size);

/* Fails if a fragment lies outside the pool. */
int pool_check_frags(const struct pool *pool, const struct frag *frags,
		     size_t count);

/* The size that @config asks for, in whole host pages. */
u64 pool_wanted_size(const struct pool_config *config);

/* The largest power of two, but at least a page, that is within @limit. */
u64 pool_size_within(u64 limit);

/*
 * Shrinks *@size to fit @limit, as far as @config allows. Returns false, with
 * *@size unchanged, if that is not enough.
 */
bool pool_shrink(const struct pool_config *config, u64 *size, u64 limit);

/* The same for the RAM that is available. Too little is a skip. */
int pool_fit_ram(const struct pool_config *config, u64 *size);
/* What can be allocated without waking the OOM killer, if that is known. */
u64 available_ram(void);

/* Says that the pool is smaller than asked for, if it is. */
void pool_note_shrunk(const struct pool_config *config, u64 size,
		      const char *reason);

#endif
