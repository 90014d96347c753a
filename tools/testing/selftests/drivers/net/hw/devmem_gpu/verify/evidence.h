/* SPDX-License-Identifier: GPL-2.0 */
/* What speaks for a verdict, over any number of ranges. Start from zero. */
#ifndef DEVMEM_GPU_VERIFY_EVIDENCE_H
#define DEVMEM_GPU_VERIFY_EVIDENCE_H

#include "verify/verdict.h"

#define EVIDENCE_PAGE	4096U
/* A bucket for each value below LONG_LINE, then for each power of two. */
#define NR_BUCKETS	(LONG_LINE + 25)

struct histogram {
	u64 count[NR_BUCKETS];
};

enum measure {
	MEASURE_LENGTH,
	MEASURE_LINE_START,
	MEASURE_LINE_END,
	/* Bytes from the boundary before the range to its start. */
	MEASURE_SEGMENT,
	MEASURE_FRAG,
	MEASURE_PAGE,
	NR_MEASURES
};

struct evidence {
	u64 ranges;
	u64 classes[NR_CLASSES];
	/* By the bits of range.fits. */
	u64 fits[NR_VERDICTS + 1];
	u64 flipped_bits[8];
	struct histogram measures[NR_MEASURES];
};

/* @mss may be 0. */
void evidence_add(struct evidence *evidence, const struct range *range,
		  u32 mss);
void evidence_merge(struct evidence *sum, const struct evidence *part);

/* The measure's histogram, with places in the line taken modulo its size. */
struct histogram evidence_histogram(const struct evidence *evidence,
				    enum measure measure, unsigned int line);
u32 bucket_first(unsigned int bucket);
u32 bucket_last(unsigned int bucket);

/* How many ranges fit the verdict's definition. */
u64 evidence_fitting(const struct evidence *evidence,
		     const struct tally *tally);

struct confidence {
	/* "low", "medium" or "high". */
	const char *level;
	/*
	 * Damage of another kind would look like this once in 2^@bits tries,
	 * or less. 0 for a verdict that is a plain observation, or none.
	 */
	u64 bits;
};

struct confidence evidence_confidence(const struct evidence *evidence,
				      const struct tally *tally);

#endif
