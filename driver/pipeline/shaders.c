// SPDX-License-Identifier: MIT
#include "pipeline/shaders.h"

#include "base/error.h"
#include "base/util.h"

#define MISS_INDEX_MASK 0xffff

void rta_shader_fail(const struct rta_shader *shader, int ret)
{
	static const char *const names[] = {
		[RTA_SHADER_RAY_GENERATION] = "ray-generation",
		[RTA_SHADER_INTERSECTION] = "intersection",
		[RTA_SHADER_ANY_HIT] = "any-hit",
		[RTA_SHADER_CLOSEST_HIT] = "closest-hit",
		[RTA_SHADER_MISS] = "miss",
		[RTA_SHADER_CALLABLE] = "callable",
	};
	const struct rta_ray_task *task = &shader->ray->task;

	shader->pipeline->failure = ret;
	rta_error_prefix(shader->pipeline->error, "%s shader of ray %u, depth %u",
			 names[shader->type], task->index, task->depth);
}

__attribute__((cold)) static void end_at_bad_index(struct rta_pipeline *pipeline,
						   struct rta_active_ray *ray,
						   const struct rta_shader_table *table,
						   uint32_t index, const struct rta_hit *hit)
{
	ray->search.committed = *hit;
	ray->search.committed.status = RTA_BAD_TABLE_INDEX;
	ray->search.ended = true;
	if (ray->task.outcome || pipeline->unreported.code)
		return;
	pipeline->unreported_index = ray->task.index;
	rta_error_set(&pipeline->unreported, -ERANGE,
		      "ray %u, depth %u: needs %s[%u], but there are %u records", ray->task.index,
		      ray->task.depth, table == &pipeline->desc.misses ? "misses" : "hit_groups",
		      index, table->count);
}

/* NULL if the table is empty. Also if @index is beyond it, which ends the ray at @hit. */
static inline const void *find_record(struct rta_pipeline *pipeline, struct rta_active_ray *ray,
				      const struct rta_shader_table *table, uint32_t index,
				      const struct rta_hit *hit)
{
	const void *record = rta_table_record(table, index);

	if (unlikely(!record && table->count))
		end_at_bad_index(pipeline, ray, table, index, hit);
	return record;
}

static inline const struct rta_hit_group *
find_group(struct rta_pipeline *pipeline, struct rta_active_ray *ray, const struct rta_hit *hit)
{
	return find_record(pipeline, ray, &pipeline->desc.hit_groups, hit->hit_group, hit);
}

/* Commits @hit unless the any-hit shader of @group, which is NULL for an opaque one, ignores it. */
static inline bool offer(struct rta_pipeline *pipeline, struct rta_active_ray *ray,
			 const struct rta_hit_group *group, const struct rta_hit *hit,
			 const struct rta_attributes *attributes)
{
	struct rta_search *search = &ray->search;
	unsigned int verdict = RTA_ACCEPT_HIT;

	if (group && group->any_hit) {
		const float tmax = search->ray.ray.tmax;
		struct rta_shader shader;

		rta_shader_prepare(&shader, pipeline, ray, RTA_SHADER_ANY_HIT, group, hit,
				   attributes);
		search->ray.ray.tmax = hit->t;
		verdict = group->any_hit(&shader);
		search->ray.ray.tmax = tmax;
		if (verdict > RTA_ACCEPT_HIT_AND_END_SEARCH)
			rta_shader_check(&shader, rta_fail(pipeline->error, -EINVAL,
							   "%u is not a verdict", verdict));
	}
	if (verdict == RTA_IGNORE_HIT || pipeline->failure)
		return false;
	rta_search_commit(search, hit);
	if (attributes)
		ray->attributes = *attributes;
	if (verdict == RTA_ACCEPT_HIT_AND_END_SEARCH)
		search->ended = true;
	return true;
}

static void shade_triangle(struct rta_pipeline *pipeline, struct rta_active_ray *ray,
			   const struct rta_hit *candidate)
{
	const struct rta_hit hit = rta_triangle_hit(candidate);
	const struct rta_hit_group *group =
		pipeline->has_any_hit ? find_group(pipeline, ray, &hit) : NULL;

	if (!ray->search.ended)
		offer(pipeline, ray, group, &hit, NULL);
}

static void shade_aabb(struct rta_pipeline *pipeline, struct rta_active_ray *ray,
		       const struct rta_hit *candidate)
{
	const struct rta_hit_group *group =
		pipeline->has_intersection ? find_group(pipeline, ray, candidate) : NULL;
	struct rta_shader shader;

	if (!group || !group->intersection)
		return;
	rta_shader_prepare(&shader, pipeline, ray, RTA_SHADER_INTERSECTION, group, candidate, NULL);
	group->intersection(&shader);
}

void rta_shade_candidate(struct rta_pipeline *pipeline, struct rta_active_ray *ray,
			 const struct rta_hit *candidate)
{
	if (rta_is_aabb(candidate))
		shade_aabb(pipeline, ray, candidate);
	else
		shade_triangle(pipeline, ray, candidate);
}

static int check_report(const struct rta_shader *shader, uint32_t kind, const void *attributes,
			size_t size, struct rta_error *error)
{
	if (shader->type != RTA_SHADER_INTERSECTION)
		return rta_fail(error, -EINVAL, "only an intersection shader may report a hit");
	if (kind > RTA_KIND_MAX_PROCEDURAL)
		return rta_fail(error, -EINVAL, "hit kind %u is above %d", kind,
				RTA_KIND_MAX_PROCEDURAL);
	if (size > RTA_MAX_ATTRIBUTE_BYTES)
		return rta_fail(error, -EINVAL, "%zu bytes of attributes are more than %d", size,
				RTA_MAX_ATTRIBUTE_BYTES);
	return size && !attributes ? rta_fail(error, -EINVAL, "attributes is NULL") : 0;
}

bool rta_report_hit(struct rta_shader *shader, float t, uint32_t kind, const void *attributes,
		    size_t size)
{
	struct rta_pipeline *pipeline = shader->pipeline;
	struct rta_search *search = &shader->ray->search;
	const bool opaque = shader->hit->status == RTA_CANDIDATE_OPAQUE_AABB;
	struct rta_attributes reported = { 0 };
	struct rta_hit hit;

	if (rta_shader_check(shader,
			     check_report(shader, kind, attributes, size, pipeline->error)) ||
	    search->ended || !rta_procedural_hit(search, shader->hit, t, &hit))
		return false;
	hit.kind = kind;
	if (attributes)
		memcpy(reported.bytes, attributes, size);
	return offer(pipeline, shader->ray, opaque ? NULL : shader->group, &hit, &reported);
}

/* The closest-hit or miss shader of a ray, readied in @shader; NULL if there is none. */
static inline rta_shader_function *find_last_shader(struct rta_pipeline *pipeline,
						    struct rta_active_ray *ray,
						    struct rta_shader *shader)
{
	const struct rta_ray_options *options = &ray->search.ray.options;
	const struct rta_hit *hit = &ray->search.committed;
	const struct rta_miss_record *miss;
	const struct rta_hit_group *group;

	if (rta_is_hit(hit)) {
		if (options->flags & RTA_RAY_SKIP_CLOSEST_HIT_SHADER)
			return NULL;
		group = find_group(pipeline, ray, hit);
		if (!group || !group->closest_hit)
			return NULL;
		rta_shader_prepare(shader, pipeline, ray, RTA_SHADER_CLOSEST_HIT, group, hit,
				   &ray->attributes);
		return group->closest_hit;
	}
	if (hit->status == RTA_BAD_TABLE_INDEX)
		return NULL;
	miss = find_record(pipeline, ray, &pipeline->desc.misses,
			   options->miss_index & MISS_INDEX_MASK, hit);
	if (!miss || !miss->miss)
		return NULL;
	rta_shader_prepare(shader, pipeline, ray, RTA_SHADER_MISS, NULL, hit, NULL);
	shader->data = miss->data;
	return miss->miss;
}

void rta_shade_outcome(struct rta_pipeline *pipeline, struct rta_active_ray *ray)
{
	struct rta_shader shader;
	rta_shader_function *function = find_last_shader(pipeline, ray, &shader);

	if (function)
		function(&shader);
	if (ray->task.outcome)
		*ray->task.outcome = ray->search.committed;
}
