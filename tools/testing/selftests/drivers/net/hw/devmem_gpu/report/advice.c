// SPDX-License-Identifier: GPL-2.0
/* What each verdict means, and what to check next. */
#include <string.h>

#include "report/findings.h"

struct advice {
	const char *meaning, *next;
};

static const struct advice advice[NR_VERDICTS] = {
	[VERDICT_CLEAN] = {
		"every byte is right",
		"Nothing to check.",
	},
	[VERDICT_OVERLAP] = {
		"every wrong byte is in fragments that share memory while both are held",
		"A page was used again while a token still held it. Check the driver's page reference counts and recycling, on a kernel with CONFIG_DEBUG_NET.",
	},
	[VERDICT_TRUNCATED] = {
		"the bytes that arrived are right, but the end of the message is missing",
		"Capture the flow at the sender. If all of it was sent and acknowledged, check the fragment lengths that the driver reports, and that the receiver read up to the EOF.",
	},
	[VERDICT_LATE] = {
		"every wrong byte is right in a later snapshot",
		"The completion overtook the data. Check relaxed ordering on the NIC's completion writes, and the reader's flush: probe shows both, and triage.sh can turn relaxed ordering off.",
	},
	[VERDICT_SHIFTED] = {
		"the right stream goes on to the end, after bytes were inserted or dropped",
		"Check how the driver computes the length of merged packets. Ethernet padding of short frames, taken for payload, inserts a few bytes: run with --writes 100,1, with and without rx-gro-hw.",
	},
	[VERDICT_PARTIAL_WORD] = {
		"the same byte lanes of aligned words are wrong",
		"Something writes this memory in smaller units than it accepts, or loses byte enables. Look for a bytewise copy into device memory, and compare the cuda-copy and udmabuf rows.",
	},
	[VERDICT_ZERO_PREFIX] = {
		"short runs of zeros, each ending on a line boundary of the buffer",
		"This is how a NIC's end-of-line padding looks when it lands after the first bytes of the next packed segment. It can strike any memory, so clean controls do not clear the NIC. Run with an MSS that is a multiple of 128 (--mss 1408), then with relaxed ordering off on the NIC: each should make it go away. triage.sh runs both.",
	},
	[VERDICT_ZEROED] = {
		"zeros, but not in the shape of end-of-line padding",
		"Look for something that clears memory which is still in use, and at the histograms for the unit that it clears. triage.sh tells the NIC from the memory.",
	},
	[VERDICT_UNWRITTEN] = {
		"the memory still holds the prefill",
		"The data went elsewhere, or nowhere. See the run's notes on where the missing bytes were found, the kernel log for IOMMU faults, and the DMA addresses that the driver posts.",
	},
	[VERDICT_ALL_ONES] = {
		"bytes of 0xff, as a failed PCIe read gives",
		"Check the AER counters and the link (probe shows them), and the kernel log for a device that fell off the bus.",
	},
	[VERDICT_STALE] = {
		"bytes of an earlier message",
		"A buffer was handed up before it was written, or read through a cache that was not invalidated. Check the driver's DMA sync calls and its completion indices.",
	},
	[VERDICT_MISPLACED] = {
		"bytes from elsewhere in this message, or from another flow",
		"Check the offset and page that the driver computes for each completion. The distance to the source often names the unit: a line, a segment or a page.",
	},
	[VERDICT_BIT_FLIP] = {
		"lone bytes, one bit off",
		"Suspect hardware: check the ECC, EDAC and AER counters, and whether the same bit or address comes back. The tcp row with rx-checksum off shows whether the wire is to blame.",
	},
	[VERDICT_MIXED] = {
		"ranges of several classes",
		"There may be more than one fault. Take the commonest class first, and run triage.sh to see which classes go away together.",
	},
	[VERDICT_UNKNOWN] = {
		"the wrong bytes fit no known kind of damage",
		"Read the hexdump for headers or descriptors, and run triage.sh to find which part of the path matters.",
	},
};

enum remark { MLX5_FIX, NO_OFFSETS, SENDER_SIDE };

static const char *const remarks[] = {
	[MLX5_FIX] =
		" On mlx5, first look for commit 68c183619f24 (\"net/mlx5e: SHAMPO, Disable end padding when relaxed ordering is supported\") in this kernel's source: its version number does not tell.",
	[NO_OFFSETS] =
		"The zeros are short enough to be end-of-line padding, but their place in the buffer is unknown. Run the udmabuf row, which sees it.",
	[SENDER_SIDE] =
		"The prefill is the sender's, so the fault is on the sending side: its NIC read the memory before the payload was in it, or read the wrong place.",
};

bool is_mlx5(const char *driver)
{
	return driver && !strncmp(driver, "mlx5", 4);
}

const char *verdict_meaning(const struct findings *findings)
{
	return advice[tally_verdict(&findings->tally)].meaning;
}

static bool shows_tx_prefill(const struct findings *findings)
{
	for (unsigned int i = 0; i < findings->nr_examples; i++)
		if (findings->examples[i].range.actual != findings->tx_prefill)
			return false;
	return findings->nr_examples;
}

char *next_check(const struct findings *findings)
{
	enum verdict verdict = tally_verdict(&findings->tally);
	const char *next = advice[verdict].next;

	if (verdict == VERDICT_ZEROED && findings->tally.fits & FITS_LONG_LINE)
		next = remarks[NO_OFFSETS];
	if (verdict == VERDICT_UNWRITTEN && shows_tx_prefill(findings))
		next = remarks[SENDER_SIDE];
	return xasprintf("%s%s", next,
			 verdict == VERDICT_ZERO_PREFIX && findings->on_mlx5 ?
			 remarks[MLX5_FIX] : "");
}
