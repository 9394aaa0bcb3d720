/* SPDX-License-Identifier: MIT */
/* The node test of one ray, with the node's children side by side in a vector. */
#ifndef RTA_SOFT_SINGLE_SLAB_H
#define RTA_SOFT_SINGLE_SLAB_H

#include "soft/canonical.h"
#include "soft/vector/vector.h"

/*
 * Node tests compare depths, t * |d[kz]| * DEPTH_UNIT. In that unit no product overflows,
 * and with a reach of at least MIN_REACH the pad covers what a flushed one loses.
 */
#define DEPTH_UNIT 0x1p-26f
#define MIN_REACH 0x1p-70f

/* A pad is worked out afresh where it is wider than this many steps of a node's grid. */
#define MAX_PAD_STEPS 4

/* A ray as the slab test needs it. The first four vectors hold a quad of axes, repeated. */
struct slab_ray {
	vfloat origin, slope;
	vfloat pad;	  /* as a depth. It is that of some node above the current one. */
	vfloat fine_step; /* the pad is too wide for a node whose steps are all below this */
	vfloat near, far;
	size_t near_planes[3], far_planes[3]; /* offsets in a node */
};

/* These two undo world_t(), allowing for its rounding and for a t that was flushed. */
#define T_ROUNDING 0x1p-21f
#define T_FLUSHED 0x1p-123f

static always_inline float near_depth(const struct local_ray *ray, float near)
{
	float t = lesser(near, FLT_MAX) * (1 - T_ROUNDING) - ray->start - T_FLUSHED;

	if (near <= ray->box_span.in)
		return -INFINITY;
	return lesser(t * ray->line->abs_dz, FLT_MAX) * DEPTH_UNIT;
}

static always_inline float far_depth(const struct local_ray *ray, float far)
{
	float t = far * (1 + T_ROUNDING) - ray->start + T_FLUSHED;

	return far >= ray->box_span.out ? INFINITY : t * ray->line->abs_dz * DEPTH_UNIT;
}

/* Sets all but the pad and the far limit. */
static always_inline void set_up_slab_ray(struct slab_ray *slab, const struct local_ray *ray,
					  float near)
{
	/* This is R but for rounding, and takes one division where R takes two. */
	quad direction = ray->line->direction;
	quad slope = min_quad(ray->line->abs_dz / abs_quad(direction), all_quad(1 / MIN_SLOPE)) *
		     DEPTH_UNIT;
	unsigned int descends = quad_signs(direction);

	slab->origin = v_from_quad(ray->line->origin);
	slab->slope = v_from_quad((quad)((quad_bits)slope | ((quad_bits)direction & INT32_MIN)));
	for_each_axis(a) {
		slab->near_planes[a] = (descends >> a & 1) * RTA_NODE_WIDTH;
		slab->far_planes[a] = slab->near_planes[a] ^ RTA_NODE_WIDTH;
	}
	slab->near = v_all(near_depth(ray, near));
}

/* A node's grid as one ray sees it. Each vector holds a quad of axes, repeated. */
struct node_grid {
	vfloat step, offset;
};

static always_inline struct node_grid load_grid(const struct rta_node *node,
						const struct slab_ray *ray)
{
	vfloat origin = v_load_quad(node->origin); /* the last word goes unused */

	return (struct node_grid){ node_steps(origin), origin - ray->origin };
}

static always_inline bool pad_is_too_wide(const struct slab_ray *ray, struct node_grid grid)
{
	return !(~mask_bits(v_less(grid.step, ray->fine_step)) & 7);
}

/* Gives the ray a pad that serves for the node of @grid and for all below it. */
static always_inline void set_pad(struct slab_ray *ray, struct node_grid grid)
{
	vfloat extent = v_multiply_add(grid.step, v_all(UINT8_MAX), v_abs(grid.offset));
	vfloat reach = v_max(v_max(v_axis(extent, 0), v_axis(extent, 1)),
			     v_max(v_axis(extent, 2), v_all(MIN_REACH)));

	ray->pad = reach * NODE_PAD * v_abs(ray->slope);
	ray->fine_step = reach * (NODE_PAD / MAX_PAD_STEPS);
}

/* Makes the next node set a pad of its own. */
static always_inline void forget_pad(struct slab_ray *ray)
{
	ray->fine_step = v_all(INFINITY);
}

/* Gives the depth at which the ray enters each child, and returns the set that it hits. */
static always_inline unsigned int test_node(const struct rta_node *node, struct node_grid grid,
					    const struct slab_ray *ray,
					    vfloat entries[RTA_NODE_WIDTH / LANES])
{
	vfloat step = grid.step * ray->slope;
	vfloat near_base = v_multiply_add(grid.offset, ray->slope, -ray->pad);
	vfloat far_base = v_multiply_add(grid.offset, ray->slope, ray->pad);
	unsigned int children = 0;

	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vfloat near[3], far[3];
		vint in;

		for_each_axis(a) {
			const uint8_t *planes = (const uint8_t *)node->planes[a] + i;

			near[a] = v_multiply_add(v_load_bytes(planes + ray->near_planes[a]),
						 v_axis(step, a), v_axis(near_base, a));
			far[a] = v_multiply_add(v_load_bytes(planes + ray->far_planes[a]),
						v_axis(step, a), v_axis(far_base, a));
		}
		/* As in slab_entry(), but here the near limit is often just below zero. */
		in = vi_max(vi_max((vint)near[0], (vint)near[1]), (vint)near[2]);
		entries[i / LANES] = v_max((vfloat)in, ray->near);
		children |= mask_bits(v_at_most(entries[i / LANES], slab_exit(far, ray->far))) << i;
	}
	return children;
}

#endif
