/* SPDX-License-Identifier: MIT */
/* Improving a binary BVH by moving subtrees. */
#ifndef RTA_ACCEL_REINSERT_H
#define RTA_ACCEL_REINSERT_H

#include "accel/bvh2.h"

/* Tries to move this many subtrees to better places, and a third fewer in each later round. */
int rta_bvh2_reinsert(struct rta_bvh2 *tree, unsigned int rounds, uint32_t moves);

#endif
