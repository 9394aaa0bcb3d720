// SPDX-License-Identifier: MIT
/* Making pipelines. Each shader is compiled alone, so linking a library only shares its shaders. */
#include "vulkan/pipeline.h"

#include "vulkan/frame.h"

static struct pipeline *pipeline_new(struct device *device)
{
	struct pipeline *pipeline = object_new(device, sizeof(*pipeline));

	pipeline->shaders = g_ptr_array_new();
	pipeline->groups = g_array_new(false, false, sizeof(struct shader_group));
	return pipeline;
}

static void destroy_pipeline(VkDevice handle, VkPipeline pipeline_handle,
			     const VkAllocationCallbacks *allocator)
{
	struct device *device = device_find(handle);
	struct pipeline *pipeline = object_find(device, pipeline_handle);

	if (!pipeline) {
		device->next.DestroyPipeline(handle, pipeline_handle, allocator);
		return;
	}
	for_each(struct shader, shader, pipeline->shaders)
		shader_unref(device, shader);
	g_ptr_array_unref(pipeline->shaders);
	g_array_unref(pipeline->groups);
	object_free(device, pipeline);
}

static void add_shader(struct pipeline *pipeline, struct shader *shader)
{
	g_ptr_array_add(pipeline->shaders, shader);
	pipeline->stages |= shader->stage;
	pipeline->payload_size = MAX(pipeline->payload_size, shader->layout.payload_size);
}

static VkResult add_stages(struct device *device, struct pipeline *pipeline,
			   const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
			   VkPipelineLayout layout, VkPipelineCache cache)
{
	for (uint32_t i = 0; i < count; i++) {
		struct shader *shader;
		VkResult result = shader_create(device, &stages[i], layout, cache, &shader);

		if (result)
			return result;
		add_shader(pipeline, shader);
	}
	return VK_SUCCESS;
}

static VkResult add_group(struct pipeline *pipeline,
			  const VkRayTracingShaderGroupCreateInfoKHR *info)
{
	static const VkShaderStageFlags allowed[] = {
		VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
			VK_SHADER_STAGE_CALLABLE_BIT_KHR,
		VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
		VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
		VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
	};
	const uint32_t indices[] = { info->generalShader, info->closestHitShader,
				     info->anyHitShader, info->intersectionShader };
	bool general = info->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
	struct shader_group group = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(indices); i++) {
		if (indices[i] == VK_SHADER_UNUSED_KHR ||
		    general != (i == VK_SHADER_GROUP_SHADER_GENERAL_KHR))
			continue;
		if (indices[i] < pipeline->shaders->len)
			group.shaders[i] = pipeline->shaders->pdata[indices[i]];
		if (!group.shaders[i] || !(group.shaders[i]->stage & allowed[i]))
			return refuse(VK_ERROR_UNKNOWN,
				      "shader group %u: stage %u is missing, or of the wrong kind",
				      pipeline->groups->len, indices[i]);
	}
	g_array_append_vals(pipeline->groups, &group, 1);
	return VK_SUCCESS;
}

static void add_library(struct pipeline *pipeline, const struct pipeline *library)
{
	for_each(struct shader, shader, library->shaders) {
		g_atomic_ref_count_inc(&shader->references);
		add_shader(pipeline, shader);
	}
	g_array_append_vals(pipeline->groups, library->groups->data, library->groups->len);
}

static uint32_t largest_use(const struct pipeline *pipeline, VkShaderStageFlags stages)
{
	uint32_t largest = 0;

	for_each(const struct shader, shader, pipeline->shaders)
		if (shader->stage & stages)
			largest = MAX(largest, stack_use(pipeline, shader));
	return largest;
}

/* Vulkan's default, except that the deepest trace may also run the shaders of traversal. */
static uint32_t default_stack_size(const struct pipeline *pipeline)
{
	uint32_t shading = largest_use(pipeline, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR |
							 VK_SHADER_STAGE_MISS_BIT_KHR);

	return largest_use(pipeline, VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_COMPUTE_BIT) +
	       pipeline->max_recursion * shading +
	       largest_use(pipeline, VK_SHADER_STAGE_INTERSECTION_BIT_KHR) +
	       largest_use(pipeline, VK_SHADER_STAGE_ANY_HIT_BIT_KHR) +
	       2 * largest_use(pipeline, VK_SHADER_STAGE_CALLABLE_BIT_KHR);
}

static VkResult link_pipeline(struct device *device, struct pipeline *pipeline,
			      const VkRayTracingPipelineCreateInfoKHR *info, VkPipelineCache cache)
{
	const VkPipelineLibraryCreateInfoKHR *libraries = info->pLibraryInfo;
	const VkPipelineDynamicStateCreateInfo *dynamic = info->pDynamicState;
	VkResult result;

	if (info->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT &&
	    info->stageCount)
		return VK_PIPELINE_COMPILE_REQUIRED;
	if (info->maxPipelineRayRecursionDepth > MAX_RECURSION)
		return refuse(VK_ERROR_UNKNOWN, "maxPipelineRayRecursionDepth is more than %d",
			      MAX_RECURSION);
	result = add_stages(device, pipeline, info->pStages, info->stageCount, info->layout, cache);
	for (uint32_t i = 0; i < info->groupCount && !result; i++)
		result = add_group(pipeline, &info->pGroups[i]);
	for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++)
		add_library(pipeline, (const struct pipeline *)libraries->pLibraries[i]);

	for (uint32_t i = 0; dynamic && i < dynamic->dynamicStateCount; i++)
		if (dynamic->pDynamicStates[i] ==
		    VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR)
			pipeline->dynamic_stack_size = true;
	if (info->flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR)
		pipeline->ray_flags |= RTA_RAY_SKIP_TRIANGLES;
	if (info->flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR)
		pipeline->ray_flags |= RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES;
	pipeline->max_recursion = info->maxPipelineRayRecursionDepth;
	return result;
}

static VkResult finish_pipeline(VkDevice handle, struct pipeline *pipeline, VkResult result,
				VkPipeline *created)
{
	pipeline->stack_size = default_stack_size(pipeline);
	if (result)
		destroy_pipeline(handle, (VkPipeline)pipeline, NULL);
	*created = result ? VK_NULL_HANDLE : (VkPipeline)pipeline;
	return result;
}

static VkResult create_ray_tracing_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
					     VkPipelineCache cache, uint32_t count,
					     const VkRayTracingPipelineCreateInfoKHR *infos,
					     const VkAllocationCallbacks *allocator G_GNUC_UNUSED,
					     VkPipeline *pipelines)
{
	struct device *device = device_find(handle);
	VkResult worst = VK_SUCCESS;

	memset(pipelines, 0, count * sizeof(*pipelines));
	for (uint32_t i = 0; i < count; i++) {
		struct pipeline *pipeline = pipeline_new(device);
		VkResult result = link_pipeline(device, pipeline, &infos[i], cache);

		if (finish_pipeline(handle, pipeline, result, &pipelines[i]) && worst >= 0)
			worst = result;
		if (result && infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
			break;
	}
	return !worst && operation ? VK_OPERATION_NOT_DEFERRED_KHR : worst;
}

static VkResult create_compute_pipeline(struct device *device, VkPipelineCache cache,
					VkComputePipelineCreateInfo info,
					const VkAllocationCallbacks *allocator, VkPipeline *created)
{
	struct pipeline *pipeline;
	VkResult result;

	/* Being a derivative is only a hint, and its base may be a pipeline of ours. */
	info.flags &= ~VK_PIPELINE_CREATE_DERIVATIVE_BIT;
	if (!stage_traces_rays(device, &info.stage))
		return device->next.CreateComputePipelines(device->handle, cache, 1, &info,
							   allocator, created);
	pipeline = pipeline_new(device);
	if (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
		result = VK_PIPELINE_COMPILE_REQUIRED;
	else
		result = add_stages(device, pipeline, &info.stage, 1, info.layout, cache);
	return finish_pipeline(device->handle, pipeline, result, created);
}

static VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
					 const VkComputePipelineCreateInfo *infos,
					 const VkAllocationCallbacks *allocator,
					 VkPipeline *pipelines)
{
	VkResult worst = VK_SUCCESS;

	memset(pipelines, 0, count * sizeof(*pipelines));
	for (uint32_t i = 0; i < count; i++) {
		VkResult result = create_compute_pipeline(device_find(handle), cache, infos[i],
							  allocator, &pipelines[i]);

		if (result && worst >= 0)
			worst = result;
		if (result && infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
			break;
	}
	return worst;
}

static VkResult get_group_handles(VkDevice handle G_GNUC_UNUSED, VkPipeline pipeline,
				  uint32_t first, uint32_t count, size_t size, void *data)
{
	if ((uint64_t)first + count > ((const struct pipeline *)pipeline)->groups->len ||
	    size < count * sizeof(struct group_handle))
		return refuse(VK_ERROR_UNKNOWN,
			      "vkGetRayTracingShaderGroupHandlesKHR: the pipeline "
			      "has too few groups, or dataSize is too small");
	for (uint32_t i = 0; i < count; i++) {
		const struct group_handle group = { .magic = GROUP_MAGIC, .index = first + i };

		memcpy((char *)data + i * sizeof(group), &group, sizeof(group));
	}
	return VK_SUCCESS;
}

static VkDeviceSize get_group_stack_size(VkDevice handle G_GNUC_UNUSED, VkPipeline pipeline_handle,
					 uint32_t group, VkShaderGroupShaderKHR which)
{
	const struct pipeline *pipeline = (const void *)pipeline_handle;

	if (group >= pipeline->groups->len || which > VK_SHADER_GROUP_SHADER_INTERSECTION_KHR)
		return 0;
	return stack_use(
		pipeline,
		g_array_index(pipeline->groups, struct shader_group, group).shaders[which]);
}

const struct entry_point pipeline_entry_points[] = {
	ENTRY_POINT(vkCreateRayTracingPipelinesKHR, create_ray_tracing_pipelines),
	ENTRY_POINT(vkCreateComputePipelines, create_compute_pipelines),
	ENTRY_POINT(vkDestroyPipeline, destroy_pipeline),
	ENTRY_POINT(vkGetRayTracingShaderGroupHandlesKHR, get_group_handles),
	ENTRY_POINT(vkGetRayTracingShaderGroupStackSizeKHR, get_group_stack_size),
	{ 0 },
};
