/* SPDX-License-Identifier: MIT */
/* Vectors of the instruction set's own width: of floats for boxes, and of doubles for triangles. */
#ifndef RTA_POINTS_LANES_H
#define RTA_POINTS_LANES_H

#include "accel/vector.h"

#ifdef RTA_POINTS_AVX2
#include <immintrin.h>
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define BOX_LANES (VECTOR_BYTES / 4)
#define TRIANGLE_LANES (VECTOR_BYTES / 8)

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t longs __attribute__((vector_size(VECTOR_BYTES)));

#define inlined inline __attribute__((always_inline))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared. */
#define for_each_of_three(i) _Pragma("GCC unroll 3") for (int i = 0; (i) < 3; (i)++)

#ifdef RTA_POINTS_AVX2

static inline floats floats_from_bytes(const uint8_t *bytes)
{
	return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes)));
}

static inline floats multiply_add(floats a, floats b, floats c)
{
	return _mm256_fmadd_ps(a, b, c);
}

static inline floats greater(floats a, floats b)
{
	return _mm256_max_ps(a, b);
}

static inline unsigned int true_lanes(ints mask)
{
	return _mm256_movemask_ps((floats)mask);
}

/* The least lane, in every lane. */
static inline floats least_lane(floats v)
{
	v = _mm256_min_ps(v, _mm256_permute2f128_ps(v, v, 1));
	v = _mm256_min_ps(v, __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5));
	return _mm256_min_ps(v, __builtin_shufflevector(v, v, 1, 0, 3, 2, 5, 4, 7, 6));
}

#else

static inline floats floats_from_bytes(const uint8_t *bytes)
{
	return __builtin_convertvector((ints){ bytes[0], bytes[1], bytes[2], bytes[3] }, floats);
}

static inline floats multiply_add(floats a, floats b, floats c)
{
	return a * b + c;
}

static inline floats greater(floats a, floats b)
{
	return vmax(a, b);
}

static inline unsigned int true_lanes(ints mask)
{
	return vlanes(mask);
}

static inline floats least_lane(floats v)
{
	v = vmin(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
	return vmin(v, __builtin_shufflevector(v, v, 1, 0, 3, 2));
}

#endif

static inline floats all_floats(float x)
{
	return x - (floats){ 0 };
}

static inline floats abs_floats(floats v)
{
	return (floats)((ints)v & INT32_MAX);
}

/* Zero in the lanes where @mask is false. */
static inline doubles doubles_where(longs mask, doubles v)
{
	return (doubles)(mask & (longs)v);
}

static inline doubles select_doubles(longs mask, doubles yes, doubles no)
{
	return (doubles)((mask & (longs)yes) | (~mask & (longs)no));
}

static inline doubles abs_doubles(doubles v)
{
	return (doubles)((longs)v & INT64_MAX);
}

#endif
