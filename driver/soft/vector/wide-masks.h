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
	return vi_test(vi_all((int32_t)bits), 1 << vi_lane_numbers());
}

/* Adds one where @mask is set. */
static always_inline vint vi_count(vint counts, vmask mask)
{
	return counts - mask;
}

#endif
