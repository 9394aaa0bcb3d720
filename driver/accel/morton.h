/* SPDX-License-Identifier: MIT */
/* Building a BVH along a Morton curve (an LBVH), for PREFER_FAST_BUILD. */
#ifndef RTA_ACCEL_MORTON_H
#define RTA_ACCEL_MORTON_H

#include "accel/bvh2.h"
#include "accel/topology.h"

int rta_bvh2_build_morton(struct rta_bvh2 *tree);

/*
 * Fills in @topology with no binary BVH on the way. Returns -ENOSPC, without a message, if it
 * would be too deep or have too many nodes.
 */
int rta_morton_build_wide(struct rta_topology *topology, struct rta_job *job,
			  struct rta_box *primrefs, uint32_t count);

#endif
