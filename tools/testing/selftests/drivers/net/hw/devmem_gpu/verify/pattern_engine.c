// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>

#include "verify/pattern_engine.h"

/* sparse knows neither vector arithmetic nor the intrinsics. */
#if defined(__x86_64__) && !defined(__CHECKER__)
#define HAVE_X86_ENGINES
#include <immintrin.h>

typedef __u32 u32x4 __attribute__((vector_size(16)));
typedef __u32 u32x8 __attribute__((vector_size(32)));
typedef __u32 u32x16 __attribute__((vector_size(64)));

#define ENGINE(name)	avx512_##name
#define TARGET		__attribute__((target("avx512f,avx512bw")))
#define VECTOR		u32x16

static bool avx512_usable(void)
{
	return __builtin_cpu_supports("avx512bw");
}

static TARGET u32x16 avx512_no_zeros(u32x16 words)
{
	return (u32x16)_mm512_max_epu8((__m512i)words, _mm512_set1_epi8(1));
}

static TARGET bool avx512_any(u32x16 bits)
{
	return _mm512_test_epi32_mask((__m512i)bits, (__m512i)bits);
}

#include "verify/pattern_loops.h"

#define ENGINE(name)	avx2_##name
#define TARGET		__attribute__((target("avx2")))
#define VECTOR		u32x8

static bool avx2_usable(void)
{
	return __builtin_cpu_supports("avx2");
}

static TARGET u32x8 avx2_no_zeros(u32x8 words)
{
	return (u32x8)_mm256_max_epu8((__m256i)words, _mm256_set1_epi8(1));
}

static TARGET bool avx2_any(u32x8 bits)
{
	return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
}

#include "verify/pattern_loops.h"

#define ENGINE(name)	sse41_##name
#define TARGET		__attribute__((target("sse4.1")))
#define VECTOR		u32x4

static bool sse41_usable(void)
{
	return __builtin_cpu_supports("sse4.1");
}

static TARGET u32x4 sse41_no_zeros(u32x4 words)
{
	return (u32x4)_mm_max_epu8((__m128i)words, _mm_set1_epi8(1));
}

static TARGET bool sse41_any(u32x4 bits)
{
	return !_mm_testz_si128((__m128i)bits, (__m128i)bits);
}

#include "verify/pattern_loops.h"

#elif defined(__AARCH64EL__) && !defined(__CHECKER__)
#define HAVE_NEON_ENGINE
#include <arm_neon.h>

#define ENGINE(name)	neon_##name
#define TARGET
#define VECTOR		uint32x4_t

static uint32x4_t neon_no_zeros(uint32x4_t words)
{
	return (uint32x4_t)vmaxq_u8((uint8x16_t)words, vdupq_n_u8(1));
}

static bool neon_any(uint32x4_t bits)
{
	return vmaxvq_u32(bits);
}

#include "verify/pattern_loops.h"
#endif

/* Two words of the payload, as they lie in memory. */
static u64 scalar_pair(struct pattern pattern, u32 index)
{
	const u64 low_bits = 0x7f7f7f7f7f7f7f7fULL;
	u64 pair, zeros;

	pair = pattern_word(pattern, index) |
	       (u64)pattern_word(pattern, index + 1) << 32;
	zeros = ~(((pair & low_bits) + low_bits) | pair | low_bits);
	return htole64(pair | zeros >> 7);
}

static void scalar_fill(struct pattern pattern, u32 index, u8 *to,
			size_t blocks)
{
	for (size_t at = 0; at < blocks * PATTERN_BLOCK; at += 8) {
		u64 pair = scalar_pair(pattern, index + at / 4);

		memcpy(to + at, &pair, sizeof(pair));
	}
}

static size_t scalar_match(struct pattern pattern, u32 index, const u8 *bytes,
			   size_t blocks)
{
	size_t at;

	for (at = 0; at < blocks * PATTERN_BLOCK; at += 8) {
		u64 seen;

		memcpy(&seen, bytes + at, sizeof(seen));
		if (seen != scalar_pair(pattern, index + at / 4))
			break;
	}
	return at / PATTERN_BLOCK;
}

const struct pattern_engine pattern_engines[] = {
#ifdef HAVE_X86_ENGINES
	{ "avx512", avx512_usable, avx512_fill, avx512_match },
	{ "avx2", avx2_usable, avx2_fill, avx2_match },
	{ "sse4.1", sse41_usable, sse41_fill, sse41_match },
#endif
#ifdef HAVE_NEON_ENGINE
	{ "neon", NULL, neon_fill, neon_match },
#endif
	{ "scalar", NULL, scalar_fill, scalar_match },
	{}
};

const struct pattern_engine *pattern_engine = pattern_engines;

static __constructor void choose_engine(void)
{
#ifdef HAVE_X86_ENGINES
	__builtin_cpu_init();
#endif
	while (pattern_engine->usable && !pattern_engine->usable())
		pattern_engine++;
}
