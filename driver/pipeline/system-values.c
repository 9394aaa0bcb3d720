// SPDX-License-Identifier: MIT
/* What a shader can ask about its ray, its hit and its dispatch. */
#include "base/error.h"
#include "pipeline/shaders.h"

void *rta_shader_payload(const struct rta_shader *shader)
{
	return shader->payload;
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
	return shader->ray->task.index;
}

struct rta_extent rta_shader_launch_index(const struct rta_shader *shader)
{
	const struct rta_extent *size = &shader->pipeline->desc.size;
	const uint32_t index = shader->ray->task.index, row = index / size->x;

	return (struct rta_extent){ index % size->x, row % size->y, row / size->y };
}

struct rta_extent rta_shader_launch_size(const struct rta_shader *shader)
{
	return shader->pipeline->desc.size;
}

uint32_t rta_shader_depth(const struct rta_shader *shader)
{
	return shader->ray->task.depth;
}

const struct rta_long_ray *rta_shader_ray(const struct rta_shader *shader)
{
	return &shader->ray->search.ray;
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

	if (!shader->group)
		return rta_fail(error, -EINVAL, "%s has no object space",
				shader->type == RTA_SHADER_MISS ? "a miss" : "this type of shader");
	return rta_get_object_space(&pipeline->spaces, pipeline->device, shader->ray->scene,
				    shader->hit->instance, &shader->ray->search.ray.ray,
				    &shader->space, error);
}

const struct rta_object_space *rta_shader_object_space(struct rta_shader *shader)
{
	if (rta_shader_check(shader, find_space(shader, shader->pipeline->error)))
		shader->space = (struct rta_object_space){ 0 };
	return &shader->space;
}

static int find_surface(struct rta_shader *shader, struct rta_error *error)
{
	if (!shader->group || shader->hit->status != RTA_HIT_TRIANGLE)
		return rta_fail(error, -EINVAL,
				"only a triangle's any-hit and closest-hit shaders have a surface");
	return rta_read_surfaces(shader->pipeline->device, shader->ray->scene, shader->hit, 1,
				 &shader->surface, error);
}

const struct rta_surface *rta_shader_surface(struct rta_shader *shader)
{
	if (rta_shader_check(shader, find_surface(shader, shader->pipeline->error)))
		shader->surface = (struct rta_surface){ 0 };
	return &shader->surface;
}
