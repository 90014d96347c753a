// SPDX-License-Identifier: GPL-2.0
#include "verify/evidence.h"

#define LONG_LINE_BITS	7
#define MEDIUM_BITS	10
#define HIGH_BITS	30

static void count(struct evidence *evidence, enum measure measure, u32 value)
{
	if (value >= LONG_LINE)
		value = LONG_LINE + 31 - __builtin_clz(value) - LONG_LINE_BITS;
	evidence->measures[measure].count[value]++;
}

u32 bucket_first(unsigned int bucket)
{
	return bucket < LONG_LINE ? bucket : LONG_LINE << (bucket - LONG_LINE);
}

u32 bucket_last(unsigned int bucket)
{
	return bucket < LONG_LINE ? bucket : 2 * bucket_first(bucket) - 1;
}

void evidence_add(struct evidence *evidence, const struct range *range, u32 mss)
{
	u8 flipped = range->expected ^ range->actual;

	evidence->ranges++;
	evidence->classes[range->class]++;
	for (u32 fits = range->fits; fits; fits &= fits - 1)
		evidence->fits[__builtin_ctz(fits)]++;
	if (range->class == CLASS_BIT_FLIP && flipped)
		evidence->flipped_bits[__builtin_ctz(flipped)]++;

	count(evidence, MEASURE_LENGTH, range->length);
	if (mss)
		count(evidence, MEASURE_SEGMENT, range->stream_offset % mss);
	if (range->buf_offset == NO_OFFSET)
		return;
	count(evidence, MEASURE_LINE_START, range->buf_offset % LONG_LINE);
	count(evidence, MEASURE_LINE_END, range->line_end % LONG_LINE);
	count(evidence, MEASURE_FRAG, range->into_frag);
	count(evidence, MEASURE_PAGE, range->buf_offset % EVIDENCE_PAGE);
}

static void add_counts(u64 *sum, const u64 *part, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sum[i] += part[i];
}

void evidence_merge(struct evidence *sum, const struct evidence *part)
{
	sum->ranges += part->ranges;
	add_counts(sum->classes, part->classes, ARRAY_SIZE(sum->classes));
	add_counts(sum->fits, part->fits, ARRAY_SIZE(sum->fits));
	add_counts(sum->flipped_bits, part->flipped_bits,
		   ARRAY_SIZE(sum->flipped_bits));
	for (int i = 0; i < NR_MEASURES; i++)
		add_counts(sum->measures[i].count, part->measures[i].count,
			   NR_BUCKETS);
}

struct histogram evidence_histogram(const struct evidence *evidence,
				    enum measure measure, unsigned int line)
{
	struct histogram histogram = evidence->measures[measure];

	if (measure != MEASURE_LINE_START && measure != MEASURE_LINE_END)
		return histogram;
	for (unsigned int i = line; i < LONG_LINE; i++) {
		histogram.count[i % line] += histogram.count[i];
		histogram.count[i] = 0;
	}
	return histogram;
}

u64 evidence_fitting(const struct evidence *evidence, const struct tally *tally)
{
	enum verdict verdict = tally_verdict(tally);

	if (verdict == VERDICT_ZERO_PREFIX && tally_line(tally) == LONG_LINE)
		return evidence->fits[NR_VERDICTS];
	return evidence->fits[verdict];
}

static u64 zero_prefix_bits(const struct evidence *evidence, unsigned int line)
{
	struct histogram ends;

	ends = evidence_histogram(evidence, MEASURE_LINE_END, line);
	/* A segment is at least as long as a line, and mostly far longer. */
	return (ends.count[0] + evidence->measures[MEASURE_SEGMENT].count[0]) *
	       __builtin_ctz(line);
}

struct confidence evidence_confidence(const struct evidence *evidence,
				      const struct tally *tally)
{
	u64 bits;

	switch (tally_verdict(tally)) {
	case VERDICT_CLEAN:
	case VERDICT_OVERLAP:
	case VERDICT_TRUNCATED:
	case VERDICT_LATE:
		return (struct confidence){ "high", 0 };
	case VERDICT_MIXED:
	case VERDICT_UNKNOWN:
		return (struct confidence){ "low", 0 };
	case VERDICT_ZERO_PREFIX:
		bits = zero_prefix_bits(evidence, tally_line(tally));
		break;
	case VERDICT_BIT_FLIP:
		/* 8 of a byte's 255 wrong values are one bit off. */
		bits = 5 * tally->ranges;
		break;
	case VERDICT_PARTIAL_WORD:
		/* At least one byte in every four was spared. */
		bits = 2 * tally->bytes;
		break;
	case VERDICT_SHIFTED:
	case VERDICT_STALE:
	case VERDICT_MISPLACED:
		/* The source could be anywhere, which costs up to 4 bytes. */
		bits = MAX(8 * tally->bytes, 32 * tally->ranges) -
		       32 * tally->ranges;
		break;
	default:
		bits = 8 * tally->bytes;
	}
	return (struct confidence){
		bits >= HIGH_BITS ? "high" : bits >= MEDIUM_BITS ? "medium" :
								   "low",
		bits
	};
}
