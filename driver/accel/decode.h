/* SPDX-License-Identifier: MIT */
/* Reading the primitives back out of a BLAS. */
#ifndef RTA_ACCEL_DECODE_H
#define RTA_ACCEL_DECODE_H

#include "accel/image.h"

static inline unsigned int rta_primitive_bytes(const struct rta_blas_summary *summary)
{
	return summary->geometry_type == RTA_GEOMETRY_AABBS ? sizeof(struct rta_aabb) :
							      sizeof(float[3][3]);
}

/* Writes a BLAS's primitives in their input order, with NaNs for those in no leaf. */
void rta_export_primitives(const struct rta_image *image, void *dest);

#endif
