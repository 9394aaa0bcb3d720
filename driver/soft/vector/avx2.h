/* SPDX-License-Identifier: MIT */
/* The vector layer for AVX2 with FMA. */
#ifndef RTA_SOFT_VECTOR_AVX2_H
#define RTA_SOFT_VECTOR_AVX2_H

#include <immintrin.h>

#include "soft/vector/set-bits.h"
#include "soft/vector/wide-masks.h"

static always_inline unsigned int mask_bits(vmask mask)
{
	return _mm256_movemask_ps((vfloat)mask);
}

static always_inline vint vi_select(vmask mask, vint yes, vint no)
{
	return (vint)_mm256_blendv_ps((vfloat)no, (vfloat)yes, (vfloat)mask);
}

static always_inline vfloat v_min(vfloat a, vfloat b)
{
	return _mm256_min_ps(a, b);
}

static always_inline vfloat v_max(vfloat a, vfloat b)
{
	return _mm256_max_ps(a, b);
}

static always_inline vint vi_min(vint a, vint b)
{
	return (vint)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

static always_inline vint vi_max(vint a, vint b)
{
	return (vint)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

static always_inline vfloat v_multiply_add(vfloat a, vfloat b, vfloat c)
{
	return _mm256_fmadd_ps(a, b, c);
}

static always_inline vint widen_bytes(const void *bytes)
{
	return (vint)_mm256_cvtepu8_epi32(_mm_loadl_epi64(bytes));
}

static always_inline vfloat v_load_bytes(const uint8_t *bytes)
{
	return v_from_int(widen_bytes(bytes));
}

static always_inline float v_least(vfloat v)
{
	v = v_min(v, _mm256_permute2f128_ps(v, v, 1));
	v = v_min(v, _mm256_shuffle_ps(v, v, 0x4e));
	return v_min(v, _mm256_shuffle_ps(v, v, 0xb1))[0];
}

static always_inline vint vi_byte(vint words, int byte)
{
	const vint picks = (vi_lane_numbers() & 3) * 4 + byte - 256;

	if (byte == 0 || byte == 3)
		return vi_field(words, 8 * byte, 8);
	return (vint)_mm256_shuffle_epi8((__m256i)words, (__m256i)picks);
}

static always_inline __m128 half_determinant(__m128 a, __m128 b, __m128 c, __m128 d)
{
	return _mm256_cvtpd_ps(_mm256_fmsub_pd(_mm256_cvtps_pd(a), _mm256_cvtps_pd(b),
					       _mm256_cvtps_pd(c) * _mm256_cvtps_pd(d)));
}

#define LOW_HALF(v) _mm256_castps256_ps128(v)
#define HIGH_HALF(v) _mm256_extractf128_ps(v, 1)

static always_inline vfloat v_determinant(vfloat a, vfloat b, vfloat c, vfloat d)
{
	return _mm256_setr_m128(
		half_determinant(LOW_HALF(a), LOW_HALF(b), LOW_HALF(c), LOW_HALF(d)),
		half_determinant(HIGH_HALF(a), HIGH_HALF(b), HIGH_HALF(c), HIGH_HALF(d)));
}

static always_inline vint vi_compress(vint v, unsigned int lanes)
{
	return (vint)_mm256_permutevar8x32_epi32((__m256i)v,
						 (__m256i)widen_bytes(&rta_soft_set_bits[lanes]));
}

static always_inline void transpose_fours(vint out[4], const vint in[4])
{
	vfloat low01 = _mm256_shuffle_ps((vfloat)in[0], (vfloat)in[1], 0x44);
	vfloat high01 = _mm256_shuffle_ps((vfloat)in[0], (vfloat)in[1], 0xee);
	vfloat low23 = _mm256_shuffle_ps((vfloat)in[2], (vfloat)in[3], 0x44);
	vfloat high23 = _mm256_shuffle_ps((vfloat)in[2], (vfloat)in[3], 0xee);

	out[0] = (vint)_mm256_shuffle_ps(low01, low23, 0x88);
	out[1] = (vint)_mm256_shuffle_ps(low01, low23, 0xdd);
	out[2] = (vint)_mm256_shuffle_ps(high01, high23, 0x88);
	out[3] = (vint)_mm256_shuffle_ps(high01, high23, 0xdd);
}

static always_inline void load_rows(vint columns[ROW_WORDS], const char *base,
				    const uint32_t index[LANES], size_t stride)
{
	vint front[4], back[4];

	unrolled_for(int i = 0; i < 4; i++) {
		const float *a = (const float *)(base + index[i] * stride);
		const float *b = (const float *)(base + index[i + 4] * stride);

		front[i] = (vint)_mm256_loadu2_m128(b, a);
		back[i] = (vint)_mm256_loadu2_m128(b + 4, a + 4);
	}
	transpose_fours(columns, front);
	transpose_fours(columns + 4, back);
}

static always_inline void store_rows(const vint columns[ROW_WORDS], char *base,
				     const uint32_t index[LANES], size_t stride)
{
	vint front[4], back[4];

	transpose_fours(front, columns);
	transpose_fours(back, columns + 4);
	unrolled_for(int i = 0; i < 4; i++) {
		vfloat a = (vfloat)front[i], b = (vfloat)back[i];

		_mm256_storeu_ps((float *)(base + index[i] * stride),
				 _mm256_permute2f128_ps(a, b, 0x20));
		_mm256_storeu_ps((float *)(base + index[i + 4] * stride),
				 _mm256_permute2f128_ps(a, b, 0x31));
	}
}

#endif
