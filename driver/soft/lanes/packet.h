/* SPDX-License-Identifier: MIT */
/* Coherent rays, which traverse a BVH together. A packet is several groups of LANES rays. */
#ifndef RTA_SOFT_LANES_PACKET_H
#define RTA_SOFT_LANES_PACKET_H

#include "soft/lanes/subpacket.h"
#include "soft/lanes/triangles.h"

struct group {
	struct rays rays;
	struct lines world;
	struct entry entry;	     /* into the current instance */
	struct vertices vertices[4]; /* of the current leaf */
	union hits closest;
	vint counts; /* in a job that counts hits */
};

#define MAX_SPLIT_TRIANGLES 256

/* The triangles of the current instance that sit in several leaves, and who has counted each. */
struct split_triangles {
	uint32_t count;
	uint64_t keys[MAX_SPLIT_TRIANGLES];
	ray_set counted[MAX_SPLIT_TRIANGLES];
};

struct packet {
	struct group groups[PACKET_GROUPS];
	struct subpacket tlas, blas;
	struct decoded_node path[RTA_MAX_TOP_DEPTH + RTA_MAX_BOTTOM_DEPTH];
	const struct rta_soft_job *job;
	struct rta_trace_report *report;
	ray_set ended, fallback; /* an ended ray is occluded, unless it falls back */
	int32_t cost;
	uint32_t size; /* in groups */
	bool met_aabbs;
	struct split_triangles splits;
};

/* What each piece of work costs, roughly, in tests of one box against one group. */
enum {
	BOX_COST = 1,
	NODE_COST = 7,
	LEAF_COST = 7,
	INSTANCE_COST = 16,
	STREAM_STEP_COST = 40 / LANES, /* for one ray */
};

static always_inline void end_rays(struct packet *packet, ray_set rays)
{
	packet->ended |= rays;
	packet->blas.live &= ~rays;
	packet->tlas.live &= ~rays;
}

static always_inline void fall_back(struct packet *packet, ray_set rays)
{
	packet->fallback |= rays;
	end_rays(packet, rays);
}

/*
 * Traces the rays with the @size vectors of @numbers and stores their hits, unless they are
 * not coherent or have AABBs to list. Then it returns false. @saving receives about how many steps
 * of one ray this saved over a stream, which may be negative.
 */
bool KERNEL(packet)(struct packet *packet, const vint *numbers, uint32_t size, int32_t *saving);

#endif
