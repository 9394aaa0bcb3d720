/* SPDX-License-Identifier: MIT */
/*
 * One test of a node's eight children for a whole packet, by interval arithmetic
 * (Boulos and others, 2006). It lets through every child that any ray may meet.
 */
#ifndef RTA_SOFT_LANES_FRUSTUM_H
#define RTA_SOFT_LANES_FRUSTUM_H

#include "soft/lanes/nodes.h"

/* A value for each child's near plane on one axis, and then for each far plane. */
#define SIDE_VECTORS (2 * RTA_NODE_WIDTH / LANES)

union sides {
	vfloat vectors[SIDE_VECTORS];
	float of[2][RTA_NODE_WIDTH];
};

/* Bounds on rays that share an octant. Each t of a far side is negated, so all bounds are lower. */
struct frustum {
	union sides origin[3], outward[3], slopes[3][2], range;
};

/* A node as all the rays of a packet see it. One pad is enough for each of them. */
struct shared_node {
	vfloat origin[3], step[3], pad;
};

static always_inline union sides make_sides(float near, float far)
{
	union sides sides;

	unrolled_for(int i = 0; i < SIDE_VECTORS; i++)
		sides.vectors[i] =
			v_select(vi_less(vi_lane_numbers() + i * LANES, vi_all(RTA_NODE_WIDTH)),
				 v_all(near), v_all(far));
	return sides;
}

static always_inline float least_of(vfloat v, vmask lanes)
{
	return v_least(v_select(lanes, v, v_all(INFINITY)));
}

static always_inline void make_frustum(struct frustum *frustum, const union slab_rays *slab_rays,
				       vmask lanes)
{
	for_each_axis(a) {
		float low = least_of(slab_rays->origin[a], lanes),
		      high = -least_of(-slab_rays->origin[a], lanes);
		float slopes[2] = { least_of(slab_rays->slope[a], lanes),
				    -least_of(-slab_rays->slope[a], lanes) };
		bool descends = slopes[0] < 0;

		frustum->origin[a] = descends ? make_sides(low, high) : make_sides(high, low);
		frustum->outward[a] = descends ? make_sides(1, -1) : make_sides(-1, 1);
		frustum->slopes[a][0] = make_sides(slopes[0], -slopes[0]);
		frustum->slopes[a][1] = make_sides(slopes[1], -slopes[1]);
	}
	frustum->range = make_sides(least_of(slab_rays->near, lanes) - FLUSH_PAD,
				    least_of(-slab_rays->far, lanes) - FLUSH_PAD);
}

static always_inline void load_planes(const struct rta_node *node, const size_t descends[3],
				      union sides planes[3])
{
	for_each_axis(a) {
		const uint8_t *near = node->planes[a][descends[a]];
		const uint8_t *far = node->planes[a][descends[a] ^ 1];

#if SIDE_VECTORS == 1
		planes[a].vectors[0] = v_load_byte_halves(near, far);
#else
		unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
			planes[a].vectors[i / LANES] = v_load_bytes(near + i);
			planes[a].vectors[(RTA_NODE_WIDTH + i) / LANES] = v_load_bytes(far + i);
		}
#endif
	}
}

static always_inline unsigned int near_before_far(const union sides *t)
{
#if SIDE_VECTORS == 1
	return mask_bits(v_at_most(t->vectors[0], -v_swap_halves(t->vectors[0])));
#else
	unsigned int children = 0;

	unrolled_for(int i = 0; i < SIDE_VECTORS / 2; i++)
		children |= mask_bits(v_at_most(t->vectors[i], -t->vectors[SIDE_VECTORS / 2 + i]))
			    << i * LANES;
	return children;
#endif
}

/* Gives the earliest t at each child's sides, and returns the children that the frustum meets. */
static always_inline unsigned int test_frustum(const struct shared_node *node,
					       const union sides planes[3],
					       const struct frustum *frustum, union sides *t)
{
	unrolled_for(int i = 0; i < SIDE_VECTORS; i++) {
		vfloat earliest[3];

		for_each_axis(a) {
			vfloat base = node->origin[a] - frustum->origin[a].vectors[i];
			vfloat distance = v_multiply_add(planes[a].vectors[i], node->step[a], base);

			distance =
				v_multiply_add(node->pad, frustum->outward[a].vectors[i], distance);
			earliest[a] = v_min(distance * frustum->slopes[a][0].vectors[i],
					    distance * frustum->slopes[a][1].vectors[i]);
		}
		t->vectors[i] = v_max(v_max(earliest[0], earliest[1]),
				      v_max(earliest[2], frustum->range.vectors[i]));
	}
	return near_before_far(t);
}

#endif
