/* SPDX-License-Identifier: MIT */
/* Comparisons, where a mask is a vector whose lanes are all ones or all zeros. */
#ifndef RTA_SOFT_VECTOR_WIDE_MASKS_H
#define RTA_SOFT_VECTOR_WIDE_MASKS_H

typedef vint vmask;

static always_inline vmask v_less(vfloat a, vfloat b)
{
	return a < b;
}

static always_inline vmask v_at_most(vfloat a, vfloat b)
{
	return a <= b;
}

static always_inline vmask v_equal(vfloat a, vfloat b)
{
	return a == b;
}

static always_inline vmask vi_less(vint a, vint b)
{
	return a < b;
}

static always_inline vmask vi_equal(vint a, vint b)
{
	return a == b;
}

/* Where @a and @b have a bit in common. */
static always_inline vmask vi_test(vint a, vint b)
{
	return (a & b) != 0;
}

static always_inline vmask mask_from_bits(unsigned int bits)
{
	return (vint)((vuint)vi_all((int32_t)bits) << (31 - vi_lane_numbers())) >> 31;
}

/* @v where @mask is set, and zero elsewhere. */
static always_inline vint vi_where(vmask mask, vint v)
{
	return mask & v;
}

/* Where bit number @bit is set. */
static always_inline vmask vi_bit(vint v, int bit)
{
	return vi_shift_left(v, 31 - bit) >> 31;
}

/* Adds one where @mask is set. */
static always_inline vint vi_count(vint counts, vmask mask)
{
	return counts - mask;
}

#endif
