/* SPDX-License-Identifier: MIT */
/* Coherent rays, which go through a tree together, one to a lane. */
#ifndef RTA_SOFT_LANES_PACKET_H
#define RTA_SOFT_LANES_PACKET_H

#include "soft/lanes/rays.h"

static always_inline bool share_octant(const struct lines *lines)
{
	bool shared = true;

	for_each_axis(a) {
		unsigned int descending = mask_bits(v_less(lines->direction[a], v_all(0)));

		shared &= !descending | (descending == ALL_LANES);
	}
	return shared;
}

/*
 * Traces LANES tame rays of one octant, and stores their hits. Returns about how
 * many steps that saved over a stream; it may be a loss.
 */
int32_t KERNEL(packet)(const struct rta_soft_job *job, struct rays *rays, const struct lines *world,
		       struct rta_soft_report *report);

#endif
