/* SPDX-License-Identifier: MIT */
/* DXR's TraceRay control flow for one ray: which shader runs when. */
#ifndef RTA_PIPELINE_SHADERS_H
#define RTA_PIPELINE_SHADERS_H

#include "base/error.h"
#include "pipeline/pipeline.h"
#include "pipeline/search.h"

struct rta_attributes {
	_Alignas(8) uint8_t bytes[RTA_MAX_ATTRIBUTE_BYTES];
};

/* A ray that has shaders to run. */
struct rta_active_ray {
	struct rta_search search;
	rta_address scene;
	struct rta_ray_task task;
	struct rta_attributes attributes; /* of a committed procedural hit */
};

enum rta_shader_type {
	RTA_SHADER_RAY_GENERATION,
	RTA_SHADER_INTERSECTION,
	RTA_SHADER_ANY_HIT,
	RTA_SHADER_CLOSEST_HIT,
	RTA_SHADER_MISS,
	RTA_SHADER_CALLABLE,
};

struct rta_shader {
	struct rta_pipeline *pipeline;
	struct rta_active_ray *ray; /* for ray generation, zeros and a task */
	enum rta_shader_type type;
	const struct rta_hit_group *group; /* NULL unless the shader came from one */
	void *data, *payload;
	const struct rta_hit *hit;
	struct rta_attributes attributes;

	/* These are filled in when they are asked for. */
	struct rta_surface surface;
	struct rta_object_space space;
};

/* Readies a call of a shader. @attributes count only for a procedural hit. */
static inline void rta_shader_prepare(struct rta_shader *shader, struct rta_pipeline *pipeline,
				      struct rta_active_ray *ray, enum rta_shader_type type,
				      const struct rta_hit_group *group, const struct rta_hit *hit,
				      const struct rta_attributes *attributes)
{
	shader->pipeline = pipeline;
	shader->ray = ray;
	shader->type = type;
	shader->group = group;
	shader->data = group ? group->data : NULL;
	shader->payload = ray->task.payload;
	shader->hit = hit;
	if (attributes && hit->status == RTA_HIT_PROCEDURAL) {
		shader->attributes = *attributes;
	} else {
		const float barycentrics[2] = { hit->u, hit->v };

		shader->attributes = (struct rta_attributes){ 0 };
		memcpy(shader->attributes.bytes, barycentrics, sizeof(barycentrics));
	}
}

/* Ends the dispatch with @ret, whose message is in the pipeline's error, and names the shader. */
void rta_shader_fail(const struct rta_shader *shader, int ret) __attribute__((cold));

/* Does that if @ret is not zero. It is not evaluated after a failure, whose message must stay. */
#define rta_shader_check(shader, ret)                   \
	({                                              \
		int ret_ = (shader)->pipeline->failure; \
                                                        \
		if (!ret_ && (ret_ = (ret)))            \
			rta_shader_fail(shader, ret_);  \
		ret_;                                   \
	})

/* Puts a candidate to its intersection or any-hit shader. */
void rta_shade_candidate(struct rta_pipeline *pipeline, struct rta_active_ray *ray,
			 const struct rta_hit *candidate);

/* Once the search is over, runs the closest-hit or miss shader and stores the outcome. */
void rta_shade_outcome(struct rta_pipeline *pipeline, struct rta_active_ray *ray);

/* Refuses another ray from a shader at the recursion limit. */
static inline int rta_shader_check_depth(const struct rta_shader *shader, struct rta_error *error)
{
	const uint32_t limit = shader->pipeline->desc.recursion_limit;

	if (shader->ray->task.depth < limit)
		return 0;
	return rta_fail(error, -ELOOP, "another ray would pass the recursion limit of %u", limit);
}

#endif
