/* SPDX-License-Identifier: MIT */
/* Triangles without area, and the rule of docs/arithmetic.md that keeps some of them. */
#ifndef RTA_ACCEL_COLLINEAR_H
#define RTA_ACCEL_COLLINEAR_H

#include "accel/geometry.h"

/*
 * True only if a cross product is far above its rounding error. The term added
 * to each length covers underflow, and an overflow fails the comparison.
 */
static inline bool rta_surely_has_area(const vfloat corners[3])
{
	vfloat a = corners[1] - corners[0], b = corners[2] - corners[0];
	vfloat a_size = vabs(a) + 0x1p-50f, b_size = vabs(b) + 0x1p-50f;
	vfloat error = (a_size * vyzx(b_size) + vyzx(a_size) * b_size) * 0x1p-20f;

	return vany3(vabs(a * vyzx(b) - vyzx(a) * b) > error);
}

/* ENABLED, DISABLED if two corners are equal, or COLLINEAR; in exact arithmetic. */
enum rta_primitive_state rta_classify_triangle(const vfloat corners[3]);

/* Boxes around the triangles of one chunk of rta_fine_grain(), and around the collinear ones. */
struct rta_chunk_extent {
	struct rta_box all, collinear;
};

/* Enables each COLLINEAR triangle whose edges all belong to others too, and disables the rest. */
int rta_resolve_collinear(struct rta_primitives *primitives, struct rta_job *job,
			  const struct rta_chunk_extent *extents);

#endif
