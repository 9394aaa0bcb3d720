/* SPDX-License-Identifier: MIT */
/* The test of an AABB leaf, one ray to a lane. Its indices lie where a triangle leaf's do. */
#ifndef RTA_SOFT_LANES_AABBS_H
#define RTA_SOFT_LANES_AABBS_H

#include "soft/lanes/triangles.h"

/* As much of the rays' lines in their instances as the box test needs. */
static always_inline struct lines local_lines(const union leaf_rays *leaf_rays,
					      const union slab_rays *slab_rays)
{
	struct lines lines = { .axes = leaf_ray_axes(leaf_rays),
			       .shear_x = leaf_rays->shear_x,
			       .shear_y = leaf_rays->shear_y,
			       .dz = leaf_rays->dz };

	for_each_axis(a) {
		lines.origin[a] = slab_rays->origin[a];
		lines.direction[a] = slab_rays->slope[a]; /* only its sign counts */
	}
	set_up_reciprocals(&lines);
	return lines;
}

/* Makes candidates of @leaves, and returns the lanes that have one. It adds to @fallback. */
static always_inline vmask intersect_aabbs(const union leaf_rays *leaf_rays,
					   const union slab_rays *slab_rays,
					   const union triangle_leaves *leaves, union hits *hits,
					   vmask *fallback)
{
	const struct lines lines = local_lines(leaf_rays, slab_rays);
	const vint *words = leaves->words;
	const vfloat low[3] = { (vfloat)words[0], (vfloat)words[1], (vfloat)words[2] };
	const vfloat high[3] = { (vfloat)words[3], (vfloat)words[4], (vfloat)words[5] };
	const vint flags = leaves->ids.geometry_and_flags, geometry = vi_field(flags, 0, 24);
	const vmask opaque = are_opaque(leaf_rays->rules, flags);
	const struct spans spans = span_boxes(&lines, low, high);
	const vmask lanes = has_flag(flags, LEAF_FLAG(RTA_LEAF_FIRST_ENABLED)) &
			    ~culled_by_opacity(leaf_rays->rules, opaque);

	/* Adding zero flushes a tmin that is subnormal or -0. */
	*hits = (union hits){
		.t = v_max(clamp_to_box_span(leaf_rays, spans.in), leaf_rays->tmin) + 0.0f,
		.primitive = leaves->ids.primitive[0],
		.geometry_and_kind = geometry,
		.instance_and_status = vi_field(leaf_rays->instance_and_status, 0, 24) |
				       vi_select(opaque, vi_all(RTA_CANDIDATE_OPAQUE_AABB << 24),
						 vi_all(RTA_CANDIDATE_AABB << 24)),
		.instance_id = leaf_rays->instance_id,
		.hit_group = leaf_rays->contribution + leaf_rays->multiplier * geometry,
	};
	*fallback |= lanes & ~spans.in_range;
	return lanes & spans.in_range & spans.met &
	       v_at_most(hits->t, v_min(clamp_to_box_span(leaf_rays, spans.out), leaf_rays->tmax));
}

/*
 * Returns those of @lanes whose candidates replace @first. A ray with one at its tmax falls back,
 * because a triangle there, which does not count, could win the tie.
 */
static always_inline vmask commit_aabbs(const union leaf_rays *leaf_rays, const union hits *hits,
					vmask lanes, union hits *first, vmask *fallback)
{
	*fallback |= lanes & ~has_hit(first) & v_equal(hits->t, leaf_rays->tmax);
	lanes &= ~has_hit(first) | v_less(hits->t, first->t) |
		 (v_equal(hits->t, first->t) & wins_tie(hits, first));
	replace_hits(first, hits, lanes);
	return lanes;
}

#endif
