/* SPDX-License-Identifier: MIT */
/* The rays of a packet that traverse one BVH together, and their node and leaf tests. */
#ifndef RTA_SOFT_LANES_SUBPACKET_H
#define RTA_SOFT_LANES_SUBPACKET_H

#include "soft/lanes/frustum.h"
#include "soft/lanes/triangles.h"

/* The rays share an octant and kz, unless @mixed_octants or @mixed_axes says otherwise. */
struct subpacket {
	union slab_rays slab_rays; /* with an empty range in the other lanes */
	struct frustum frustum;	   /* not for occlusion */
	quad centre;
	float spread; /* no origin is farther from the centre along any axis */
	size_t descends[3];
	bool mixed_octants, mixed_axes;
	size_t axes[3]; /* kx, ky and kz */
};

static always_inline void disable_lanes(struct subpacket *subpacket, vmask lanes)
{
	subpacket->slab_rays.near = v_select(lanes, v_all(INFINITY), subpacket->slab_rays.near);
	subpacket->slab_rays.far = v_select(lanes, v_all(-INFINITY), subpacket->slab_rays.far);
}

/* The lanes in which @mask has the same value as in the lane whose bit is @leader. */
static always_inline vmask side_of(vmask mask, unsigned int leader)
{
	return mask_bits(mask) & leader ? mask : ~mask;
}

static always_inline void bound_origins(struct subpacket *subpacket, const vfloat origin[3],
					vmask lanes)
{
	unsigned int first = __builtin_ctz(mask_bits(lanes));
	vfloat apart = v_all(MIN_NODE_REACH);

	subpacket->centre = (quad){ origin[0][first], origin[1][first], origin[2][first] };
	for_each_axis(a)
		apart = v_max(apart, v_abs(origin[a] - origin[a][first]));
	subpacket->spread = -least_of(-apart, lanes);
}

/* Gathers the rays of @lanes that can go with the first. A frustum needs a single octant. */
static always_inline vmask form_subpacket(struct subpacket *subpacket,
					  const union slab_rays *slab_rays, struct axes axes,
					  vmask lanes, bool with_frustum)
{
	unsigned int leader = 1u << __builtin_ctz(mask_bits(lanes));
	bool z_is_0 = mask_bits(axes.z_is_0) & leader, z_is_1 = mask_bits(axes.z_is_1) & leader;
	vmask same_octant = lanes;

	for_each_axis(a)
		same_octant &= side_of(v_less(slab_rays->slope[a], v_all(0)), leader);
	if (with_frustum)
		lanes = same_octant;
	subpacket->mixed_octants = mask_bits(lanes & ~same_octant);
	subpacket->mixed_axes =
		mask_bits(lanes & ~(side_of(axes.z_is_0, leader) & side_of(axes.z_is_1, leader)));
	for_each_axis(a) {
		subpacket->descends[a] =
			!subpacket->mixed_octants &
			!!(mask_bits(v_less(slab_rays->slope[a], v_all(0))) & leader);
		subpacket->axes[a] = (a + z_is_0 + 2 * z_is_1) % 3;
	}
	subpacket->slab_rays = *slab_rays;
	disable_lanes(subpacket, ~lanes);
	bound_origins(subpacket, slab_rays->origin, lanes);
	if (with_frustum)
		make_frustum(&subpacket->frustum, slab_rays, lanes);
	return lanes;
}

static always_inline void shear_leaf_for_all(const union leaf_rays *leaf_rays,
					     const struct rta_triangle_leaf *leaf,
					     const size_t axes[3], struct vertices vertex[4])
{
	unrolled_for(int i = 0; i < 4; i++) {
		vfloat permuted[3];

		for_each_axis(a)
			permuted[a] = v_all(leaf->vertices[axes[a]][i]);
		vertex[i] = shear_vertices(leaf_rays, permuted);
	}
}

static always_inline void shear_leaf_for_each(const union leaf_rays *leaf_rays,
					      const struct rta_triangle_leaf *leaf,
					      struct vertices vertex[4])
{
	union triangle_leaves leaves;

	for_each_axis(a)
		unrolled_for(int i = 0; i < 4; i++)
			leaves.vertices[a][i] = v_all(leaf->vertices[a][i]);
	shear_leaves(leaf_rays, &leaves, vertex);
}

/* A node as a subpacket sees it. Its planes lie apart, so that the rest can stay in registers. */
struct decoded_node {
	union sides (*planes)[3];
	struct shared_node shared;
	struct slabs slabs;
};

/* False if the node is so far away that it is out of range. */
static always_inline bool decode_node(const struct subpacket *subpacket,
				      const struct rta_node *node, struct decoded_node *decoded)
{
	struct shared_node *shared = &decoded->shared;
	quad origin, step, extent;
	float reach;

	memcpy(&origin, node->origin, sizeof(origin)); /* the last word goes unused */
	step = (quad)NODE_STEP_BITS((quad_words)origin);
	extent = step * UINT8_MAX + abs_quad(origin - subpacket->centre);
	reach = greatest_axis(extent) + subpacket->spread;
	for_each_axis(a) {
		shared->origin[a] = v_all(node->origin[a]);
		shared->step[a] = v_all(step[a]);
	}
	shared->pad = v_all(reach * NODE_PAD);
	load_planes(node, subpacket->descends, *decoded->planes);
	decoded->slabs =
		padded_slabs(shared->origin, shared->step, shared->pad, &subpacket->slab_rays);
	return reach < DISTANCE_LIMIT;
}

static always_inline vmask test_child(const struct decoded_node *decoded, size_t child,
				      const union slab_rays *slab_rays, bool mixed_octants)
{
	vfloat near[3], far[3], entry;

	keep_in_memory(*decoded->planes);
	for_each_axis(a) {
		vfloat first = v_all((*decoded->planes)[a].of[0][child]),
		       second = v_all((*decoded->planes)[a].of[1][child]);
		vmask descends = v_less(slab_rays->slope[a], v_all(0));

		near[a] = mixed_octants ? v_select(descends, second, first) : first;
		far[a] = mixed_octants ? v_select(descends, first, second) : second;
	}
	return test_boxes(near, far, &decoded->slabs, slab_rays, &entry);
}

static always_inline void test_all_children(const struct decoded_node *decoded,
					    const union slab_rays *slab_rays, bool mixed_octants,
					    uint32_t hit_lanes[RTA_NODE_WIDTH])
{
	unrolled_for(size_t child = 0; child < RTA_NODE_WIDTH; child++)
		hit_lanes[child] = mask_bits(test_child(decoded, child, slab_rays, mixed_octants));
}

#endif
