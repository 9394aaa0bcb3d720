/* SPDX-License-Identifier: MIT */
/* DXR's TraceRay control flow for one ray: which shader runs when, and what it may do. */
#include "pipeline/shaders.h"

#include <string.h>

#include "base/error.h"
#include "pipeline/batch.h"

#define MISS_INDEX_MASK 0xffff

enum stage {
	STAGE_INTERSECTION,
	STAGE_ANY_HIT,
	STAGE_CLOSEST_HIT,
	STAGE_MISS,
};

struct rta_shader {
	struct rta_pipeline *pipeline;
	struct rta_flight *flight;
	enum stage stage;
	const struct rta_hit_group *group; /* NULL for a miss shader */
	void *data;
	const struct rta_hit *hit;
	struct rta_attributes attributes;
	struct rta_object_space space;
};

/* Tables */

static int check_table(const char *name, const struct rta_shader_table *table, size_t record_size,
		       struct rta_error *error)
{
	if (table->count && !table->records)
		return rta_fail(error, -EINVAL, "%s.records is NULL", name);
	if (!table->stride && table->count > 1)
		return rta_fail(error, -EINVAL, "%s.stride is 0, but there are %u records", name,
				table->count);
	if (table->stride && (table->stride < record_size || table->stride % sizeof(void *)))
		return rta_fail(error, -EINVAL,
				"%s.stride is %u, not a multiple of %zu from %zu on", name,
				table->stride, sizeof(void *), record_size);
	return 0;
}

static const void *record_at(const struct rta_shader_table *table, uint32_t index)
{
	return (const char *)table->records + (size_t)index * table->stride;
}

int rta_pipeline_init(struct rta_pipeline *pipeline, struct rta_device *device,
		      const struct rta_dispatch_desc *desc, struct rta_error *error)
{
	int ret = rta_batch_check(&desc->batch, error);

	if (!ret)
		ret = check_table("hit_groups", &desc->hit_groups, sizeof(struct rta_hit_group),
				  error);
	if (!ret)
		ret = check_table("misses", &desc->misses, sizeof(struct rta_miss_record), error);
	if (!ret)
		ret = rta_check_reserved("reserved", desc->reserved, sizeof(desc->reserved), error);
	if (ret)
		return ret;
	if (desc->recursion_limit > RTA_MAX_RECURSION)
		return rta_fail(error, -EINVAL, "recursion_limit is %u, above %d",
				desc->recursion_limit, RTA_MAX_RECURSION);

	pipeline->device = device;
	pipeline->desc = *desc;
	pipeline->error = error;
	if (!desc->recursion_limit)
		pipeline->desc.recursion_limit = RTA_MAX_RECURSION;
	for (uint32_t i = 0; i < desc->hit_groups.count; i++) {
		const struct rta_hit_group *group = record_at(&desc->hit_groups, i);

		pipeline->has_intersection |= group->intersection != NULL;
		pipeline->has_any_hit |= group->any_hit != NULL;
	}
	return 0;
}

bool rta_pipeline_decides(const struct rta_pipeline *pipeline, uint32_t flags)
{
	const uint32_t no_any_hit =
		RTA_RAY_FORCE_OPAQUE | RTA_RAY_CULL_NON_OPAQUE | RTA_RAY_SKIP_TRIANGLES;

	return (pipeline->has_intersection && !(flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES)) ||
	       (pipeline->has_any_hit && !(flags & no_any_hit));
}

/* NULL if the table is empty. Also if @index is beyond it, which ends the ray at @hit. */
static const void *find_record(struct rta_pipeline *pipeline, struct rta_flight *flight,
			       const struct rta_shader_table *table, uint32_t index,
			       const struct rta_hit *hit)
{
	if (!table->count)
		return NULL;
	if (index < table->count || !table->stride)
		return record_at(table, index);

	flight->search.committed = *hit;
	flight->search.committed.status = RTA_BAD_TABLE_INDEX;
	flight->search.ended = true;
	if (!flight->launch.outcome && !pipeline->unheard.code)
		rta_error_set(&pipeline->unheard, -ERANGE,
			      "ray %u, depth %u: needs %s[%u], but there are %u records",
			      flight->launch.index, flight->launch.depth,
			      table == &pipeline->desc.misses ? "misses" : "hit_groups", index,
			      table->count);
	return NULL;
}

static const struct rta_hit_group *find_group(struct rta_pipeline *pipeline,
					      struct rta_flight *flight, const struct rta_hit *hit)
{
	return find_record(pipeline, flight, &pipeline->desc.hit_groups, hit->hit_group, hit);
}

/* Calling shaders */

/* @attributes count only for a procedural hit. Leaves the object space until it is asked for. */
static void prepare(struct rta_shader *shader, struct rta_pipeline *pipeline,
		    struct rta_flight *flight, enum stage stage, const struct rta_hit_group *group,
		    const struct rta_hit *hit, const struct rta_attributes *attributes)
{
	shader->pipeline = pipeline;
	shader->flight = flight;
	shader->stage = stage;
	shader->group = group;
	shader->data = group ? group->data : NULL;
	shader->hit = hit;
	if (attributes && hit->status == RTA_HIT_PROCEDURAL) {
		shader->attributes = *attributes;
	} else {
		const float barycentrics[2] = { hit->u, hit->v };

		shader->attributes = (struct rta_attributes){ 0 };
		memcpy(shader->attributes.bytes, barycentrics, sizeof(barycentrics));
	}
}

/* Ends the dispatch if @ret is a failure, whose message is in the pipeline's error. */
static void check(const struct rta_shader *shader, int ret)
{
	static const char *const names[] = { "intersection", "any-hit", "closest-hit", "miss" };
	const struct rta_launch *launch = &shader->flight->launch;

	if (!ret)
		return;
	shader->pipeline->failure = ret;
	rta_error_prefix(shader->pipeline->error, "%s shader of ray %u, depth %u",
			 names[shader->stage], launch->index, launch->depth);
}

/* Commits @hit unless the any-hit shader of @group, which is NULL for an opaque one, ignores it. */
static bool offer(struct rta_pipeline *pipeline, struct rta_flight *flight,
		  const struct rta_hit_group *group, const struct rta_hit *hit,
		  const struct rta_attributes *attributes)
{
	struct rta_search *search = &flight->search;
	unsigned int verdict = RTA_ACCEPT_HIT;

	if (group && group->any_hit) {
		const float tmax = search->ray.ray.tmax;
		struct rta_shader shader;

		prepare(&shader, pipeline, flight, STAGE_ANY_HIT, group, hit, attributes);
		search->ray.ray.tmax = hit->t;
		verdict = group->any_hit(&shader);
		search->ray.ray.tmax = tmax;
		if (verdict > RTA_ACCEPT_HIT_AND_END_SEARCH && !pipeline->failure)
			check(&shader,
			      rta_fail(pipeline->error, -EINVAL, "%u is not a verdict", verdict));
	}
	if (verdict == RTA_IGNORE_HIT || pipeline->failure)
		return false;
	rta_search_commit(search, hit);
	if (attributes)
		flight->attributes = *attributes;
	if (verdict == RTA_ACCEPT_HIT_AND_END_SEARCH)
		search->ended = true;
	return true;
}

static void shade_triangle(struct rta_pipeline *pipeline, struct rta_flight *flight,
			   const struct rta_hit *candidate)
{
	const struct rta_hit hit = rta_triangle_hit(candidate);
	const struct rta_hit_group *group =
		pipeline->has_any_hit ? find_group(pipeline, flight, &hit) : NULL;

	if (!flight->search.ended)
		offer(pipeline, flight, group, &hit, NULL);
}

static void shade_aabb(struct rta_pipeline *pipeline, struct rta_flight *flight,
		       const struct rta_hit *candidate)
{
	const struct rta_hit_group *group = find_group(pipeline, flight, candidate);
	struct rta_shader shader;

	if (!group || !group->intersection)
		return;
	prepare(&shader, pipeline, flight, STAGE_INTERSECTION, group, candidate, NULL);
	group->intersection(&shader);
}

void rta_shade_candidates(struct rta_pipeline *pipeline, struct rta_flight *flight)
{
	const struct rta_hit *candidate;

	while (!pipeline->failure && (candidate = rta_search_take(&flight->search))) {
		if (rta_is_aabb(candidate))
			shade_aabb(pipeline, flight, candidate);
		else
			shade_triangle(pipeline, flight, candidate);
	}
}

static void shade_closest_hit(struct rta_pipeline *pipeline, struct rta_flight *flight)
{
	const struct rta_hit *hit = &flight->search.committed;
	const struct rta_hit_group *group;
	struct rta_shader shader;

	if (flight->search.ray.options.flags & RTA_RAY_SKIP_CLOSEST_HIT_SHADER)
		return;
	group = find_group(pipeline, flight, hit);
	if (!group || !group->closest_hit)
		return;
	prepare(&shader, pipeline, flight, STAGE_CLOSEST_HIT, group, hit, &flight->attributes);
	group->closest_hit(&shader);
}

static void shade_miss(struct rta_pipeline *pipeline, struct rta_flight *flight)
{
	const struct rta_hit *hit = &flight->search.committed;
	const uint32_t index = flight->search.ray.options.miss_index & MISS_INDEX_MASK;
	const struct rta_miss_record *record =
		find_record(pipeline, flight, &pipeline->desc.misses, index, hit);
	struct rta_shader shader;

	if (!record || !record->miss)
		return;
	prepare(&shader, pipeline, flight, STAGE_MISS, NULL, hit, NULL);
	shader.data = record->data;
	record->miss(&shader);
}

void rta_shade_outcome(struct rta_pipeline *pipeline, struct rta_flight *flight)
{
	const struct rta_hit *hit = &flight->search.committed;

	if (rta_is_hit(hit))
		shade_closest_hit(pipeline, flight);
	else if (hit->status != RTA_BAD_TABLE_INDEX)
		shade_miss(pipeline, flight);
	if (flight->launch.outcome)
		*flight->launch.outcome = *hit;
}

/* What shaders call */

void *rta_shader_payload(const struct rta_shader *shader)
{
	return shader->flight->launch.payload;
}

void *rta_shader_data(const struct rta_shader *shader)
{
	return shader->data;
}

void *rta_shader_context(const struct rta_shader *shader)
{
	return shader->pipeline->desc.context;
}

uint32_t rta_shader_ray_index(const struct rta_shader *shader)
{
	return shader->flight->launch.index;
}

uint32_t rta_shader_depth(const struct rta_shader *shader)
{
	return shader->flight->launch.depth;
}

const struct rta_long_ray *rta_shader_ray(const struct rta_shader *shader)
{
	return &shader->flight->search.ray;
}

const struct rta_hit *rta_shader_hit(const struct rta_shader *shader)
{
	return shader->hit;
}

const void *rta_shader_attributes(const struct rta_shader *shader)
{
	return shader->attributes.bytes;
}

static int find_space(struct rta_shader *shader, struct rta_error *error)
{
	struct rta_pipeline *pipeline = shader->pipeline;

	if (shader->stage == STAGE_MISS)
		return rta_fail(error, -EINVAL, "a miss has no object space");
	return rta_get_object_space(&pipeline->spaces, pipeline->device, pipeline->scene,
				    shader->hit->instance, &shader->flight->search.ray.ray,
				    &shader->space, error);
}

const struct rta_object_space *rta_shader_object_space(struct rta_shader *shader)
{
	static const struct rta_object_space nowhere;

	if (!shader->pipeline->failure)
		check(shader, find_space(shader, shader->pipeline->error));
	return shader->pipeline->failure ? &nowhere : &shader->space;
}

static int check_report(const struct rta_shader *shader, uint32_t kind, const void *attributes,
			size_t size, struct rta_error *error)
{
	if (shader->stage != STAGE_INTERSECTION)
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
	struct rta_search *search = &shader->flight->search;
	const bool opaque = shader->hit->status == RTA_CANDIDATE_OPAQUE_AABB;
	struct rta_attributes reported = { 0 };
	struct rta_hit hit;

	if (!pipeline->failure)
		check(shader, check_report(shader, kind, attributes, size, pipeline->error));
	if (pipeline->failure || search->ended || !rta_procedural_hit(search, shader->hit, t, &hit))
		return false;
	hit.kind = kind;
	if (attributes)
		memcpy(reported.bytes, attributes, size);
	return offer(pipeline, shader->flight, opaque ? NULL : shader->group, &hit, &reported);
}

static int queue_ray(const struct rta_shader *shader, const struct rta_follow_up *follow_up,
		     struct rta_error *error)
{
	struct rta_pipeline *pipeline = shader->pipeline;
	const struct rta_launch *parent = &shader->flight->launch;
	int ret = rta_check_reserved("follow_up.reserved", follow_up->reserved,
				     sizeof(follow_up->reserved), error);

	if (ret)
		return ret;
	if (shader->stage != STAGE_CLOSEST_HIT && shader->stage != STAGE_MISS)
		return rta_fail(error, -EINVAL,
				"only closest-hit and miss shaders may queue a ray");
	if (parent->depth >= pipeline->desc.recursion_limit)
		return rta_fail(error, -ELOOP, "another ray would pass the recursion limit of %u",
				pipeline->desc.recursion_limit);
	if (follow_up->payload_size && !follow_up->payload)
		return rta_fail(error, -EINVAL, "follow_up.payload is NULL, but has a size");
	return rta_backlog_add(&pipeline->backlog,
			       follow_up->scene ? follow_up->scene : pipeline->scene, follow_up,
			       parent, error);
}

void rta_queue_ray(struct rta_shader *shader, const struct rta_follow_up *follow_up)
{
	if (!shader->pipeline->failure)
		check(shader, queue_ray(shader, follow_up, shader->pipeline->error));
}
