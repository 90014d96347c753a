/* SPDX-License-Identifier: GPL-2.0 */
/* What the verifier's files share while they judge one message. */
#ifndef DEVMEM_GPU_VERIFY_SCAN_H
#define DEVMEM_GPU_VERIFY_SCAN_H

#include <string.h>

#include "verify/verify.h"

/* This many bytes in a row do not match anything by chance. */
#define PROOF		8U
/* The least stretch of wrong bytes that a copy of PROOF bytes must explain. */
#define MIN_COPY	3U
/* This many right bytes end a range, whatever would explain them. */
#define LONG_GAP	64U

/* A stretch of the message that is a copy of other payload. */
struct copy {
	u64 message;
	u32 start, end;
	u32 source_offset;
	u32 flow;
};

struct copies {
	struct copy *item;
	size_t count, capacity;
};

struct scan {
	const struct verify_input *in;
	struct pattern pattern;
	/* The first wrong byte, and the end of what both sides have. */
	u64 first, end;

	/* The fragment last looked at, and its stream offset. */
	size_t frag;
	u64 frag_start;
	/* For each fragment: does it share memory? NULL if that is moot. */
	bool *shared;

	/* Sorted by start. */
	struct copies stale, misplaced;

	struct judgement *result;
	size_t capacity;
	/* The latest range, held back in case the next one continues it. */
	struct range pending;
};

static inline u64 load_u64(const u8 *bytes)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

static inline u8 expected_at(const struct scan *scan, u64 at)
{
	return scan->in->expected ? scan->in->expected[at] :
				    pattern_byte(scan->pattern, at);
}

static inline bool is_wrong(const struct scan *scan, u64 at)
{
	return at < scan->end && scan->in->actual[at] != expected_at(scan, at);
}

/* Late or not, its content is at best a lone bit flip, and may be a copy's. */
static inline bool is_unexplained(const struct range *range)
{
	return first_class(range->fits & ~FITS(VERDICT_LATE)) >= CLASS_BIT_FLIP;
}

/* scan.c */

size_t common_prefix(const u8 *a, const u8 *b, size_t size);
/* The first wrong byte from @at on, or @limit. */
u64 next_wrong(const struct scan *scan, u64 at, u64 limit);
/* From the wrong byte @at to the last one before @gap right ones or @limit. */
u64 wrong_end(const struct scan *scan, u64 at, u64 limit, u64 gap);

/* layout.c */

/* Or NO_OFFSET. Leaves scan->frag at the byte's fragment. */
u64 buffer_offset(struct scan *scan, u64 at);
/* Sets scan->shared. */
void find_shared_frags(struct scan *scan);
bool wrong_only_in_shared(struct scan *scan, u64 start, u64 end);

/* emit.c */

/* Takes a range's extent and content, and adds what follows from its place. */
void emit(struct scan *scan, struct range range);
void emit_flush(struct scan *scan);
/* Forgets every range, for a better explanation. */
void emit_restart(struct scan *scan);

/* Each way to explain the wrong bytes emits ranges for all of them, or none. */

bool explain_by_shifts(struct scan *scan);
void explain_by_content(struct scan *scan);
bool explain_by_lanes(struct scan *scan);

/* copies.c, and the two searches behind it */

/* Looks for the source of unexplained ranges. Returns true if it finds any. */
bool find_copies(struct scan *scan);
void trace_in_patterns(struct scan *scan);
void trace_in_bytes(struct scan *scan, const u8 *source, u64 size,
		    struct copies *found);
/* Bytes to advance between tries, so that there are about @tries in all. */
u64 trace_stride(const struct scan *scan, u64 tries);
/* Keeps @copy if it explains enough wrong bytes to be no accident. */
void add_copy(struct scan *scan, struct copies *copies, struct copy copy);

#endif
