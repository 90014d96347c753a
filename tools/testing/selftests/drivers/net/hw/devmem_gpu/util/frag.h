/* SPDX-License-Identifier: GPL-2.0 */
/* Where a message lies in memory. */
#ifndef DEVMEM_GPU_UTIL_FRAG_H
#define DEVMEM_GPU_UTIL_FRAG_H

#include "util/base.h"

/* A list of these, in stream order, covers a message without gaps. */
struct frag {
	/* In the pool. Means nothing for a linear fragment. */
	u64 offset;
	u32 size;
	u32 token;
	u32 dmabuf_id;
	/* The kernel copied these bytes out; they are not in the pool. */
	bool linear;
};

struct extent {
	u64 offset;
	u64 size;
};

#endif
