// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/findings.h"

struct found_range found_range(const struct verify_input *in,
			       const struct range *range)
{
	return (struct found_range){
		.range = *range,
		.message = in->index,
		.flow = in->flow,
		.size = in->size,
		.mss = in->mss,
	};
}

static void add_example(struct findings *findings,
			const struct found_range *found)
{
	if (findings->nr_examples >= NR_EXAMPLES)
		for (unsigned int i = 0; i < findings->nr_examples; i++)
			if (findings->examples[i].range.class ==
			    found->range.class)
				return;
	findings->examples[findings->nr_examples++] = *found;
}

void findings_add_range(struct findings *findings,
			const struct found_range *found)
{
	if (findings->nr_examples < NR_EXAMPLES ||
	    !findings->evidence.classes[found->range.class])
		add_example(findings, found);
	evidence_add(&findings->evidence, &found->range, found->mss);
}

void findings_add(struct findings *findings, const struct verify_input *in,
		  const struct judgement *judgement)
{
	findings->messages++;
	if (!judgement->tally.ranges)
		return;
	findings->corrupt++;
	findings->went_wrong += !!judgement->snapshot;
	tally_merge(&findings->tally, &judgement->tally);
	for (size_t i = 0; i < judgement->nr_ranges; i++) {
		struct found_range found =
			found_range(in, &judgement->ranges[i]);

		findings_add_range(findings, &found);
	}
	if (!findings->hexdump[0])
		format_hexdump(findings->hexdump, in, judgement);
}

void findings_merge(struct findings *sum, const struct findings *part)
{
	/* A hexdump with buffer offsets shows more than one without. */
	if (!sum->hexdump[0] ||
	    (part->hexdump[0] && part->tally.placed && !sum->tally.placed))
		memcpy(sum->hexdump, part->hexdump, sizeof(sum->hexdump));
	sum->messages += part->messages;
	sum->corrupt += part->corrupt;
	sum->went_wrong += part->went_wrong;
	tally_merge(&sum->tally, &part->tally);
	evidence_merge(&sum->evidence, &part->evidence);
	for (unsigned int i = 0; i < part->nr_examples; i++)
		add_example(sum, &part->examples[i]);

	sum->own_pattern |= part->own_pattern;
	if (part->corrupt) {
		sum->on_mlx5 |= part->on_mlx5;
		sum->tx_prefill = sum->tx_prefill ?: part->tx_prefill;
	}
}

const char *findings_verdict(const struct findings *findings)
{
	if (!findings->messages && !findings->tally.ranges)
		return "none";
	return verdict_names[tally_verdict(&findings->tally)];
}
