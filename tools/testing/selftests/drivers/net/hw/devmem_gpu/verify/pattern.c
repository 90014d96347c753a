// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "verify/pattern_engine.h"

/* The inverses of PATTERN_STRIDE and PATTERN_MULTIPLIER modulo 2^32. */
#define STRIDE_INVERSE		0x0e8b2f51U
#define MULTIPLIER_INVERSE	0xa5cb9243U

/* Takes @size bytes, at most a block less the offset within a word. */
static void fill_short(struct pattern pattern, u64 offset, u8 *to, size_t size)
{
	u8 block[PATTERN_BLOCK];

	if (!size)
		return;
	pattern_engine->fill(pattern, offset / 4, block, 1);
	memcpy(to, block + offset % 4, size);
}

void pattern_fill(struct pattern pattern, u64 offset, void *to, size_t size)
{
	size_t at = MIN(size, -offset % 4), blocks;
	u8 *bytes = to;

	fill_short(pattern, offset, bytes, at);
	blocks = (size - at) / PATTERN_BLOCK;
	pattern_engine->fill(pattern, (offset + at) / 4, bytes + at, blocks);
	at += blocks * PATTERN_BLOCK;
	fill_short(pattern, offset + at, bytes + at, size - at);
}

static size_t match_short(struct pattern pattern, u64 offset, const u8 *bytes,
			  size_t size)
{
	u8 right[PATTERN_BLOCK];
	size_t at = 0;

	fill_short(pattern, offset, right, size);
	while (at + 8 <= size && !memcmp(bytes + at, right + at, 8))
		at += 8;
	while (at < size && bytes[at] == right[at])
		at++;
	return at;
}

size_t pattern_match(struct pattern pattern, u64 offset, const void *bytes,
		     size_t size)
{
	size_t head = MIN(size, -offset % 4), at, blocks;
	const u8 *seen = bytes;

	at = match_short(pattern, offset, seen, head);
	if (at < head)
		return at;
	blocks = pattern_engine->match(pattern, (offset + at) / 4, seen + at,
				       (size - at) / PATTERN_BLOCK);
	at += blocks * PATTERN_BLOCK;
	return at + match_short(pattern, offset + at, seen + at,
				MIN(size - at, PATTERN_BLOCK));
}

/* Undoes pattern_word(). */
static u32 index_of(struct pattern pattern, u32 word)
{
	u32 x = (word ^ word >> 16) * MULTIPLIER_INVERSE ^ pattern.xor;

	return ((x ^ x >> 15 ^ x >> 30) - pattern.add) * STRIDE_INVERSE;
}

bool pattern_locate(struct pattern pattern, const void *bytes, size_t size,
		    u64 limit, u64 *offset)
{
	const u8 *seen = bytes;

	if (size < 8 || size > limit)
		return false;
	/* One of the first four bytes starts a word. */
	for (u32 lead = 0; lead < 4; lead++) {
		u32 word = 0, ones = 0, zeros = 0;

		for (int i = 0; i < 4; i++) {
			word |= (u32)seen[lead + i] << 8 * i;
			ones |= (u32)(seen[lead + i] == 1) << 8 * i;
		}
		/* Each 1 may stand for a 0: try every subset of them. */
		do {
			u64 at = 4ULL * index_of(pattern, word ^ zeros) - lead;

			if (at <= limit - size &&
			    pattern_match(pattern, at, seen, size) == size) {
				*offset = at;
				return true;
			}
			zeros = (zeros - ones) & ones;
		} while (zeros);
	}
	return false;
}
