/* SPDX-License-Identifier: MIT */
/* Choosing what each leaf of a BLAS holds: an AABB, a triangle or a pair of triangles. */
#ifndef RTA_ACCEL_PAIRS_H
#define RTA_ACCEL_PAIRS_H

#include "accel/leaves.h"

/*
 * Whether a pair's triangles share the leaf's vertices 1 and 2. With @by_index they must share
 * the indices, which no update can change. Otherwise equal positions are enough.
 */
bool rta_pair_is_joined(const struct rta_geometry *geometry, const struct rta_leaf_desc *desc,
			bool by_index);

struct rta_leaf_list {
	struct rta_leaf_desc *descs;
	uint32_t count;
};

/* The list has room for a leaf for each primitive. Free result->descs whether or not this fails. */
int rta_make_leaves(const struct rta_primitives *primitives, struct rta_job *job,
		    struct rta_leaf_list *result);

#endif
