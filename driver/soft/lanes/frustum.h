/* SPDX-License-Identifier: MIT */
/*
 * One test of a node's eight children for a whole packet, by interval arithmetic
 * (Boulos and others, 2006). It lets through every child that any ray may hit.
 *
 * Coordinates here are measured from a point among the rays' origins, and mirrored
 * so that no ray descends on any axis.
 */
#ifndef RTA_SOFT_LANES_FRUSTUM_H
#define RTA_SOFT_LANES_FRUSTUM_H

#include "soft/lanes/nodes.h"

#define CHILD_ROOM MAX(RTA_NODE_WIDTH, LANES)

/* The padded boxes of a node's children, and the order in which to visit them. */
struct decoded_node {
	_Alignas(vfloat) float planes[2][3][CHILD_ROOM]; /* near, then far */
	int32_t keys[CHILD_ROOM];
};

/* A key is the least t at which a ray may enter a child, with the child's number in these bits. */
#define KEY_CHILD (RTA_NODE_WIDTH - 1)

/* No ray reaches a near plane p before p * slope[0] + bias[0], or a far one after the other. */
struct frustum {
	vfloat slope[2][3], bias[2][3];
	vfloat near, far, least_exit;
};

/* Bounds on rays, gathered a vector at a time. Upper bounds are negated. */
struct ray_bounds {
	vfloat origin[2][3], slope[2][3], near;
};

static always_inline void clear_bounds(struct ray_bounds *bounds)
{
	for_each_axis(a)
		bounds->origin[0][a] = bounds->origin[1][a] = bounds->slope[0][a] =
			bounds->slope[1][a] = v_all(INFINITY);
	bounds->near = v_all(INFINITY);
}

static always_inline void lower_bound(vfloat *bound, vfloat values, vmask lanes)
{
	*bound = v_min(*bound, v_select(lanes, values, v_all(INFINITY)));
}

static always_inline void bound_axis(struct ray_bounds *bounds, int axis, vfloat origin,
				     vfloat slope, vmask lanes)
{
	lower_bound(&bounds->origin[0][axis], origin, lanes);
	lower_bound(&bounds->origin[1][axis], -origin, lanes);
	lower_bound(&bounds->slope[0][axis], slope, lanes);
	lower_bound(&bounds->slope[1][axis], -slope, lanes);
}

/*
 * Sets all but the far limit, and returns how far from zero an origin can be on any axis.
 * The bounds hold only where t >= 0. If an instance's clamp lets a ray hit at a negative
 * t, then every box behind the origin counts as lying at zero.
 */
static always_inline float make_frustum(struct frustum *frustum, const struct ray_bounds *bounds)
{
	float near = v_least(bounds->near), spread = 0;

	for_each_axis(a) {
		float low = v_least(bounds->origin[0][a]), high = -v_least(bounds->origin[1][a]);

		frustum->slope[0][a] = v_all(v_least(bounds->slope[0][a]));
		frustum->slope[1][a] = v_all(-v_least(bounds->slope[1][a]));
		frustum->bias[0][a] = -high * frustum->slope[0][a];
		frustum->bias[1][a] = -low * frustum->slope[1][a];
		spread = greater(spread, greater(-low, high));
	}
	frustum->near = v_all(greater(near, 0));
	frustum->least_exit = v_all(near < 0 ? 0 : -INFINITY);
	return spread;
}

/* Gives each of the @count children that the frustum hits its key, and returns the set of them. */
static always_inline unsigned int test_frustum(const struct frustum *frustum,
					       struct decoded_node *node, unsigned int count)
{
	unsigned int children = 0;

	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vint child = vi_lane_numbers() + i;
		vfloat t[2][3], in, out;
		vmask hit;

		unrolled_for(int side = 0; side < 2; side++)
			for_each_axis(a)
				t[side][a] = v_multiply_add(
					(vfloat)vi_load(&node->planes[side][a][i]),
					frustum->slope[side][a], frustum->bias[side][a]);
		in = slab_entry(t[0], frustum->near);
		out = v_max(slab_exit(t[1], frustum->far), frustum->least_exit);
		hit = v_at_most(in, out) & vi_less(child, vi_all((int32_t)count));
		vi_store(&node->keys[i],
			 vi_select(hit, ((vint)in & ~KEY_CHILD) | child, vi_all(INT32_MAX)));
		children |= mask_bits(hit) << i;
	}
	return children;
}

#endif
