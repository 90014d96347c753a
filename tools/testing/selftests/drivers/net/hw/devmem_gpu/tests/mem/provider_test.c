// SPDX-License-Identifier: GPL-2.0
/*
 * What every provider promises. "cuda" is the stand-in unless $REAL_GPU is
 * set, and $HOST_PROVIDER may put udmabuf in the place of "host".
 */
#include "kselftest_harness.h"

#include "mem/rig.h"
#include "tests/mem/stand_in.h"
#include "util/note.h"

#define MESSAGE_SIZE	MIB
#define POOL_SIZE	(8 * MIB)
#define ROOM_FOR_FRAGS	(128 * KIB)
#define TIMEOUT_S	300

FIXTURE(provider) {
	struct rig rig;
	struct pattern pattern;
	struct frag *frags;
	size_t count;
	u64 random;
};

FIXTURE_VARIANT(provider) {
	bool cuda;
};

FIXTURE_VARIANT_ADD(provider, host) { .cuda = false };
FIXTURE_VARIANT_ADD(provider, cuda) { .cuda = true };

FIXTURE_SETUP(provider)
{
	struct pool_config config = { .size = POOL_SIZE, .min_size = POOL_SIZE };
	const char *name = getenv("HOST_PROVIDER") ?: "host";

	if (variant->cuda)
		ASSERT_WORKS(use_stand_in_or_gpu());
	ASSERT_WORKS(rig_open(&self->rig, variant->cuda ? "cuda" : name,
			      &config, MESSAGE_SIZE));
	note("pool: %s", self->rig.pool->label);
	ASSERT_WORKS(self->rig.ops->fill(self->rig.channel, RIG_PREFILL));
	self->frags = xcalloc(ROOM_FOR_FRAGS, sizeof(*self->frags));
	self->pattern = pattern_for(1, 2, 3);
}

FIXTURE_TEARDOWN(provider)
{
	free(self->frags);
	ASSERT_WORKS(rig_close(&self->rig));
}

static u64 below(FIXTURE_DATA(provider) *self, u64 limit)
{
	return pattern_mix(self->random++) % limit;
}

/* Any sizes and alignments; some empty, some adjacent, some linear. */
static size_t lay_out_at_random(FIXTURE_DATA(provider) *self, u32 longest,
				size_t count)
{
	u64 offset = below(self, 64), size = 0;

	for (self->count = 0; self->count < count; self->count++) {
		struct frag *frag = &self->frags[self->count];

		*frag = (struct frag){
			.offset = offset,
			.size = below(self, longest + 1),
			.linear = !below(self, 16),
		};
		if (size + frag->size > MESSAGE_SIZE)
			break;
		size += frag->size;
		offset += frag->size + below(self, 2) * below(self, 40);
		if (frag->linear)
			frag->offset = ~0ULL;
	}
	return size;
}

/* Linear bytes are not the provider's business. */
static void blank_linear(FIXTURE_DATA(provider) *self, u8 *stream)
{
	for (size_t i = 0; i < self->count; stream += self->frags[i++].size)
		if (self->frags[i].linear)
			memset(stream, 0, self->frags[i].size);
}

static u64 count_wrong(FIXTURE_DATA(provider) *self, u64 stream_offset)
{
	u64 wrong = 0, at = 0;

	for (size_t i = 0; i < self->count; i++)
		for (u32 left = self->frags[i].size; left; left--, at++)
			wrong += !self->frags[i].linear &&
				 self->rig.sent[at] !=
				 pattern_byte(self->pattern, stream_offset + at);
	return wrong;
}

/* Puts rig.sent in the pool. Both witnesses must then see just that. */
static int check_witnesses(FIXTURE_DATA(provider) *self, size_t size,
			   u64 stream_offset)
{
	u64 wrong, planted = count_wrong(self, stream_offset);
	struct rig *rig = &self->rig;

	if (rig->ops->write(rig->channel, self->frags, self->count, rig->sent) ||
	    rig->ops->flush(rig->channel))
		return -1;
	blank_linear(self, rig->sent);
	memset(rig->back, 0, size);
	if (rig->ops->read(rig->channel, self->frags, self->count, rig->back))
		return -1;
	if (memcmp(rig->sent, rig->back, size))
		return fail("read() gave other bytes than were written");

	memset(rig->back, 0, size);
	if (rig->ops->verify(rig->channel, self->frags, self->count,
			     self->pattern, stream_offset, &wrong, rig->back))
		return -1;
	if (wrong != planted)
		return fail("verify() found %llu wrong bytes of %llu", wrong,
			    planted);
	if (wrong && memcmp(rig->sent, rig->back, size))
		return fail("verify() saw other bytes than were written");
	return 0;
}

TEST_F_TIMEOUT(provider, random_layouts_and_damage, TIMEOUT_S)
{
	const u32 longest[] = { 3, 17, 40, 600, 5000, 70000 };

	for (int round = 0; round < 300; round++) {
		size_t size = lay_out_at_random(self, longest[round % 6],
						1 + below(self, 12));
		u64 origin = below(self, 1ULL << below(self, 36));

		pattern_fill(self->pattern, origin, self->rig.sent, size);
		for (u64 left = size ? below(self, 5) : 0; left; left--)
			self->rig.sent[below(self, size)] ^= 1 << below(self, 8);
		ASSERT_WORKS(check_witnesses(self, size, origin));
	}
}

TEST_F_TIMEOUT(provider, each_byte_at_each_alignment, TIMEOUT_S)
{
	const u32 size = 35;

	self->count = 1;
	for (u32 skew = 0; skew < 16 * 4; skew++) {
		*self->frags = (struct frag){ .offset = skew / 4, .size = size };
		for (u32 at = 0; at < size; at++) {
			pattern_fill(self->pattern, skew, self->rig.sent, size);
			self->rig.sent[at] = 0;
			ASSERT_WORKS(check_witnesses(self, size, skew));
		}
	}
}

/* A GPU takes these in several tiles, and then in several batches. */
TEST_F_TIMEOUT(provider, long_lists, TIMEOUT_S)
{
	const size_t counts[] = { 1023, 1024, 1025, 16384, 16385, 120000 };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		size_t size = lay_out_at_random(self, 12, counts[i]);

		ASSERT_EQ(counts[i], self->count);
		pattern_fill(self->pattern, 5, self->rig.sent, size);
		ASSERT_WORKS(check_witnesses(self, size, 5));
		for (size_t at = size - 1; at > 999; at -= 999)
			self->rig.sent[at] = 0;
		ASSERT_WORKS(check_witnesses(self, size, 5));
	}
}

/* More than a GPU can list at a time. */
TEST_F_TIMEOUT(provider, everything_wrong, TIMEOUT_S)
{
	const size_t size = MESSAGE_SIZE - 7;

	pattern_fill(pattern_for(9, 9, 9), 0, self->rig.sent, size);
	self->count = rig_scatter(&self->rig, self->frags, size, 1448, 3);
	ASSERT_WORKS(check_witnesses(self, size, 0));
	self->count = rig_scatter(&self->rig, self->frags, size, size, 1);
	ASSERT_WORKS(check_witnesses(self, size, 0));
}

TEST_F_TIMEOUT(provider, takes_buffers_that_are_not_its_own, TIMEOUT_S)
{
	u8 *sent = self->rig.sent, *back = self->rig.back;
	u8 ours[2][20000];

	self->rig.sent = ours[0];
	self->rig.back = ours[1];
	pattern_fill(self->pattern, 1, ours[0], sizeof(ours[0]));
	self->count = rig_scatter(&self->rig, self->frags, sizeof(ours[0]), 700,
				  9);
	EXPECT_EQ(0, check_witnesses(self, sizeof(ours[0]), 0))
		TH_LOG("%s", last_error());
	self->rig.sent = sent;
	self->rig.back = back;
}

TEST_F_TIMEOUT(provider, refuses_fragments_outside, TIMEOUT_S)
{
	const u64 offsets[] = { POOL_SIZE - 15, POOL_SIZE + 1, 1ULL << 32,
				~0ULL - 7 };
	struct frag frags[] = { { .size = 16 }, { .size = 16 } };
	struct rig *rig = &self->rig;
	u64 wrong;

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		frags[1].offset = offsets[i];
		EXPECT_EQ(-1, rig->ops->read(rig->channel, frags, 2, rig->back));
		EXPECT_EQ(-1, rig->ops->write(rig->channel, frags, 2, rig->sent));
		fail("nothing yet");
		EXPECT_EQ(-1, rig->ops->verify(rig->channel, frags, 2,
					       self->pattern, 0, &wrong, NULL));
		EXPECT_NE(NULL, strstr(last_error(), "outside the pool"));
	}
	frags[1].offset = POOL_SIZE - 16;
	ASSERT_WORKS(rig->ops->verify(rig->channel, frags, 2, self->pattern, 0,
				      &wrong, NULL));
}

TEST_F_TIMEOUT(provider, scan_finds_each_written_line, TIMEOUT_S)
{
	const struct extent written[] = {
		{ 0, 1 }, { 127, 1 }, { 4095, 2 }, { MIB + 16, 1 },
		{ 2 * MIB + 37, 1 }, { POOL_SIZE - 1, 1 },
	}, lines[] = {
		{ 0, 128 }, { 4032, 128 }, { MIB, 64 }, { 2 * MIB, 64 },
		{ POOL_SIZE - 64, 64 },
	};
	struct rig *rig = &self->rig;
	struct extent *found;
	size_t count;

	ASSERT_WORKS(rig->ops->scan(rig->channel, RIG_PREFILL, &found, &count));
	ASSERT_EQ(0, count);
	memset(rig->sent, RIG_PREFILL ^ 1, 2);
	for (size_t i = 0; i < ARRAY_SIZE(written); i++)
		ASSERT_WORKS(rig_write(rig, written[i].offset, rig->sent,
				       written[i].size));
	ASSERT_WORKS(rig->ops->scan(rig->channel, RIG_PREFILL, &found, &count));
	ASSERT_EQ(ARRAY_SIZE(lines), count);
	EXPECT_EQ(0, memcmp(lines, found, sizeof(lines)));
	free(found);

	ASSERT_WORKS(rig->ops->scan(rig->channel, 0, &found, &count));
	ASSERT_EQ(1, count);
	EXPECT_EQ(POOL_SIZE, found->size);
	free(found);
}

TEST_HARNESS_MAIN
