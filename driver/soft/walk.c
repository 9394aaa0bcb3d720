// SPDX-License-Identifier: MIT
/* One ray at a time through both levels of a tree, for every ray and hit format. */
#include <rtaccel/dxr.h>

#include "soft/candidates.h"
#include "soft/canonical.h"
#include "soft/job.h"

#define STEPS_BETWEEN_POLLS 65536

struct walk {
	const struct rta_soft_job *job;
	struct rta_soft_report *report;
	struct rta_ray_options options;
	struct line world;
	float tmin, tmax;
	float near, far; /* no hit with a t outside these can count any more */
	struct rta_hit cursor, closest;
	struct rta_candidates candidates;
	uint64_t steps;
	bool over;

	/* The level that is being walked. */
	const struct rta_instance_leaf *instance;
	struct local_ray local;
};

static void fail(struct walk *walk, uint32_t fault, uint64_t address)
{
	walk->report->fault = fault;
	walk->report->fault_address = address;
	walk->over = true;
}

/* Counts a step and returns its block, or NULL after a fault. */
static const void *step_to(struct walk *walk, uint64_t block, unsigned int blocks)
{
	const struct rta_soft_job *job = walk->job;

	if (block + blocks > job->block_count)
		fail(walk, RTA_FAULT_TREE, block * RTA_BLOCK_SIZE);
	else if (++walk->steps > job->step_limit)
		fail(walk, RTA_FAULT_STEPS, block * RTA_BLOCK_SIZE);
	else if (walk->steps % STEPS_BETWEEN_POLLS == 0 && atomic_load(job->cancelled))
		fail(walk, RTA_SOFT_CANCELLED, 0);
	else
		return job->memory + block * RTA_BLOCK_SIZE;
	return NULL;
}

static void offer(struct walk *walk, struct rta_hit *hit)
{
	const struct rta_ray_options *options = &walk->options;
	uint32_t format = walk->job->hit_format;
	const struct rta_hit *last;

	hit->t += 0.0f;
	hit->instance = walk->instance->index;
	hit->instance_id = walk->instance->id;
	hit->hit_group = (options->contribution & 15) + (options->multiplier & 15) * hit->geometry +
			 walk->instance->contribution;

	if (!rta_lists_candidates(format)) {
		if (walk->closest.status != RTA_MISS && !key_before(hit, &walk->closest))
			return;
		walk->closest = *hit;
		walk->closest.status = RTA_HIT_TRIANGLE;
		walk->far = hit->t;
		walk->over = format == RTA_HITS_OCCLUSION;
		return;
	}
	if (hit->t > walk->far ||
	    (walk->cursor.status != RTA_MISS && !key_before(&walk->cursor, hit)))
		return;
	if (format == RTA_HITS_CANDIDATES && hit->status == RTA_HIT_TRIANGLE)
		walk->far = hit->t;
	last = rta_candidates_add(&walk->candidates, hit);
	if (last)
		walk->far = MIN(walk->far, last->t);
}

static bool is_opaque(const struct walk *walk, uint32_t leaf_flags)
{
	uint32_t ray = walk->options.flags, instance = walk->instance->flags;

	if (ray & (RTA_RAY_FORCE_OPAQUE | RTA_RAY_FORCE_NON_OPAQUE))
		return ray & RTA_RAY_FORCE_OPAQUE;
	if (instance & (RTA_INSTANCE_FORCE_OPAQUE | RTA_INSTANCE_FORCE_NON_OPAQUE))
		return instance & RTA_INSTANCE_FORCE_OPAQUE;
	return leaf_flags & RTA_LEAF_OPAQUE;
}

static bool culls_opacity(const struct walk *walk, bool opaque)
{
	return walk->options.flags & (opaque ? RTA_RAY_CULL_OPAQUE : RTA_RAY_CULL_NON_OPAQUE);
}

static bool culls_face(const struct walk *walk, bool front)
{
	return !(walk->instance->flags & RTA_INSTANCE_TRIANGLE_CULL_DISABLE) &&
	       walk->options.flags & (front ? RTA_RAY_CULL_FRONT_FACING_TRIANGLES :
					      RTA_RAY_CULL_BACK_FACING_TRIANGLES);
}

static void visit_triangles(struct walk *walk, const struct rta_triangle_leaf *leaf)
{
	bool flips = walk->instance->flags & RTA_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE;
	bool opaque = is_opaque(walk, leaf->flags);
	struct sheared vertex[4];

	walk->report->triangle_leaves++;
	if (culls_opacity(walk, opaque))
		return;
	for (unsigned int i = 0; i < 4; i++)
		vertex[i] = shear_vertex(&walk->local.line, leaf->vertices, i);
	for (unsigned int i = 0; i < 2; i++) {
		unsigned int order = leaf->corners[i];
		struct sheared corner[3] = { vertex[order & 3], vertex[order >> 2 & 3],
					     vertex[order >> 4 & 3] };
		struct crossing crossing;
		bool front;
		float t;

		if (!(leaf->flags & RTA_LEAF_FIRST_ENABLED << i) ||
		    !cross_triangle(&walk->local.line, corner, &crossing))
			continue;
		t = world_t(&walk->local, crossing.t);
		front = crossing.front != flips;
		if (!(walk->tmin < t && t < walk->tmax) || culls_face(walk, front))
			continue;
		offer(walk, &(struct rta_hit){
				    .t = t,
				    .primitive = leaf->primitive[i],
				    .geometry = leaf->geometry,
				    .kind = front ? RTA_KIND_FRONT_FACE : RTA_KIND_BACK_FACE,
				    .status = opaque ? RTA_HIT_TRIANGLE : RTA_CANDIDATE_TRIANGLE,
				    .u = crossing.u,
				    .v = crossing.v,
			    });
	}
}

static void visit_aabb(struct walk *walk, const struct rta_aabb_leaf *leaf)
{
	bool opaque = is_opaque(walk, leaf->flags);
	struct span span;
	float in, out;

	walk->report->aabbs++;
	if (!(leaf->flags & RTA_LEAF_FIRST_ENABLED) || culls_opacity(walk, opaque) ||
	    !span_box(&walk->local.line, leaf->low, leaf->high, &span))
		return;
	in = world_t(&walk->local, span.in);
	out = world_t(&walk->local, span.out);
	in = MAX(in, walk->tmin);
	if (in <= MIN(out, walk->tmax))
		offer(walk,
		      &(struct rta_hit){
			      .t = in,
			      .primitive = leaf->primitive,
			      .geometry = leaf->geometry,
			      .status = opaque ? RTA_CANDIDATE_OPAQUE_AABB : RTA_CANDIDATE_AABB,
		      });
}

/* The depths at which a hit can still count. This undoes world_t(), with its rounding. */
static struct span depth_range(const struct walk *walk, const struct local_ray *ray)
{
	float dz = fabsf(ray->line.direction[ray->line.kz]);
	struct span range = { -INFINITY, INFINITY };

	if (walk->near > ray->gate.in)
		range.in =
			(MIN(walk->near, FLT_MAX) * (1 - 0x1p-21f) - ray->start - 0x1p-123f) * dz;
	if (walk->far < ray->gate.out)
		range.out = (walk->far * (1 + 0x1p-21f) - ray->start + 0x1p-123f) * dz;
	range.in = MIN(range.in, FLT_MAX);
	return range;
}

/* Gives the depth at which @line enters each child, and returns the set that it meets. */
static unsigned int test_node(const struct rta_node *node, const struct line *line,
			      struct span range, float entry[RTA_NODE_WIDTH])
{
	float base[3], step[3], exit[RTA_NODE_WIDTH], reach = 0x1p-100f, pad;
	unsigned int met = 0;

	for_each_axis(a) {
		base[a] = node->origin[a] - line->origin[a];
		step[a] = rta_node_step(node, a);
		reach = MAX(reach, -base[a]);
		reach = MAX(reach, base[a] + 255 * step[a]);
	}
	pad = reach * 0x1p-18f;
	for (int i = 0; i < RTA_NODE_WIDTH; i++) {
		entry[i] = range.in;
		exit[i] = range.out;
	}
	for_each_axis(a) {
		bool descends = line->direction[a] < 0;
		float scale = descends ? -line->reciprocal[a] : line->reciprocal[a];
		float near_base = descends ? base[a] + pad : base[a] - pad;
		float far_base = descends ? base[a] - pad : base[a] + pad;

		for (int i = 0; i < RTA_NODE_WIDTH; i++) {
			float near = (node->planes[a][descends][i] * step[a] + near_base) * scale;
			float far = (node->planes[a][!descends][i] * step[a] + far_base) * scale;

			entry[i] = MAX(near, entry[i]);
			exit[i] = MIN(far, exit[i]);
		}
	}
	for (int i = 0; i < RTA_NODE_WIDTH; i++)
		met |= (entry[i] <= exit[i]) << i;
	return met & ((1u << rta_node_children(node)) - 1);
}

static void visit_instance(struct walk *walk, uint64_t block);

static void visit_leaf(struct walk *walk, uint64_t block)
{
	const void *leaf;

	if (!walk->instance) {
		visit_instance(walk, block);
		return;
	}
	leaf = step_to(walk, block, 1);
	if (leaf && walk->instance->flags & RTA_INSTANCE_LEAF_AABBS)
		visit_aabb(walk, leaf);
	else if (leaf)
		visit_triangles(walk, leaf);
}

static void visit_node(struct walk *walk, const struct local_ray *ray, uint64_t block,
		       unsigned int depth_left)
{
	const struct rta_node *node = step_to(walk, block, 1);
	unsigned int met, inner, leaf_blocks = walk->instance ? 1 : 2;
	float entry[RTA_NODE_WIDTH];

	if (!node)
		return;
	if (!depth_left) {
		fail(walk, RTA_FAULT_DEPTH, block * RTA_BLOCK_SIZE);
		return;
	}
	walk->report->nodes++;
	inner = rta_node_inner(node);
	block += node->link;
	met = test_node(node, &ray->line, depth_range(walk, ray), entry);
	while (met && !walk->over) {
		unsigned int next = __builtin_ctz(met);

		for (unsigned int rest = met & (met - 1); rest; rest &= rest - 1)
			if (entry[__builtin_ctz(rest)] < entry[next])
				next = __builtin_ctz(rest);
		if (entry[next] > depth_range(walk, ray).out)
			break;
		met &= ~(1u << next);
		if (next < inner)
			visit_node(walk, ray, block + next, depth_left - 1);
		else
			visit_leaf(walk, block + inner + (next - inner) * leaf_blocks);
	}
}

static bool wants_instance(const struct walk *walk, const struct rta_instance_leaf *leaf)
{
	if (!(leaf->mask & walk->options.mask))
		return false;
	if (!(leaf->flags & RTA_INSTANCE_LEAF_AABBS))
		return !(walk->options.flags & RTA_RAY_SKIP_TRIANGLES);
	return rta_lists_candidates(walk->job->hit_format) &&
	       !(walk->options.flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES);
}

static void visit_instance(struct walk *walk, uint64_t block)
{
	const struct rta_instance_leaf *leaf = step_to(walk, block, 2);

	if (!leaf)
		return;
	walk->report->instances++;
	if (!wants_instance(walk, leaf) || !enter_instance(&walk->world, leaf, &walk->local) ||
	    walk->local.gate.in > walk->far || walk->local.gate.out < walk->near)
		return;
	walk->instance = leaf;
	visit_node(walk, &walk->local, leaf->root / RTA_BLOCK_SIZE, RTA_MAX_BOTTOM_DEPTH);
	walk->instance = NULL;
}

/* Takes in ray @index. False if it is invalid. */
static bool load_ray(struct walk *walk, uint32_t index)
{
	const struct rta_soft_job *job = walk->job;
	struct rta_cursor_ray ray = { .options = job->options };

	if (job->ray_format == RTA_RAYS_CAMERA)
		camera_ray(job->rays, index, &ray.ray);
	else
		memcpy(&ray, (const char *)job->rays + rta_ray_bytes(job->ray_format, index),
		       rta_ray_bytes(job->ray_format, 1));
	memcpy(walk->world.origin, ray.ray.origin, sizeof(ray.ray.origin));
	memcpy(walk->world.direction, ray.ray.direction, sizeof(ray.ray.direction));
	memcpy(&walk->cursor, &ray.cursor, sizeof(ray.cursor));
	walk->options = ray.options;
	walk->near = walk->tmin = flush(ray.ray.tmin);
	walk->far = walk->tmax = flush(ray.ray.tmax);
	if (walk->cursor.status != RTA_MISS) {
		walk->cursor.t = flush(walk->cursor.t);
		if (!(walk->cursor.t >= 0))
			return false;
		walk->near = MAX(walk->near, walk->cursor.t);
	}
	return walk->tmin >= 0 && walk->tmin <= walk->tmax &&
	       rta_ray_flags_valid(ray.options.flags) && set_up_line(&walk->world);
}

static void store_result(struct walk *walk, uint32_t index)
{
	const struct rta_soft_job *job = walk->job;

	switch (job->hit_format) {
	case RTA_HITS_FULL:
		((struct rta_hit *)job->hits)[index] = walk->closest;
		break;
	case RTA_HITS_COMPACT:
		memcpy((struct rta_compact_hit *)job->hits + index, &walk->closest,
		       sizeof(struct rta_compact_hit));
		break;
	case RTA_HITS_OCCLUSION:
		((uint8_t *)job->hits)[index / 8] |= (walk->closest.status == RTA_HIT_TRIANGLE)
						     << index % 8;
		break;
	case RTA_HITS_COST:
		((struct rta_ray_cost *)job->hits)[index] =
			(struct rta_ray_cost){ .steps = MIN(walk->steps, UINT32_MAX) };
		break;
	default:
		rta_candidates_finish(&walk->candidates, job->hit_format == RTA_HITS_CANDIDATES);
		if (walk->closest.status == RTA_INVALID_RAY)
			walk->candidates.hits[0] = walk->closest;
	}
}

void rta_soft_walk(const struct rta_soft_job *job, uint32_t first, uint32_t count,
		   struct rta_soft_report *report)
{
	for (uint32_t index = first; index < first + count && !report->fault; index++) {
		struct walk walk = { .job = job, .report = report };

		walk.candidates.room = job->candidates;
		walk.candidates.hits =
			(struct rta_hit *)job->hits + (size_t)index * job->candidates;
		if (!load_ray(&walk, index))
			walk.closest.status = RTA_INVALID_RAY;
		else if (job->root && job->root_is_instance)
			visit_instance(&walk, job->root);
		else if (job->root)
			visit_node(&walk,
				   &(struct local_ray){ walk.world, { -INFINITY, INFINITY }, 0 },
				   job->root, RTA_MAX_TOP_DEPTH);
		store_result(&walk, index);
	}
}
