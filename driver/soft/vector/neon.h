/* SPDX-License-Identifier: MIT */
/* The vector layer for AArch64. */
#ifndef RTA_SOFT_VECTOR_NEON_H
#define RTA_SOFT_VECTOR_NEON_H

#include <arm_neon.h>

#include "soft/vector/set-bits.h"
#include "soft/vector/wide-masks.h"

static always_inline unsigned int mask_bits(vmask mask)
{
	return vaddvq_s32(mask & (vint){ 1, 2, 4, 8 });
}

static always_inline vint vi_select(vmask mask, vint yes, vint no)
{
	return vbslq_s32((vuint)mask, yes, no);
}

static always_inline vfloat v_min(vfloat a, vfloat b)
{
	return vminnmq_f32(a, b);
}

static always_inline vfloat v_max(vfloat a, vfloat b)
{
	return vmaxnmq_f32(a, b);
}

static always_inline vint vi_min(vint a, vint b)
{
	return vminq_s32(a, b);
}

static always_inline vint vi_max(vint a, vint b)
{
	return vmaxq_s32(a, b);
}

static always_inline vfloat v_multiply_add(vfloat a, vfloat b, vfloat c)
{
	return vfmaq_f32(c, a, b);
}

static always_inline vint widen_bytes(const void *bytes)
{
	uint32_t four;

	memcpy(&four, bytes, sizeof(four));
	return (vint)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))));
}

static always_inline vfloat v_load_bytes(const uint8_t *bytes)
{
	return v_from_int(widen_bytes(bytes));
}

static always_inline float v_least(vfloat v)
{
	return vminnmvq_f32(v);
}

static always_inline vint vi_byte(vint words, int byte)
{
	return vi_field(words, 8 * byte, 8);
}

static always_inline float32x2_t half_determinant(float32x2_t a, float32x2_t b, float32x2_t c,
						  float32x2_t d)
{
	return vcvt_f32_f64(vcvt_f64_f32(a) * vcvt_f64_f32(b) - vcvt_f64_f32(c) * vcvt_f64_f32(d));
}

static always_inline vfloat v_determinant(vfloat a, vfloat b, vfloat c, vfloat d)
{
	return vcombine_f32(half_determinant(vget_low_f32(a), vget_low_f32(b), vget_low_f32(c),
					     vget_low_f32(d)),
			    half_determinant(vget_high_f32(a), vget_high_f32(b), vget_high_f32(c),
					     vget_high_f32(d)));
}

static always_inline vint vi_compress(vint v, unsigned int lanes)
{
	vint picks = widen_bytes(&rta_soft_set_bits[lanes]) * 0x04040404 + 0x03020100;

	return (vint)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)picks);
}

static always_inline void transpose_fours(vint out[4], const vint in[4])
{
	int32x4x2_t even = vzipq_s32(in[0], in[2]), odd = vzipq_s32(in[1], in[3]);

	out[0] = vzip1q_s32(even.val[0], odd.val[0]);
	out[1] = vzip2q_s32(even.val[0], odd.val[0]);
	out[2] = vzip1q_s32(even.val[1], odd.val[1]);
	out[3] = vzip2q_s32(even.val[1], odd.val[1]);
}

static always_inline void load_rows(vint columns[ROW_WORDS], const char *base,
				    const uint32_t index[LANES], size_t stride)
{
	vint front[4], back[4];

	unrolled_for(int i = 0; i < 4; i++) {
		front[i] = vi_load(base + index[i] * stride);
		back[i] = vi_load(base + index[i] * stride + sizeof(vint));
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
		vi_store(base + index[i] * stride, front[i]);
		vi_store(base + index[i] * stride + sizeof(vint), back[i]);
	}
}

#endif
