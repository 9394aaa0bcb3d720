/* SPDX-License-Identifier: MIT */
/* The operations of docs/arithmetic.md, which flush subnormals, on one number and on four. */
#ifndef RTA_SOFT_OPERATIONS_H
#define RTA_SOFT_OPERATIONS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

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
	return axes;
}

/* The shuffle of integers is the faster one on AMD. */
#define shuffle_quad(x, a, b, c, d) \
	((quad)__builtin_shufflevector((quad_bits)(x), (quad_bits)(x), a, b, c, d))
#define lane_of_quad(x, lane) shuffle_quad(x, lane, lane, lane, lane)

#if defined(__x86_64__)

/* Bit i is the sign bit of lane i. */
static inline unsigned int quad_signs(quad x)
{
	return _mm_movemask_ps(x);
}

static inline quad min_quad(quad a, quad b)
{
	return _mm_min_ps(a, b);
}

static inline quad max_quad(quad a, quad b)
{
	return _mm_max_ps(a, b);
}

#else

static inline unsigned int quad_signs(quad x)
{
	quad_bits bits = (quad_bits)x >> 31 & (quad_bits){ 1, 2, 4, 8 };

	return bits[0] | bits[1] | bits[2] | bits[3];
}

static inline quad min_quad(quad a, quad b)
{
	return (quad)(((quad_bits)a & (a < b)) | ((quad_bits)b & ~(a < b)));
}

static inline quad max_quad(quad a, quad b)
{
	return (quad)(((quad_bits)a & (a > b)) | ((quad_bits)b & ~(a > b)));
}

#endif

static inline quad abs_quad(quad x)
{
	return (quad)((quad_bits)x & INT32_MAX);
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

/* These two give their result in every lane. */
static inline quad greatest_axis(quad x)
{
	return max_quad(max_quad(lane_of_quad(x, 0), lane_of_quad(x, 1)), lane_of_quad(x, 2));
}

static inline quad least_axis(quad x)
{
	return min_quad(min_quad(lane_of_quad(x, 0), lane_of_quad(x, 1)), lane_of_quad(x, 2));
}

static inline bool every_axis(quad_bits mask)
{
	return !(~quad_signs((quad)mask) & 7);
}

#endif
