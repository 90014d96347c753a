/* SPDX-License-Identifier: GPL-2.0 */
/* The pattern's inner loops, one for each instruction set. */
#ifndef DEVMEM_GPU_VERIFY_PATTERN_ENGINE_H
#define DEVMEM_GPU_VERIFY_PATTERN_ENGINE_H

#include "verify/pattern.h"

#define PATTERN_BLOCK 128

/* Both calls start at word @index and take memory of any alignment. */
struct pattern_engine {
	const char *name;
	/* NULL if every CPU of this architecture can run it. */
	bool (*usable)(void);
	void (*fill)(struct pattern pattern, u32 index, u8 *to, size_t blocks);
	/* Returns how many blocks are right before the first wrong one. */
	size_t (*match)(struct pattern pattern, u32 index, const u8 *bytes,
			size_t blocks);
};

/* Fastest first. Ends with an entry that has no name. */
extern const struct pattern_engine pattern_engines[];

/* The engine in use: the first usable one, unless a test sets another. */
extern const struct pattern_engine *pattern_engine;

#endif
