// SPDX-License-Identifier: GPL-2.0
/*
 * Cuts the wrong bytes into ranges by what they hold. At a wrong byte, the
 * guess that explains the longest stretch makes the range, so a byte that is
 * right or zero by chance splits nothing. A short stretch could itself be
 * chance: it counts only if its neighbours can be explained as well.
 */
#include "verify/scan.h"

struct copy_cursor {
	size_t next;
	/* Of the copies that have begun, the one that reaches furthest. */
	const struct copy *best;
};

/* How far each guess is known to hold. Offsets may only grow. */
struct guesses {
	u64 fill_end, previous_end;
	struct copy_cursor stale, misplaced;
};

static u32 fill_fits(const struct verify_input *in, u8 byte)
{
	if (!byte)
		return FITS(VERDICT_ZEROED);
	return (byte == in->prefill || byte == in->tx_prefill ?
		FITS(VERDICT_UNWRITTEN) : 0) |
	       (byte == 0xff ? FITS(VERDICT_ALL_ONES) : 0);
}

static u64 copy_end(struct copy_cursor *cursor, const struct copies *copies,
		    u64 at)
{
	for (; cursor->next < copies->count; cursor->next++) {
		const struct copy *copy = &copies->item[cursor->next];

		if (copy->start > at)
			break;
		if (!cursor->best || copy->end > cursor->best->end)
			cursor->best = copy;
	}
	return cursor->best ? cursor->best->end : 0;
}

/* How far a copy of either kind reaches from @at. */
static u64 any_copy_end(const struct scan *scan, struct guesses *guesses,
			u64 at)
{
	u64 misplaced = copy_end(&guesses->misplaced, &scan->misplaced, at);
	u64 stale = copy_end(&guesses->stale, &scan->stale, at);

	return MAX(stale, misplaced);
}

/* How far the best guess reaches from @at; @at or less if there is none. */
static u64 reach(const struct scan *scan, struct guesses *guesses, u64 at)
{
	u64 previous_size = MIN(scan->in->previous_size, scan->end);
	u64 copied = any_copy_end(scan, guesses, at);
	const u8 *bytes = scan->in->actual + at;

	if (at >= guesses->fill_end && fill_fits(scan->in, *bytes))
		guesses->fill_end = at + 1 + common_prefix(bytes, bytes + 1,
							   scan->end - at - 1);
	if (at >= guesses->previous_end && at < previous_size)
		guesses->previous_end = at + common_prefix(bytes,
							   scan->in->previous +
							   at,
							   previous_size - at);
	return MAX(copied, MAX(guesses->fill_end, guesses->previous_end));
}

static void credit_copy(struct range *range, const struct copy *copy,
			enum verdict verdict)
{
	if (!copy || copy->end < range->stream_offset + range->length)
		return;
	range->fits |= FITS(verdict);
	range->detail =
		copy->source_offset + range->stream_offset - copy->start;
	range->source_flow = copy->flow;
	range->source_message = copy->message;
}

static bool is_lone_flip(const struct scan *scan, u64 at)
{
	u8 flipped = scan->in->actual[at] ^ expected_at(scan, at);

	return !(flipped & (flipped - 1)) && !is_wrong(scan, at + 1) &&
	       !(at && is_wrong(scan, at - 1));
}

/* The longest range from the wrong byte @at. It fits nothing at worst. */
static struct range best_range(const struct scan *scan, struct guesses *guesses,
			       u64 at)
{
	u64 end = wrong_end(scan, at, reach(scan, guesses, at), LONG_GAP);
	struct range range = { .stream_offset = at, .length = end - at };

	if (guesses->fill_end >= end)
		range.fits = fill_fits(scan->in, scan->in->actual[at]);
	credit_copy(&range, guesses->misplaced.best, VERDICT_MISPLACED);
	credit_copy(&range, guesses->stale.best, VERDICT_STALE);
	if (guesses->previous_end >= end) {
		range.fits |= FITS(VERDICT_STALE);
		range.detail = at;
	}
	if (range.length == 1 && is_lone_flip(scan, at))
		range.fits |= FITS(VERDICT_BIT_FLIP);
	return range;
}

/* Does a range that is beyond chance start at the wrong byte @at? */
static bool proven_at(const struct scan *scan, struct guesses *guesses, u64 at)
{
	const struct verify_input *in = scan->in;
	u64 bytes, limit;

	if ((scan->stale.count || scan->misplaced.count) &&
	    any_copy_end(scan, guesses, at) > at)
		return true;
	if (at + PROOF > scan->end)
		return false;
	/* Noise comes here for every byte, so rule it out cheaply. */
	bytes = load_u64(in->actual + at);
	if (bytes != in->actual[at] * (~0ULL / 0xff) &&
	    (at + PROOF > in->previous_size ||
	     bytes != load_u64(in->previous + at)))
		return false;
	limit = reach(scan, guesses, at);
	return wrong_end(scan, at, limit, LONG_GAP) >= at + PROOF;
}

/* Wrong bytes close together, up to the next proven range. */
static u64 cluster_end(const struct scan *scan, struct guesses guesses, u64 at)
{
	u64 end = at + 1;

	for (at++; at < MIN(end + PROOF, scan->end); at++) {
		if (!is_wrong(scan, at))
			continue;
		if (proven_at(scan, &guesses, at))
			break;
		end = at + 1;
	}
	return end;
}

/* Is the cluster nothing but short ranges, with right bytes between them? */
static bool falls_apart(const struct scan *scan, struct guesses guesses, u64 at,
			u64 end)
{
	while (at < end) {
		struct range range = best_range(scan, &guesses, at);

		at += range.length;
		if (!range.fits || at > end || (at < end && is_wrong(scan, at)))
			return false;
		at = next_wrong(scan, at, end);
	}
	return true;
}

static u64 explain_cluster(struct scan *scan, struct guesses *guesses, u64 at)
{
	u64 end = cluster_end(scan, *guesses, at);

	if (!falls_apart(scan, *guesses, at, end)) {
		emit(scan, (struct range){
			.stream_offset = at,
			.length = end - at,
		});
		return end;
	}
	while (at < end) {
		struct range range = best_range(scan, guesses, at);

		emit(scan, range);
		at = next_wrong(scan, at + range.length, end);
	}
	return end;
}

void explain_by_content(struct scan *scan)
{
	struct guesses guesses = {};
	u64 at = scan->first;

	while (at < scan->end) {
		struct range range = best_range(scan, &guesses, at);

		if (range.length >= PROOF ||
		    any_copy_end(scan, &guesses, at) > at) {
			emit(scan, range);
			at += range.length;
		} else {
			at = explain_cluster(scan, &guesses, at);
		}
		at = next_wrong(scan, at, scan->end);
	}
	emit_flush(scan);
}
