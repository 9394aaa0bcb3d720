/* SPDX-License-Identifier: MIT */
/* The operations of docs/arithmetic.md, which flush subnormals, on one number and on four. */
#ifndef RTA_SOFT_OPERATIONS_H
#define RTA_SOFT_OPERATIONS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/flush.h"
#include "base/fpenv.h"

/* Flushes a number that is only computed with. The processor may do that by itself. */
static inline float flush_input(float x)
{
	return RTA_FPENV_FLUSHES ? x : rta_flush(x);
}

static inline float greater(float a, float b)
{
	return a > b ? a : b;
}

static inline float lesser(float a, float b)
{
	return a < b ? a : b;
}

static inline float add(float a, float b)
{
	return flush_input(a + b);
}

static inline float sub(float a, float b)
{
	return flush_input(a - b);
}

static inline float mul(float a, float b)
{
	return rta_flush_product(a * b);
}

static inline float quo(float a, float b)
{
	return rta_flush_product(a / b);
}

/* Three axes and an unused lane, or one axis of a leaf's four vertices. */
typedef float quad __attribute__((vector_size(16)));
typedef int32_t quad_bits __attribute__((vector_size(16)));
typedef uint32_t quad_words __attribute__((vector_size(16)));

static inline quad all_quad(float x)
{
	return (quad){ x, x, x, x };
}

/* Reads a fourth word too, which every record has after its three coordinates. */
static inline quad load_axes(const void *coordinates)
{
	quad axes;

	memcpy(&axes, coordinates, sizeof(axes));
	return (quad)((quad_bits)axes & (quad_bits){ -1, -1, -1, 0 });
}

static inline quad abs_quad(quad x)
{
	return (quad)((quad_bits)x & INT32_MAX);
}

static inline quad select_quad(quad_bits mask, quad yes, quad no)
{
	return (quad)((mask & (quad_bits)yes) | (~mask & (quad_bits)no));
}

static inline quad flush_input_quad(quad x)
{
	return RTA_FPENV_FLUSHES ? x : rta_flush_vector(x);
}

static inline quad sub_quad(quad a, quad b)
{
	return flush_input_quad(a - b);
}

static inline quad mul_quad(quad a, quad b)
{
	return rta_flush_product_vector(a * b);
}

static inline float greatest_axis(quad x)
{
	return greater(greater(x[0], x[1]), x[2]);
}

static inline float least_axis(quad x)
{
	return lesser(lesser(x[0], x[1]), x[2]);
}

static inline bool every_axis(quad_bits mask)
{
	return mask[0] & mask[1] & mask[2];
}

#endif
