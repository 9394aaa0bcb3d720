// SPDX-License-Identifier: MIT
/* Shader modules that the driver must not see, and the kernels that are made from them. */
#include "vulkan/shader.h"

#include "vulkan/workspace.h"

struct shader_module {
	GBytes *binary;
};

static VkResult create_shader_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
				     const VkAllocationCallbacks *allocator, VkShaderModule *result)
{
	struct device *device = device_find(handle);
	struct shader_module *module;

	if (!spirv_traces_rays(info->pCode, info->codeSize))
		return device->next.CreateShaderModule(handle, info, allocator, result);
	module = object_new(device, sizeof(*module));
	module->binary = g_bytes_new(info->pCode, info->codeSize);
	*result = (VkShaderModule)module;
	return VK_SUCCESS;
}

static void destroy_shader_module(VkDevice handle, VkShaderModule module_handle,
				  const VkAllocationCallbacks *allocator)
{
	struct device *device = device_find(handle);
	struct shader_module *module = object_find(device, module_handle);

	if (!module) {
		device->next.DestroyShaderModule(handle, module_handle, allocator);
		return;
	}
	g_bytes_unref(module->binary);
	object_free(device, module);
}

/* Returns a new reference, or NULL if the module is the driver's. */
static GBytes *stage_binary(struct device *device, const VkPipelineShaderStageCreateInfo *stage)
{
	const struct shader_module *module = object_find(device, stage->module);
	const VkShaderModuleCreateInfo *given =
		find_struct(stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);

	if (module)
		return g_bytes_ref(module->binary);
	if (!stage->module && given && spirv_traces_rays(given->pCode, given->codeSize))
		return g_bytes_new(given->pCode, given->codeSize);
	return NULL;
}

bool stage_traces_rays(struct device *device, const VkPipelineShaderStageCreateInfo *stage)
{
	g_autoptr(GBytes) binary = stage_binary(device, stage);

	return binary;
}

const char *stage_name(VkShaderStageFlagBits stage)
{
	static const char *const names[] = {
		"vertex",
		"tessellation control",
		"tessellation evaluation",
		"geometry",
		"fragment",
		"compute",
		"task",
		"mesh",
		"ray-generation",
		"any-hit",
		"closest-hit",
		"miss",
		"intersection",
		"callable",
	};
	size_t bit = g_bit_nth_lsf(stage, -1);

	return bit < G_N_ELEMENTS(names) ? names[bit] : "unknown";
}

static VkResult create_kernel(struct device *device, GBytes *binary, VkPipelineLayout layout,
			      VkPipelineCache cache, struct kernel *kernel)
{
	const VkShaderModuleCreateInfo code = {
		.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
		.codeSize = g_bytes_get_size(binary),
		.pCode = g_bytes_get_data(binary, NULL),
	};
	VkComputePipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
		.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
		.stage = { .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
			   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
			   .pName = "main" },
		.layout = layout,
	};
	const struct device_functions *vk = &device->next;
	VkResult result = vk->CreateShaderModule(device->handle, &code, NULL, &info.stage.module);

	if (result)
		return result;
	result = vk->CreateComputePipelines(device->handle, cache, 1, &info, NULL,
					    &kernel->pipeline);
	vk->DestroyShaderModule(device->handle, info.stage.module, NULL);
	return result;
}

VkResult shader_create(struct device *device, const VkPipelineShaderStageCreateInfo *stage,
		       VkPipelineLayout layout, VkPipelineCache cache, struct shader **created)
{
	const struct compiler_target target = { device->workspace->memory.address,
						device->non_uniform_indexing,
						device->max_workgroup };
	g_autoptr(GBytes) binary = stage_binary(device, stage);
	g_autoptr(GPtrArray) kernels = NULL;
	g_autofree char *error = NULL;
	struct shader_layout shader_layout;
	VkResult result = VK_SUCCESS;
	struct shader *shader;

	if (binary)
		kernels = compile_shader(binary, stage, &target, &shader_layout, &error);
	if (!kernels)
		return refuse(VK_ERROR_UNKNOWN, "%s shader \"%s\": %s", stage_name(stage->stage),
			      stage->pName, error ?: "its module has no ray-tracing capability");

	shader = g_malloc0(sizeof(*shader) + kernels->len * sizeof(*shader->kernels));
	g_atomic_ref_count_init(&shader->references);
	shader->stage = stage->stage;
	shader->layout = shader_layout;
	for_each(GBytes, kernel, kernels)
		if (!result)
			result = create_kernel(device, kernel, layout, cache,
					       &shader->kernels[shader->kernel_count++]);
	if (result) {
		shader_unref(device, shader);
		return refuse(result, "%s shader \"%s\": the driver could not compile a kernel",
			      stage_name(stage->stage), stage->pName);
	}
	*created = shader;
	return VK_SUCCESS;
}

void shader_unref(struct device *device, struct shader *shader)
{
	if (!g_atomic_ref_count_dec(&shader->references))
		return;
	for (uint32_t i = 0; i < shader->kernel_count; i++)
		device->next.DestroyPipeline(device->handle, shader->kernels[i].pipeline, NULL);
	g_free(shader);
}

/* A graphics stage cannot park, because the rasterizer cannot be started again in its middle. */
static VkResult create_graphics_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
					  const VkGraphicsPipelineCreateInfo *infos,
					  const VkAllocationCallbacks *allocator,
					  VkPipeline *pipelines)
{
	struct device *device = device_find(handle);

	for (uint32_t i = 0; i < count; i++) {
		for (uint32_t k = 0; k < infos[i].stageCount; k++) {
			if (!stage_traces_rays(device, &infos[i].pStages[k]))
				continue;
			memset(pipelines, 0, count * sizeof(*pipelines));
			return refuse(VK_ERROR_FEATURE_NOT_PRESENT,
				      "ray queries are not supported in a %s shader",
				      stage_name(infos[i].pStages[k].stage));
		}
	}
	return device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator,
						    pipelines);
}

const struct entry_point shader_entry_points[] = {
	ENTRY_POINT(vkCreateShaderModule, create_shader_module),
	ENTRY_POINT(vkDestroyShaderModule, destroy_shader_module),
	ENTRY_POINT(vkCreateGraphicsPipelines, create_graphics_pipelines),
	{ 0 },
};
