/* SPDX-License-Identifier: MIT */
/* A ray-tracing pipeline, or a compute pipeline with ray queries, which has one shader. */
#ifndef VULKAN_PIPELINE_H
#define VULKAN_PIPELINE_H

#include "vulkan/shader.h"

#define MAX_LAUNCHES (1u << 30)
#define CACHE_LINE 64
#define GROUP_MAGIC 0x70756f7267617472u /* "rtagroup" */

/* What a record of a shader binding table starts with. All zeros mean no shaders. */
struct group_handle {
	uint64_t magic;
	uint64_t index;
	uint64_t zeros[2];
};

struct shader_group {
	const struct shader *shaders[4]; /* by VkShaderGroupShaderKHR; any may be NULL */
};

struct pipeline {
	GPtrArray *shaders;
	GArray *groups;
	VkShaderStageFlags stages; /* of all its shaders */
	uint32_t ray_flags;	   /* that it adds to each trace */
	uint32_t max_recursion;
	uint32_t payload_size; /* the room that follows each frame */
	uint32_t stack_size;
	bool dynamic_stack_size;
};

/* The bytes of stack that a call of @shader takes. */
static inline uint32_t stack_use(const struct pipeline *pipeline, const struct shader *shader)
{
	return shader ? ROUND_UP(shader->layout.frame_size + pipeline->payload_size, CACHE_LINE) :
			0;
}

#endif
