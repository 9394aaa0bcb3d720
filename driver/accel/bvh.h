/* SPDX-License-Identifier: MIT */
/* Building the topology of a BVH over primitive references, as the build flags ask. */
#ifndef RTA_ACCEL_BVH_H
#define RTA_ACCEL_BVH_H

#include "accel/primref.h"
#include "accel/topology.h"

/*
 * The result keeps to the depth and the node budget of the job's header. This may reorder
 * @primrefs. Release @topology whether or not it fails.
 */
int rta_bvh_build(struct rta_topology *topology, struct rta_job *job, struct rta_box *primrefs,
		  uint32_t count);
void rta_topology_release(struct rta_topology *topology);

#endif
