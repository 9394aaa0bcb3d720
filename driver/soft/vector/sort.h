/* SPDX-License-Identifier: MIT */
/* Sorting the keys of a node's children, without a branch. */
#ifndef RTA_SOFT_VECTOR_SORT_H
#define RTA_SOFT_VECTOR_SORT_H

/* Batcher's network for eight keys. The first of each pair takes the lesser. */
static const uint8_t rta_soft_exchanges[19][2] = {
	{ 0, 1 }, { 2, 3 }, { 0, 2 }, { 1, 3 }, { 1, 2 }, { 4, 5 }, { 6, 7 },
	{ 4, 6 }, { 5, 7 }, { 5, 6 }, { 0, 4 }, { 1, 5 }, { 2, 6 }, { 3, 7 },
	{ 2, 4 }, { 3, 5 }, { 1, 2 }, { 3, 4 }, { 5, 6 },
};

#if LANES >= 8

/* Each lane takes the lesser of itself and its partner, or the greater if its bit is in @upper. */
#define EXCHANGE(v, partners, upper) \
	_mm256_blend_epi32(_mm256_min_epi32(v, partners), _mm256_max_epi32(v, partners), upper)

/* Puts the least key first, by a bitonic network within one vector. */
static always_inline void sort_eight(int32_t keys[8])
{
	__m256i v = _mm256_loadu_si256((const __m256i *)keys);

	v = EXCHANGE(v, _mm256_shuffle_epi32(v, 0xb1), 0xaa);
	v = EXCHANGE(v, _mm256_shuffle_epi32(v, 0x1b), 0xcc);
	v = EXCHANGE(v, _mm256_shuffle_epi32(v, 0xb1), 0xaa);
	v = EXCHANGE(v, _mm256_shuffle_epi32(_mm256_permute2x128_si256(v, v, 1), 0x1b), 0xf0);
	v = EXCHANGE(v, _mm256_shuffle_epi32(v, 0x4e), 0xcc);
	v = EXCHANGE(v, _mm256_shuffle_epi32(v, 0xb1), 0xaa);
	_mm256_storeu_si256((__m256i *)keys, v);
}

#else

static always_inline void sort_eight(int32_t keys[8])
{
	unrolled_for(size_t i = 0; i < ARRAY_SIZE(rta_soft_exchanges); i++) {
		int32_t a = keys[rta_soft_exchanges[i][0]], b = keys[rta_soft_exchanges[i][1]];

		keys[rta_soft_exchanges[i][0]] = MIN(a, b);
		keys[rta_soft_exchanges[i][1]] = MAX(a, b);
	}
}

#endif
#endif
