// SPDX-License-Identifier: MIT
/* An instance's inverse and world box, as docs/arithmetic.md defines them. */
#include "accel/instance-transform.h"

#include <float.h>
#include <math.h>

/* The least binary64 that rounds to an infinite binary32. */
#define OVERFLOW_THRESHOLD 0x1.ffffffp127
#define MAX_CONDITION 64

struct matrix {
	double at[3][4];
};

static struct matrix flushed_transform(const struct rta_instance_desc *desc)
{
	struct matrix m;

	for (int r = 0; r < 3; r++) {
		vfloat row = rta_flush_vector(vload(desc->transform[r]));

		for (int c = 0; c < 4; c++)
			m.at[r][c] = row[c];
	}
	return m;
}

static bool invert(const struct matrix *m, float inverse[3][3])
{
	double cofactors[3][3], det;

#pragma GCC unroll 3
	for (int r = 0; r < 3; r++) {
		const double *next = m->at[(r + 1) % 3], *last = m->at[(r + 2) % 3];

		cofactors[r][0] = next[1] * last[2] - next[2] * last[1];
		cofactors[r][1] = next[2] * last[0] - next[0] * last[2];
		cofactors[r][2] = next[0] * last[1] - next[1] * last[0];
	}
	det = (m->at[0][0] * cofactors[0][0] + m->at[0][1] * cofactors[0][1]) +
	      m->at[0][2] * cofactors[0][2];
	if (det == 0 || !isfinite(det))
		goto none;
	for (int r = 0; r < 3; r++) {
		for (int c = 0; c < 3; c++) {
			double quotient = cofactors[c][r] / det;
			float rounded;

			if (fabs(quotient) >= OVERFLOW_THRESHOLD)
				goto none;
			rounded = (float)quotient;
			inverse[r][c] = rta_flush_product_vector(vsplat(rounded))[0];
		}
	}
	return true;
none:
	memset(inverse, 0, sizeof(float[3][3]));
	return false;
}

bool rta_instance_inverse(const struct rta_instance_desc *desc, float inverse[3][3])
{
	struct matrix m = flushed_transform(desc);

	return invert(&m, inverse);
}

static bool is_ill_conditioned(const struct matrix *m, float inverse[3][3])
{
	for (int r = 0; r < 3; r++) {
		const double *row = m->at[r];
		double sum = 0;

		for (int c = 0; c < 3; c++)
			sum += (fabs(row[0] * inverse[0][c]) + fabs(row[1] * inverse[1][c])) +
			       fabs(row[2] * inverse[2][c]);
		if (sum > MAX_CONDITION)
			return true;
	}
	return false;
}

static bool is_identity(const struct matrix *m)
{
	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 4; c++)
			if (m->at[r][c] != (r == c))
				return false;
	return true;
}

/* The least normal binary32, or zero, that is not below @x. */
static float round_up(double x)
{
	float rounded;
	int32_t bits;

	if (fabs(x) < FLT_MIN)
		return x > 0 ? FLT_MIN : 0;
	rounded = (float)x;
	memcpy(&bits, &rounded, sizeof(bits));
	bits += (rounded < x) * (x > 0 ? 1 : -1);
	memcpy(&rounded, &bits, sizeof(bits));
	return rounded;
}

static double clamp_coordinate(double x)
{
	return MIN(MAX(x, -RTA_MAX_COORDINATE), RTA_MAX_COORDINATE);
}

/*
 * A hit's t is clamped to the box span, so a world box that was cut short would move the hits of
 * triangles. An AABB's t is only where its search starts.
 */
static bool find_world_box(const struct matrix *m, const struct rta_blas_summary *blas,
			   struct rta_instance_leaf *leaf)
{
	for (int r = 0; r < 3; r++) {
		double low = 0, high = 0;

		for (int c = 0; c < 3; c++) {
			double a = m->at[r][c] * blas->low[c], b = m->at[r][c] * blas->high[c];

			low += MIN(a, b);
			high += MAX(a, b);
		}
		low += m->at[r][3];
		high += m->at[r][3];
		if (blas->geometry_type == RTA_GEOMETRY_AABBS) {
			low = clamp_coordinate(low);
			high = clamp_coordinate(high);
		} else if (low < -RTA_MAX_COORDINATE || high > RTA_MAX_COORDINATE) {
			return false;
		}
		leaf->low[r] = 0 - round_up(-low);
		leaf->high[r] = round_up(high);
		leaf->translation[r] = (float)m->at[r][3];
	}
	return true;
}

enum rta_placement rta_instance_place(const struct rta_instance_desc *desc,
				      const struct rta_blas_summary *blas,
				      struct rta_instance_leaf *leaf)
{
	struct matrix m = flushed_transform(desc);
	uint32_t flags = desc->flags;

	memset(leaf, 0, sizeof(*leaf));
	if (!blas->has_bounds || !invert(&m, leaf->inverse))
		return RTA_PLACED_NOWHERE;
	if (!find_world_box(&m, blas, leaf)) {
		memset(leaf, 0, sizeof(*leaf));
		return RTA_PLACED_TOO_FAR;
	}
	if (is_ill_conditioned(&m, leaf->inverse))
		flags |= RTA_INSTANCE_LEAF_ADVANCE;
	if (blas->geometry_type == RTA_GEOMETRY_AABBS)
		flags |= RTA_INSTANCE_LEAF_AABBS;
	if (is_identity(&m))
		flags |= RTA_INSTANCE_LEAF_IDENTITY;
	leaf->id = desc->id;
	leaf->mask = desc->mask;
	leaf->contribution = desc->contribution;
	leaf->flags = flags;
	return RTA_PLACED;
}
