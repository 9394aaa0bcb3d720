// SPDX-License-Identifier: MIT
/* What a shader can start: a ray that it waits for, one that it does not, or another shader. */
#include "base/error.h"
#include "pipeline/batch.h"
#include "pipeline/coroutines.h"

static bool may_trace(const struct rta_shader *shader)
{
	return shader->type == RTA_SHADER_RAY_GENERATION ||
	       shader->type == RTA_SHADER_CLOSEST_HIT || shader->type == RTA_SHADER_MISS;
}

static int check_trace(const struct rta_shader *shader, struct rta_error *error)
{
	int ret;

	if (!may_trace(shader))
		return rta_fail(
			error, -EINVAL,
			"only ray-generation, closest-hit and miss shaders may trace a ray");
	if (!shader->ray->task.coroutine)
		return rta_fail(error, -EINVAL,
				"a shader of rta_dispatch() cannot wait for a ray; "
				"use rta_queue_ray(), or rta_dispatch_rays()");
	if (!rta_coroutine_is_running(shader->ray->task.coroutine))
		return rta_fail(error, -EINVAL, "another shader traced a ray in its name");
	ret = rta_shader_check_depth(shader, error);
	return ret ? ret : rta_coroutine_check_stack(shader->ray->task.coroutine, error);
}

/* A coroutine does not go on after a failure, since it would read results that are not there. */
static void stop_if_possible(const struct rta_shader *shader)
{
	struct rta_coroutine *coroutine = shader->ray->task.coroutine;

	if (rta_coroutine_is_running(coroutine))
		rta_coroutine_exit(coroutine);
}

struct rta_hit rta_shader_trace(struct rta_shader *shader, rta_address scene,
				const struct rta_ray_options *options, const struct rta_ray *ray,
				void *payload)
{
	const struct rta_ray_task *parent = &shader->ray->task;
	struct rta_active_ray traced;

	if (unlikely(rta_shader_check(shader, check_trace(shader, shader->pipeline->error)))) {
		stop_if_possible(shader);
		return (struct rta_hit){ 0 };
	}
	traced.search.ray = (struct rta_long_ray){ *ray, rta_options_or_default(options) };
	traced.scene = scene;
	traced.task = (struct rta_ray_task){ .payload = payload,
					     .copy = parent->copy,
					     .coroutine = parent->coroutine,
					     .index = parent->index,
					     .depth = parent->depth + 1 };
	rta_coroutine_search(parent->coroutine, &traced);
	rta_shade_outcome(shader->pipeline, &traced);
	if (unlikely(shader->pipeline->failure))
		rta_coroutine_exit(parent->coroutine);
	return traced.search.committed;
}

static int check_call(const struct rta_shader *shader, uint32_t index, struct rta_error *error)
{
	const struct rta_shader_table *table = &shader->pipeline->desc.callables;

	if (!may_trace(shader) && shader->type != RTA_SHADER_CALLABLE)
		return rta_fail(error, -EINVAL,
				"intersection and any-hit shaders may not call a shader");
	if (!rta_table_record(table, index))
		return rta_fail(error, -ERANGE, "needs callables[%u], but there are %u records",
				index, table->count);
	return rta_coroutine_check_stack(shader->ray->task.coroutine, error);
}

void rta_call_shader(struct rta_shader *shader, uint32_t index, void *parameter)
{
	struct rta_pipeline *pipeline = shader->pipeline;

	if (!rta_shader_check(shader, check_call(shader, index, pipeline->error))) {
		const struct rta_callable_record *record =
			rta_table_record(&pipeline->desc.callables, index);
		struct rta_shader called;

		rta_shader_prepare(&called, pipeline, shader->ray, RTA_SHADER_CALLABLE, NULL,
				   shader->hit, &shader->attributes);
		called.data = record->data;
		called.payload = parameter;
		if (record->callable)
			record->callable(&called);
	}
	if (pipeline->failure)
		stop_if_possible(shader);
}

static int queue_ray(const struct rta_shader *shader, const struct rta_follow_up *follow_up,
		     struct rta_error *error)
{
	const struct rta_ray_task *parent = &shader->ray->task;
	int ret = rta_check_reserved("follow_up.reserved", follow_up->reserved,
				     sizeof(follow_up->reserved), error);

	if (ret)
		return ret;
	if (shader->type != RTA_SHADER_CLOSEST_HIT && shader->type != RTA_SHADER_MISS)
		return rta_fail(error, -EINVAL,
				"only closest-hit and miss shaders may queue a ray");
	ret = rta_shader_check_depth(shader, error);
	if (ret)
		return ret;
	if (follow_up->payload_size && !follow_up->payload)
		return rta_fail(error, -EINVAL, "follow_up.payload is NULL, but has a size");
	return rta_backlog_add(
		parent->coroutine ? &parent->coroutine->backlog : &shader->pipeline->backlog,
		follow_up->scene ? follow_up->scene : shader->ray->scene, follow_up, parent, error);
}

void rta_queue_ray(struct rta_shader *shader, const struct rta_follow_up *follow_up)
{
	rta_shader_check(shader, queue_ray(shader, follow_up, shader->pipeline->error));
}
