/* SPDX-License-Identifier: MIT */
/* Coherent rays, which traverse a BVH together, one to a lane. */
#ifndef RTA_SOFT_LANES_PACKET_H
#define RTA_SOFT_LANES_PACKET_H

#include "soft/lanes/rays.h"

/* Whether no direction differs much from the first. */
static always_inline bool look_coherent(const struct lines *lines)
{
	vfloat difference = v_all(0);

	for_each_axis(a)
		difference += v_abs(lines->direction[a] - lines->direction[a][0]);
	return mask_bits(v_less(difference, v_abs(lines->dz))) == ALL_LANES;
}

/*
 * Traces LANES rays that are in range, and stores their hits. Returns about how
 * many steps that saved over a stream; it may be a loss.
 */
int32_t KERNEL(packet)(const struct rta_soft_job *job, struct rays *rays, const struct lines *world,
		       struct rta_soft_report *report);

#endif
