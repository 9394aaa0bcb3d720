/* SPDX-License-Identifier: MIT */
/* The node test, with a ray and a node of its own in each lane. */
#ifndef RTA_SOFT_LANES_NODES_H
#define RTA_SOFT_LANES_NODES_H

#include "soft/lanes/rays.h"

#define LINK_BITS 26

/* struct rta_node */
union nodes {
	struct {
		vint planes[3][2][RTA_NODE_WIDTH / 4];
		vfloat origin[3];
		vint links;
	};
	vint words[sizeof(struct rta_node) / 4];
};

/* On each axis, the ray reaches plane q at t = q * step + base. */
struct slabs {
	vfloat step[3], near_base[3], far_base[3];
};

/* This is more than a t can lose when a product is flushed. */
#define FLUSH_PAD 0x1p-116f

static always_inline struct slabs padded_slabs(const vfloat node_origin[3], const vfloat step[3],
					       vfloat pad, const union slab_rays *slab_rays)
{
	struct slabs slabs;

	for_each_axis(a) {
		vfloat base = node_origin[a] - slab_rays->origin[a];
		vfloat slack = v_multiply_add(pad, v_abs(slab_rays->slope[a]), v_all(FLUSH_PAD));

		slabs.step[a] = step[a] * slab_rays->slope[a];
		slabs.near_base[a] = v_multiply_add(base, slab_rays->slope[a], -slack);
		slabs.far_base[a] = v_multiply_add(base, slab_rays->slope[a], slack);
	}
	return slabs;
}

static always_inline struct slabs make_slabs(const vfloat node_origin[3],
					     const union slab_rays *slab_rays, vmask *in_range)
{
	vfloat step[3], reach[3], pad;

	for_each_axis(a) {
		step[a] = node_steps(node_origin[a]);
		reach[a] = v_multiply_add(step[a], v_all(UINT8_MAX),
					  v_abs(node_origin[a] - slab_rays->origin[a]));
	}
	pad = v_max(v_max3(reach[0], reach[1], reach[2]), v_all(MIN_NODE_REACH)) * NODE_PAD;
	*in_range = v_less(pad, v_all(DISTANCE_LIMIT * NODE_PAD));
	return padded_slabs(node_origin, step, pad, slab_rays);
}

/* Exchanges low and high planes where a ray descends, so that the near ones come first. */
static always_inline void orient_planes(union nodes *nodes, const union slab_rays *slab_rays)
{
	for_each_axis(a) {
		vmask descends = v_less(slab_rays->slope[a], v_all(0));

		unrolled_for(int i = 0; i < RTA_NODE_WIDTH / 4; i++) {
			vint low = nodes->planes[a][0][i], high = nodes->planes[a][1][i];

			nodes->planes[a][0][i] = vi_select(descends, high, low);
			nodes->planes[a][1][i] = vi_select(descends, low, high);
		}
	}
}

/* Gives the t at which each ray enters a box, and returns those that meet it. */
static always_inline vmask test_boxes(const vfloat near_planes[3], const vfloat far_planes[3],
				      const struct slabs *slabs, const union slab_rays *slab_rays,
				      vfloat *entry)
{
	vfloat near[3], far[3];

	for_each_axis(a) {
		near[a] = v_multiply_add(near_planes[a], slabs->step[a], slabs->near_base[a]);
		far[a] = v_multiply_add(far_planes[a], slabs->step[a], slabs->far_base[a]);
	}
	*entry = slab_entry(near, slab_rays->near);
	return v_at_most(*entry, slab_exit(far, slab_rays->far));
}

static always_inline vmask test_children(const union nodes *oriented, const struct slabs *slabs,
					 const union slab_rays *slab_rays, int child, vfloat *entry)
{
	vfloat planes[2][3];

	for_each_axis(a) {
		planes[0][a] = v_from_int(vi_byte(oriented->planes[a][0][child / 4], child % 4));
		planes[1][a] = v_from_int(vi_byte(oriented->planes[a][1][child / 4], child % 4));
	}
	return test_boxes(planes[0], planes[1], slabs, slab_rays, entry);
}

/* Puts the largest key first. */
static always_inline void sort_keys(vint key[RTA_NODE_WIDTH])
{
	unrolled_for(size_t i = 0; i < ARRAY_SIZE(rta_soft_exchanges); i++) {
		const uint8_t *pair = rta_soft_exchanges[i];
		vint a = key[pair[0]], b = key[pair[1]];

		key[pair[0]] = vi_max(a, b);
		key[pair[1]] = vi_min(a, b);
	}
}

#endif
