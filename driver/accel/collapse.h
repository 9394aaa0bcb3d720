/* SPDX-License-Identifier: MIT */
/* Collapsing a binary BVH into an 8-wide one. */
#ifndef RTA_ACCEL_COLLAPSE_H
#define RTA_ACCEL_COLLAPSE_H

#include "accel/bvh2.h"
#include "accel/topology.h"

/* @topology has room for the node budget of the job's header, to which the result keeps. */
int rta_bvh2_collapse(struct rta_bvh2 *tree, struct rta_topology *topology);

#endif
