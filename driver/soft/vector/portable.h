/* SPDX-License-Identifier: MIT */
/* The vector layer for any processor. It has only what single-ray traversal needs. */
#ifndef RTA_SOFT_VECTOR_PORTABLE_H
#define RTA_SOFT_VECTOR_PORTABLE_H

#include "soft/vector/wide-masks.h"

/* Bit i is lane i of @mask. */
static always_inline unsigned int mask_bits(vmask mask)
{
	mask &= (vint){ 1, 2, 4, 8 };
	return mask[0] | mask[1] | mask[2] | mask[3];
}

static always_inline vint vi_select(vmask mask, vint yes, vint no)
{
	return (mask & yes) | (~mask & no);
}

/* What these two make of a NaN differs between instruction sets. */
static always_inline vfloat v_min(vfloat a, vfloat b)
{
	return (vfloat)vi_select(a < b, (vint)a, (vint)b);
}

static always_inline vfloat v_max(vfloat a, vfloat b)
{
	return (vfloat)vi_select(a > b, (vint)a, (vint)b);
}

static always_inline vint vi_min(vint a, vint b)
{
	return vi_select(a < b, a, b);
}

static always_inline vint vi_max(vint a, vint b)
{
	return vi_select(a > b, a, b);
}

/* a * b + c, fused or not, and so only for node tests. */
static always_inline vfloat v_multiply_add(vfloat a, vfloat b, vfloat c)
{
	return a * b + c;
}

static always_inline vfloat v_load_bytes(const uint8_t *bytes)
{
	return v_from_int((vint){ bytes[0], bytes[1], bytes[2], bytes[3] });
}

#endif
