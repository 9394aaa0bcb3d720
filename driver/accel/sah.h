/* SPDX-License-Identifier: MIT */
/* Building a binary BVH by the surface area heuristic (SAH). */
#ifndef RTA_ACCEL_SAH_H
#define RTA_ACCEL_SAH_H

#include "accel/bvh2.h"

int rta_bvh2_build_sah(struct rta_bvh2 *tree);

#endif
