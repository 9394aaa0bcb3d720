/* SPDX-License-Identifier: MIT */
/* One ray's search: what it asks for, the hits that leaves add to it, and the records that result.
 */
#ifndef RTA_SOFT_SEARCH_H
#define RTA_SOFT_SEARCH_H

#include <rtaccel/dxr.h>

#include "base/camera.h"
#include "soft/candidates.h"
#include "soft/canonical.h"
#include "soft/job.h"

struct search {
	const struct rta_soft_job *job;
	struct rta_ray_options options;
	struct line world;
	float tmin, tmax;
	float near, far; /* no hit with a t outside these can count any more */
	struct rta_hit cursor, closest;
	struct rta_candidates candidates;
	bool over;

	const struct rta_instance_leaf *instance;
	struct local_ray local;
};

static always_inline void add_hit(struct search *search, struct rta_hit *hit)
{
	const struct rta_ray_options *options = &search->options;
	uint32_t format = search->job->hit_format;
	const struct rta_hit *last;

	hit->instance = search->instance->index;
	hit->instance_id = search->instance->id;
	hit->hit_group = (options->contribution & 15) + (options->multiplier & 15) * hit->geometry +
			 search->instance->contribution;

	if (!rta_lists_candidates(format)) {
		if (search->closest.status != RTA_MISS && !key_before(hit, &search->closest))
			return;
		search->closest = *hit;
		search->closest.status = RTA_HIT_TRIANGLE;
		search->far = hit->t;
		search->over = format == RTA_HITS_OCCLUSION;
		return;
	}
	if (hit->t > search->far ||
	    (search->cursor.status != RTA_MISS && !key_before(&search->cursor, hit)))
		return;
	if (format == RTA_HITS_CANDIDATES && hit->status == RTA_HIT_TRIANGLE)
		search->far = hit->t;
	last = rta_candidates_add(&search->candidates, hit);
	if (last)
		search->far = MIN(search->far, last->t);
}

static inline bool is_opaque(const struct search *search, uint32_t leaf_flags)
{
	uint32_t ray = search->options.flags, instance = search->instance->flags;

	if (ray & (RTA_RAY_FORCE_OPAQUE | RTA_RAY_FORCE_NON_OPAQUE))
		return ray & RTA_RAY_FORCE_OPAQUE;
	if (instance & (RTA_INSTANCE_FORCE_OPAQUE | RTA_INSTANCE_FORCE_NON_OPAQUE))
		return instance & RTA_INSTANCE_FORCE_OPAQUE;
	return leaf_flags & RTA_LEAF_OPAQUE;
}

static inline bool culls_opacity(const struct search *search, bool opaque)
{
	return search->options.flags & (opaque ? RTA_RAY_CULL_OPAQUE : RTA_RAY_CULL_NON_OPAQUE);
}

static inline bool culls_face(const struct search *search, bool front)
{
	return !(search->instance->flags & RTA_INSTANCE_TRIANGLE_CULL_DISABLE) &&
	       search->options.flags & (front ? RTA_RAY_CULL_FRONT_FACING_TRIANGLES :
						RTA_RAY_CULL_BACK_FACING_TRIANGLES);
}

static inline void search_triangle(struct search *search, const struct rta_triangle_leaf *leaf,
				   const struct sheared_leaf *sheared, unsigned int which)
{
	bool flips = search->instance->flags & RTA_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE;
	bool opaque = is_opaque(search, leaf->flags), front;
	struct intersection intersection;
	struct sheared corner[3];
	float t;

	unrolled_for(int i = 0; i < 3; i++)
		corner[i] = sheared_vertex(sheared, leaf->corners[which] >> 2 * i & 3);
	if (!intersect_triangle(&search->local.line, corner, &intersection))
		return;
	t = world_t(&search->local, intersection.t);
	front = intersection.front != flips;
	if (!(search->tmin < t && t < search->tmax) || culls_opacity(search, opaque) ||
	    culls_face(search, front))
		return;
	add_hit(search, &(struct rta_hit){
				.t = t,
				.primitive = leaf->primitive[which],
				.geometry = leaf->geometry,
				.kind = front ? RTA_KIND_FRONT_FACE : RTA_KIND_BACK_FACE,
				.status = opaque ? RTA_HIT_TRIANGLE : RTA_CANDIDATE_TRIANGLE,
				.u = intersection.u,
				.v = intersection.v,
			});
}

static always_inline void search_triangles(struct search *search,
					   const struct rta_triangle_leaf *leaf)
{
	struct sheared_leaf sheared = shear_leaf(&search->local.line, leaf);

	for_each_bit(which, filter_leaf(&sheared) & leaf->flags)
		search_triangle(search, leaf, &sheared, which);
}

static inline void search_aabb(struct search *search, const struct rta_aabb_leaf *leaf)
{
	bool opaque = is_opaque(search, leaf->flags);
	struct span span;
	float in, out;

	if (!(leaf->flags & RTA_LEAF_FIRST_ENABLED) || culls_opacity(search, opaque) ||
	    !span_box(&search->local.line, leaf->low, leaf->high, &span))
		return;
	in = world_t(&search->local, span.in);
	out = world_t(&search->local, span.out);
	in = MAX(in, search->tmin);
	if (in <= MIN(out, search->tmax))
		add_hit(search,
			&(struct rta_hit){
				.t = in,
				.primitive = leaf->primitive,
				.geometry = leaf->geometry,
				.status = opaque ? RTA_CANDIDATE_OPAQUE_AABB : RTA_CANDIDATE_AABB,
			});
}

static inline bool wants_instance(const struct search *search, const struct rta_instance_leaf *leaf)
{
	if (!(leaf->mask & search->options.mask))
		return false;
	if (!(leaf->flags & RTA_INSTANCE_LEAF_AABBS))
		return !(search->options.flags & RTA_RAY_SKIP_TRIANGLES);
	return rta_lists_candidates(search->job->hit_format) &&
	       !(search->options.flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES);
}

/* Loads ray @index. False if it is invalid. */
static always_inline bool begin_search(struct search *search, const struct rta_soft_job *job,
				       uint32_t index)
{
	bool has_options = job->ray_format == RTA_RAYS_LONG || job->ray_format == RTA_RAYS_CURSOR;
	const char *record = (const char *)job->rays;
	const struct rta_ray *ray;
	struct rta_ray made;

	if (job->ray_format == RTA_RAYS_CAMERA) {
		made = rta_camera_ray(job->rays, index);
		ray = &made;
	} else {
		record += rta_ray_bytes(job->ray_format, index);
		ray = (const struct rta_ray *)record;
	}
	search->job = job;
	search->options =
		has_options ? ((const struct rta_long_ray *)record)->options : job->options;
	search->near = search->tmin = rta_flush(ray->tmin);
	search->far = search->tmax = rta_flush(ray->tmax);
	search->cursor = search->closest = (struct rta_hit){ 0 };
	search->candidates = (struct rta_candidates){
		.hits = (struct rta_hit *)job->hits + (size_t)index * job->candidates,
		.room = job->candidates,
	};
	search->over = false;

	if (job->ray_format == RTA_RAYS_CURSOR)
		memcpy(&search->cursor, record + offsetof(struct rta_cursor_ray, cursor),
		       sizeof(struct rta_compact_hit));
	if (search->cursor.status != RTA_MISS) {
		search->cursor.t = rta_flush(search->cursor.t);
		if (!(search->cursor.t >= 0))
			return false;
		search->near = MAX(search->near, search->cursor.t);
	}
	return search->tmin >= 0 && search->tmin <= search->tmax &&
	       rta_ray_flags_valid(search->options.flags) &&
	       set_up_line(&search->world, load_axes(ray->origin), load_axes(ray->direction));
}

/* Makes the search fill the room that is left in its list, with the hits after those in it. */
static inline void resume_search(struct search *search)
{
	struct rta_candidates *list = &search->candidates;

	search->cursor = list->hits[list->count - 1];
	search->near = search->cursor.t;
	search->far = search->tmax;
	*list = (struct rta_candidates){ .hits = list->hits + list->count,
					 .room = list->room - list->count };
}

/* Writes the records of ray @index. False if the search needs another traversal first. */
static inline bool end_search(struct search *search, uint32_t index, uint64_t steps)
{
	const struct rta_soft_job *job = search->job;

	if (job->hit_format == RTA_HITS_COST) {
		((struct rta_ray_cost *)job->hits)[index] =
			(struct rta_ray_cost){ .steps = MIN(steps, UINT32_MAX) };
	} else if (!rta_lists_candidates(job->hit_format)) {
		store_closest(job, index, &search->closest);
	} else if (!rta_candidates_finish(&search->candidates,
					  job->hit_format == RTA_HITS_CANDIDATES)) {
		resume_search(search);
		return false;
	} else if (search->closest.status == RTA_INVALID_RAY) {
		search->candidates.hits[0] = search->closest;
	}
	return true;
}

#endif
