/* SPDX-License-Identifier: MIT */
/* Pairing the triangles of a range so that the pairs' boxes are small. */
#ifndef RTA_ACCEL_MATCHING_H
#define RTA_ACCEL_MATCHING_H

#include "accel/leaves.h"

struct rta_matching {
	const uint32_t *order; /* of the triangles of the range's geometry */
	uint32_t flags;	       /* of the build */
	vfloat scale;	       /* for box_area() */
	void *memory;	       /* rta_matching_bytes() for the range's length or more */
};

size_t rta_matching_bytes(uint32_t triangles);

/* Writes the range's leaves from @desc on, and returns where they end. */
struct rta_leaf_desc *rta_pair_by_cost(const struct rta_matching *matching,
				       const struct rta_primitive_range *range,
				       struct rta_leaf_desc *desc);

#endif
