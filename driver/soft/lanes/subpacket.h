/* SPDX-License-Identifier: MIT */
/* The rays of a packet that go through one level together, and their tests of one block. */
#ifndef RTA_SOFT_LANES_PARTY_H
#define RTA_SOFT_LANES_PARTY_H

#include "soft/lanes/frustum.h"
#include "soft/lanes/triangles.h"

/* Unless mixed, the members share an octant and kz. */
struct party {
	union probes probes; /* with an empty range in the other lanes */
	struct beam beam;    /* not for occlusion */
	quad centre;
	float spread; /* no origin is farther from the centre along any axis */
	size_t descends[3];
	bool mixed_octants, mixed_axes;
	size_t axes[3]; /* kx, ky and kz */
};

static always_inline void leave_party(struct party *party, vmask lanes)
{
	party->probes.near = v_select(lanes, v_all(INFINITY), party->probes.near);
	party->probes.far = v_select(lanes, v_all(-INFINITY), party->probes.far);
}

/* The lanes that are in @mask if the one with the bit @leader is, and else those that are not. */
static always_inline vmask side_of(vmask mask, unsigned int leader)
{
	return mask_bits(mask) & leader ? mask : ~mask;
}

static always_inline void bound_origins(struct party *party, const vfloat origin[3], vmask lanes)
{
	unsigned int first = __builtin_ctz(mask_bits(lanes));
	vfloat apart = v_all(MIN_NODE_REACH);

	party->centre = (quad){ origin[0][first], origin[1][first], origin[2][first] };
	for_each_axis(a)
		apart = v_max(apart, v_abs(origin[a] - origin[a][first]));
	party->spread = -least_of(-apart, lanes);
}

/* Forms the party of the first of @lanes, and returns its members. A beam needs one octant. */
static always_inline vmask form_party(struct party *party, const union probes *probes,
				      struct axes axes, vmask lanes, bool with_beam)
{
	unsigned int leader = 1u << __builtin_ctz(mask_bits(lanes));
	bool z_is_0 = mask_bits(axes.z_is_0) & leader, z_is_1 = mask_bits(axes.z_is_1) & leader;
	vmask same_octant = lanes;

	for_each_axis(a)
		same_octant &= side_of(v_less(probes->slope[a], v_all(0)), leader);
	if (with_beam)
		lanes = same_octant;
	party->mixed_octants = mask_bits(lanes & ~same_octant);
	party->mixed_axes =
		mask_bits(lanes & ~(side_of(axes.z_is_0, leader) & side_of(axes.z_is_1, leader)));
	for_each_axis(a) {
		party->descends[a] = !party->mixed_octants &
				     !!(mask_bits(v_less(probes->slope[a], v_all(0))) & leader);
		party->axes[a] = (a + z_is_0 + 2 * z_is_1) % 3;
	}
	party->probes = *probes;
	leave_party(party, ~lanes);
	bound_origins(party, probes->origin, lanes);
	if (with_beam)
		make_beam(&party->beam, probes, lanes);
	return lanes;
}

static always_inline void shear_leaf_for_all(const union frames *frames,
					     const struct rta_triangle_leaf *leaf,
					     const size_t axes[3], struct vertices vertex[4])
{
	unrolled_for(int i = 0; i < 4; i++) {
		vfloat permuted[3];

		for_each_axis(a)
			permuted[a] = v_all(leaf->vertices[axes[a]][i]);
		vertex[i] = shear_vertices(frames, permuted);
	}
}

static always_inline void shear_leaf_for_each(const union frames *frames,
					      const struct rta_triangle_leaf *leaf,
					      struct vertices vertex[4])
{
	union triangle_leaves leaves;

	for_each_axis(a)
		unrolled_for(int i = 0; i < 4; i++)
			leaves.vertices[a][i] = v_all(leaf->vertices[a][i]);
	shear_leaves(frames, &leaves, vertex);
}

/* A node as a party sees it. Its planes lie apart, so that the rest can stay in registers. */
struct opened_node {
	union sides (*planes)[3];
	struct shared_node shared;
	struct slabs slabs;
};

/* False if the node is too far away to be tame. */
static always_inline bool view_node(const struct party *party, const struct rta_node *node,
				    struct opened_node *opened)
{
	struct shared_node *shared = &opened->shared;
	quad origin, step, extent;
	float reach;

	memcpy(&origin, node->origin, sizeof(origin)); /* the last word goes unused */
	step = (quad)NODE_STEP_BITS((quad_words)origin);
	extent = step * UINT8_MAX + abs_quad(origin - party->centre);
	reach = greatest_axis(extent) + party->spread;
	for_each_axis(a) {
		shared->origin[a] = v_all(node->origin[a]);
		shared->step[a] = v_all(step[a]);
	}
	shared->pad = v_all(reach * NODE_PAD);
	load_planes(node, party->descends, *opened->planes);
	opened->slabs = padded_slabs(shared->origin, shared->step, shared->pad, &party->probes);
	return reach < TAME_DISTANCE;
}

static always_inline vmask test_child(const struct opened_node *opened, size_t child,
				      const union probes *probes, bool mixed_octants)
{
	vfloat near[3], far[3], entry;

	keep_in_memory(*opened->planes);
	for_each_axis(a) {
		vfloat first = v_all((*opened->planes)[a].of[0][child]),
		       second = v_all((*opened->planes)[a].of[1][child]);
		vmask descends = v_less(probes->slope[a], v_all(0));

		near[a] = mixed_octants ? v_select(descends, second, first) : first;
		far[a] = mixed_octants ? v_select(descends, first, second) : second;
	}
	return test_boxes(near, far, &opened->slabs, probes, &entry);
}

static always_inline void test_all_children(const struct opened_node *opened,
					    const union probes *probes, bool mixed_octants,
					    uint32_t meeting[RTA_NODE_WIDTH])
{
	unrolled_for(size_t child = 0; child < RTA_NODE_WIDTH; child++)
		meeting[child] = mask_bits(test_child(opened, child, probes, mixed_octants));
}

#endif
