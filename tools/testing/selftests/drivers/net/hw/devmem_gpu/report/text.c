// SPDX-License-Identifier: GPL-2.0
/* Findings as plain text that fits a mail. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/findings.h"

#define SHOWN_BUCKETS	8
#define SHOWN_BITS	64

/* Text that is put together piece by piece, and cut if it gets too long. */
struct phrase {
	char text[512];
};

static __printf(2, 3) void add(struct phrase *phrase, const char *format, ...)
{
	size_t used = strlen(phrase->text);
	va_list args;

	va_start(args, format);
	vsnprintf(phrase->text + used, sizeof(phrase->text) - used, format,
		  args);
	va_end(args);
}

void print_wrapped(FILE *out, int indent, const char *format, ...)
{
	size_t room = TEXT_WIDTH;
	char *text, *rest;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);

	for (rest = text; strlen(rest) > room; room = TEXT_WIDTH - indent) {
		size_t lead = strspn(rest, " "), take = room;

		while (take > lead && rest[take] != ' ')
			take--;
		if (take <= lead)
			take = lead + strcspn(rest + lead, " ");
		if (!rest[take])
			break;
		fprintf(out, "%.*s\n%*s", (int)take, rest, indent, "");
		rest += take + 1;
	}
	fprintf(out, "%s\n", rest);
	free(text);
}

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void add_source(struct phrase *phrase, const struct findings *findings,
		       const struct found_range *found)
{
	const struct range *range = &found->range;

	add(phrase, "from offset %d of ", range->detail);
	if (!findings->own_pattern && range->class == CLASS_STALE)
		add(phrase, "the previous message");
	else if (range->source_flow != found->flow)
		add(phrase, "message %llu of flow %u", range->source_message,
		    range->source_flow);
	else if (range->source_message != found->message)
		add(phrase, "message %llu", range->source_message);
	else
		add(phrase, "this message (%+lld)",
		    (s64)range->detail - range->stream_offset);
}

static void add_content(struct phrase *phrase, const struct findings *findings,
			const struct found_range *found)
{
	const struct range *range = &found->range;

	switch (range->class) {
	case CLASS_MISSING:
		return add(phrase, "missing");
	case CLASS_LATE:
		if (!findings->own_pattern)
			return add(phrase, "right in the later snapshot");
		return add(phrase, "right after the %s",
			   range->right_in == 1 ? "flush" : "delay");
	case CLASS_SHIFTED:
		return add(phrase, "shifted, %lld %s here",
			   llabs(range->detail),
			   range->detail > 0 ? "inserted" : "dropped");
	case CLASS_PARTIAL_WORD:
		add(phrase, "lanes");
		for (int lane = 0; lane < 16; lane++)
			if (range->detail & 1 << lane)
				add(phrase, " %d", lane);
		return add(phrase, " of %d-byte words", range->detail >> 16);
	case CLASS_ZERO:
		return add(phrase, "zeros");
	case CLASS_PREFILL:
		return add(phrase, "%sprefill 0x%02x",
			   range->actual == findings->tx_prefill ?
			   "the sender's " : "", range->actual);
	case CLASS_ONES:
		return add(phrase, "all 0xff");
	case CLASS_STALE:
	case CLASS_MISPLACED:
		return add_source(phrase, findings, found);
	case CLASS_BIT_FLIP:
		return add(phrase, "bit %d flipped",
			   __builtin_ffs(range->expected ^ range->actual) - 1);
	default:
		return add(phrase, "unexplained");
	}
}

static void print_example(FILE *out, const struct findings *findings,
			  const struct found_range *found)
{
	unsigned int line = tally_line(&findings->tally);
	const struct range *range = &found->range;
	struct phrase place = {}, content = {};

	if (findings->own_pattern)
		add(&place, "%4u %7llu ", found->flow, found->message);
	add(&place, "%10u ", range->stream_offset);
	if (range->buf_offset == NO_OFFSET)
		add(&place, "%13s %7u %7s", "-", range->length, "-");
	else
		add(&place, "%13llu %7u %3llu-%-3u", range->buf_offset,
		    range->length, range->buf_offset % line,
		    (range->line_end - 1U) % line);
	add_content(&content, findings, found);
	if (strlen(place.text) + strlen(content.text) < TEXT_WIDTH)
		fprintf(out, "%s %s\n", place.text, content.text);
	else
		fprintf(out, "%s\n%13s%s\n", place.text, "", content.text);
}

void print_examples(FILE *out, const struct findings *findings)
{
	if (!findings->nr_examples)
		return;
	fprintf(out, "%s%10s %13s %7s %7s %s\n",
		findings->own_pattern ? "flow message " : "", "stream",
		"buffer", "length", "in line", "content");
	for (unsigned int i = 0; i < findings->nr_examples; i++)
		print_example(out, findings, &findings->examples[i]);
	if (findings->tally.ranges > findings->nr_examples)
		fprintf(out, "and %llu more\n",
			findings->tally.ranges - findings->nr_examples);
}

/* The commonest values, each with its count. */
static void print_histogram(FILE *out, const char *title,
			    struct histogram histogram)
{
	struct phrase phrase = {};
	u64 others = 0;

	for (int shown = 0; shown < SHOWN_BUCKETS; shown++) {
		unsigned int top = 0;

		for (unsigned int i = 1; i < NR_BUCKETS; i++)
			if (histogram.count[i] > histogram.count[top])
				top = i;
		if (!histogram.count[top])
			break;
		add(&phrase, " %u", bucket_first(top));
		if (bucket_last(top) != bucket_first(top))
			add(&phrase, "-%u", bucket_last(top));
		add(&phrase, "(%llu)", histogram.count[top]);
		histogram.count[top] = 0;
	}
	for (unsigned int i = 0; i < NR_BUCKETS; i++)
		others += histogram.count[i];
	if (others)
		add(&phrase, " others(%llu)", others);
	if (phrase.text[0])
		print_wrapped(out, 22, "  %-19s%s", title, phrase.text);
}

static void print_evidence(FILE *out, const struct findings *findings)
{
	static const char *const titles[NR_MEASURES] = {
		"length", "start in line", "end in line", "offset modulo MSS",
		"into its fragment", "into its 4K page",
	};
	const struct evidence *evidence = &findings->evidence;
	unsigned int line = tally_line(&findings->tally);
	struct phrase classes = {};
	struct histogram bits = {};

	if (!evidence->ranges)
		return;
	fprintf(out, "Evidence, as value(ranges), for %u-byte lines:\n", line);
	for (int i = 0; i < NR_CLASSES; i++)
		if (evidence->classes[i])
			add(&classes, " %s(%llu)", class_names[i],
			    evidence->classes[i]);
	print_wrapped(out, 22, "  %-19s%s", "class", classes.text);
	for (int i = 0; i < NR_MEASURES; i++)
		print_histogram(out, titles[i],
				evidence_histogram(evidence, i, line));
	memcpy(bits.count, evidence->flipped_bits,
	       sizeof(evidence->flipped_bits));
	print_histogram(out, "flipped bit", bits);
}

static void print_confidence(FILE *out, const struct findings *findings)
{
	const struct evidence *evidence = &findings->evidence;
	const struct tally *tally = &findings->tally;
	struct confidence confidence;
	struct phrase phrase = {};
	u64 fitting;

	fitting = evidence_fitting(evidence, tally);
	confidence = evidence_confidence(evidence, tally);
	if (fitting)
		add(&phrase, " %llu of %llu range%s fit.", fitting,
		    evidence->ranges, plural(evidence->ranges));
	else if (evidence->fits[VERDICT_ZERO_PREFIX])
		add(&phrase, " %llu of %llu ranges would fit zero-prefix.",
		    evidence->fits[VERDICT_ZERO_PREFIX], evidence->ranges);
	if (confidence.bits)
		add(&phrase, " Chance would give this at most once in 2^%llu.",
		    MIN(confidence.bits, SHOWN_BITS));
	if (evidence->ranges < tally->ranges)
		add(&phrase,
		    " The verdict covers all %llu ranges, the evidence only those that were listed.",
		    tally->ranges);
	print_wrapped(out, 2, "Confidence: %s.%s", confidence.level,
		      phrase.text);
}

void print_findings(FILE *out, const struct findings *findings)
{
	const struct tally *tally = &findings->tally;
	char *next;

	print_wrapped(out, 2, "Verdict: %s: %s.", findings_verdict(findings),
		      verdict_meaning(findings));
	if (!tally->ranges)
		return;
	print_wrapped(out, 2,
		      "%llu of %llu message%s corrupt: %llu byte%s in %llu range%s.",
		      findings->corrupt, findings->messages,
		      plural(findings->messages), tally->bytes,
		      plural(tally->bytes), tally->ranges,
		      plural(tally->ranges));
	if (findings->went_wrong)
		print_wrapped(out, 2,
			      "%llu of them went wrong only after the first snapshot, with every token still held.",
			      findings->went_wrong);
	print_confidence(out, findings);
	print_evidence(out, findings);
	print_examples(out, findings);
	if (findings->hexdump[0])
		fprintf(out, "Hexdump:\n%s", findings->hexdump);
	next = next_check(findings);
	print_wrapped(out, 2, "Next check: %s", next);
	free(next);
}

enum verdict print_verdict(FILE *out, const struct verify_input *in)
{
	struct findings findings = { .own_pattern = !in->expected };
	struct judgement judgement;

	verify_message(in, &judgement);
	findings_add(&findings, in, &judgement);
	judgement_free(&judgement);
	print_findings(out, &findings);
	return judgement.verdict;
}
