/* SPDX-License-Identifier: MIT */
/* The vector layer for AVX-512 F, DQ, BW and VL. */
#ifndef RTA_SOFT_VECTOR_AVX512_H
#define RTA_SOFT_VECTOR_AVX512_H

#include <immintrin.h>

typedef __mmask16 vmask;

static always_inline unsigned int mask_bits(vmask mask)
{
	return mask;
}

static always_inline vmask mask_from_bits(unsigned int bits)
{
	return bits;
}

static always_inline vmask v_less(vfloat a, vfloat b)
{
	return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

static always_inline vmask v_at_most(vfloat a, vfloat b)
{
	return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

static always_inline vmask v_equal(vfloat a, vfloat b)
{
	return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

static always_inline vmask vi_less(vint a, vint b)
{
	return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

static always_inline vmask vi_equal(vint a, vint b)
{
	return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

static always_inline vmask vi_test(vint a, vint b)
{
	return _mm512_test_epi32_mask((__m512i)a, (__m512i)b);
}

static always_inline vint vi_where(vmask mask, vint v)
{
	return (vint)_mm512_maskz_mov_epi32(mask, (__m512i)v);
}

static always_inline vmask vi_bit(vint v, int bit)
{
	return vi_test(v, vi_all((int32_t)(1u << bit)));
}

static always_inline vint vi_count(vint counts, vmask mask)
{
	return (vint)_mm512_mask_sub_epi32((__m512i)counts, mask, (__m512i)counts,
					   _mm512_set1_epi32(-1));
}

static always_inline vint vi_select(vmask mask, vint yes, vint no)
{
	return (vint)_mm512_mask_blend_epi32(mask, (__m512i)no, (__m512i)yes);
}

static always_inline vfloat v_min(vfloat a, vfloat b)
{
	return _mm512_min_ps(a, b);
}

static always_inline vfloat v_max(vfloat a, vfloat b)
{
	return _mm512_max_ps(a, b);
}

static always_inline vint vi_min(vint a, vint b)
{
	return (vint)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

static always_inline vint vi_max(vint a, vint b)
{
	return (vint)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

static always_inline vfloat v_multiply_add(vfloat a, vfloat b, vfloat c)
{
	return _mm512_fmadd_ps(a, b, c);
}

/* A node has only eight children, so the other lanes are zero. */
static always_inline vfloat v_load_bytes(const uint8_t *bytes)
{
	return v_from_int((vint)_mm512_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes)));
}

static always_inline float v_least(vfloat v)
{
	return _mm512_reduce_min_ps(v);
}

static always_inline vint vi_byte(vint words, int byte)
{
	const vint picks = (vi_lane_numbers() & 3) * 4 + byte - 256;

	if (byte == 0 || byte == 3)
		return vi_field(words, 8 * byte, 8);
	return (vint)_mm512_shuffle_epi8((__m512i)words, (__m512i)picks);
}

static always_inline __m256 half_determinant(__m256 a, __m256 b, __m256 c, __m256 d)
{
	return _mm512_cvtpd_ps(_mm512_fmsub_pd(_mm512_cvtps_pd(a), _mm512_cvtps_pd(b),
					       _mm512_cvtps_pd(c) * _mm512_cvtps_pd(d)));
}

#define LOW_HALF(v) _mm512_castps512_ps256(v)
#define HIGH_HALF(v) _mm512_extractf32x8_ps(v, 1)

static always_inline vfloat join_halves(__m256 low, __m256 high)
{
	return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

static always_inline vfloat v_determinant(vfloat a, vfloat b, vfloat c, vfloat d)
{
	return join_halves(
		half_determinant(LOW_HALF(a), LOW_HALF(b), LOW_HALF(c), LOW_HALF(d)),
		half_determinant(HIGH_HALF(a), HIGH_HALF(b), HIGH_HALF(c), HIGH_HALF(d)));
}

/* The form that compresses straight to memory is many times slower on AMD. */
static always_inline vint vi_compress(vint v, unsigned int lanes)
{
	return (vint)_mm512_mask_compress_epi32((__m512i)v, lanes, (__m512i)v);
}

static always_inline void transpose_fours(vfloat out[4], const vfloat in[4])
{
	vfloat low01 = _mm512_shuffle_ps(in[0], in[1], 0x44);
	vfloat high01 = _mm512_shuffle_ps(in[0], in[1], 0xee);
	vfloat low23 = _mm512_shuffle_ps(in[2], in[3], 0x44);
	vfloat high23 = _mm512_shuffle_ps(in[2], in[3], 0xee);

	out[0] = _mm512_shuffle_ps(low01, low23, 0x88);
	out[1] = _mm512_shuffle_ps(low01, low23, 0xdd);
	out[2] = _mm512_shuffle_ps(high01, high23, 0x88);
	out[3] = _mm512_shuffle_ps(high01, high23, 0xdd);
}

static always_inline void load_rows(vint columns[ROW_WORDS], const char *base,
				    const uint32_t index[LANES], size_t stride)
{
	vfloat front[4], back[4], out[ROW_WORDS];

	unrolled_for(int i = 0; i < 4; i++) {
		vfloat a =
			join_halves(_mm256_loadu_ps((const float *)(base + index[i] * stride)),
				    _mm256_loadu_ps((const float *)(base + index[i + 4] * stride)));
		vfloat b = join_halves(
			_mm256_loadu_ps((const float *)(base + index[i + 8] * stride)),
			_mm256_loadu_ps((const float *)(base + index[i + 12] * stride)));

		front[i] = _mm512_shuffle_f32x4(a, b, 0x88);
		back[i] = _mm512_shuffle_f32x4(a, b, 0xdd);
	}
	transpose_fours(out, front);
	transpose_fours(out + 4, back);
	unrolled_for(int i = 0; i < ROW_WORDS; i++)
		columns[i] = (vint)out[i];
}

static always_inline void store_rows(const vint columns[ROW_WORDS], char *base,
				     const uint32_t index[LANES], size_t stride)
{
	const vint low_picks = { 0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23 };
	vfloat in[ROW_WORDS], front[4], back[4];

	unrolled_for(int i = 0; i < ROW_WORDS; i++)
		in[i] = (vfloat)columns[i];
	transpose_fours(front, in);
	transpose_fours(back, in + 4);
	unrolled_for(int i = 0; i < 4; i++) {
		vfloat a = _mm512_permutex2var_ps(front[i], (__m512i)low_picks, back[i]);
		vfloat b = _mm512_permutex2var_ps(front[i], (__m512i)(low_picks + 8), back[i]);

		_mm256_storeu_ps((float *)(base + index[i] * stride), LOW_HALF(a));
		_mm256_storeu_ps((float *)(base + index[i + 4] * stride), HIGH_HALF(a));
		_mm256_storeu_ps((float *)(base + index[i + 8] * stride), LOW_HALF(b));
		_mm256_storeu_ps((float *)(base + index[i + 12] * stride), HIGH_HALF(b));
	}
}

#endif
