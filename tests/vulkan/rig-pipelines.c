// SPDX-License-Identifier: MIT
/* Shaders, pipelines and shader binding tables. */
#include <glib/gstdio.h>
#include <string.h>

#include "rig.h"

#define HANDLE_SIZE 32
#define RECORD_SIZE 64

static const char *stage_suffix(VkShaderStageFlagBits stage)
{
	static const char *const suffixes[] = { "vert",	 "tesc",  "tese", "geom", "frag",
						"comp",	 "task",  "mesh", "rgen", "rahit",
						"rchit", "rmiss", "rint", "rcall" };

	return suffixes[g_bit_nth_lsf(stage, -1)];
}

/* Runs @command, which ends with "-o" and two NULLs, and returns the file that it writes. */
static GBytes *output_of(const char **command)
{
	g_autofree char *output = NULL;
	int descriptor = g_file_open_tmp("rtaccel-XXXXXX.spv", &output, NULL), status;
	char *spirv;
	size_t size;

	command[g_strv_length((char **)command)] = output;
	if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
			  &status, NULL))
		errx(EXIT_SKIPPED, "%s is not installed", command[0]);
	if (status || !g_file_get_contents(output, &spirv, &size, NULL))
		errx(EXIT_FAILURE, "%s does not compile", command[1]);
	g_close(descriptor, NULL);
	g_unlink(output);
	return g_bytes_new_take(spirv, size);
}

GBytes *compile_file(const char *file, VkShaderStageFlagBits stage, const char *macro)
{
	g_autofree char *upper = g_ascii_strup(stage_suffix(stage), -1);
	g_autofree char *stage_macro = g_strconcat("-D", upper, NULL);
	g_autofree char *extra_macro = g_strconcat("-D", macro ? macro : upper, NULL);
	g_autofree char *path = g_build_filename(SHADER_DIRECTORY, file, NULL);

	return output_of((const char *[]){ "glslangValidator", path, "--quiet", "--target-env",
					   "vulkan1.2", "-S", stage_suffix(stage), stage_macro,
					   extra_macro, "-o", NULL, NULL });
}

GBytes *assemble_file(const char *file)
{
	g_autofree char *path = g_build_filename(SHADER_DIRECTORY, file, NULL);

	return output_of((const char *[]){ "spirv-as", path, "--target-env", "vulkan1.0", "-o",
					   NULL, NULL });
}

VkPipelineShaderStageCreateInfo rig_stage(struct rig *rig, GBytes *spirv,
					  VkShaderStageFlagBits stage)
{
	const VkShaderModuleCreateInfo module = {
		.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
		.codeSize = g_bytes_get_size(spirv),
		.pCode = g_bytes_get_data(spirv, NULL)
	};
	VkPipelineShaderStageCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
		.stage = stage,
		.pName = "main",
	};

	VK_MUST(vkCreateShaderModule(rig->device, &module, NULL, &info.module));
	return info;
}

VkPipelineShaderStageCreateInfo rig_shader(struct rig *rig, const char *file,
					   VkShaderStageFlagBits stage, const char *macro)
{
	g_autoptr(GBytes) spirv = compile_file(file, stage, macro);

	return rig_stage(rig, spirv, stage);
}

VkRayTracingShaderGroupCreateInfoKHR hit_group(uint32_t closest, uint32_t any,
					       uint32_t intersection)
{
	return (VkRayTracingShaderGroupCreateInfoKHR){
		.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
		.type = intersection == NO_SHADER ?
				VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR :
				VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR,
		.generalShader = NO_SHADER,
		.closestHitShader = closest,
		.anyHitShader = any,
		.intersectionShader = intersection,
	};
}

VkRayTracingShaderGroupCreateInfoKHR general_group(uint32_t shader)
{
	VkRayTracingShaderGroupCreateInfoKHR group = hit_group(NO_SHADER, NO_SHADER, NO_SHADER);

	group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
	group.generalShader = shader;
	return group;
}

VkPipeline rig_pipeline(struct rig *rig, VkRayTracingPipelineCreateInfoKHR info)
{
	VkPipeline pipeline;

	info.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
	info.layout = rig->layout;
	CALL(rig, vkCreateRayTracingPipelinesKHR, rig->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
	     &info, NULL, &pipeline);
	for (uint32_t i = 0; i < info.stageCount; i++)
		vkDestroyShaderModule(rig->device, info.pStages[i].module, NULL);
	g_ptr_array_add(rig->pipelines, pipeline);
	return pipeline;
}

VkPipeline rig_compute_pipeline(struct rig *rig, VkPipelineShaderStageCreateInfo stage)
{
	const VkComputePipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
		.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
		.stage = stage,
		.layout = rig->layout,
	};
	VkPipeline pipeline;

	vkCreateComputePipelines(rig->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
	vkDestroyShaderModule(rig->device, stage.module, NULL);
	g_ptr_array_add(rig->pipelines, pipeline);
	return pipeline;
}

VkStridedDeviceAddressRegionKHR rig_table(struct rig *rig, VkPipeline pipeline,
					  const struct record *records, uint32_t count)
{
	const struct buffer *table = rig_buffer(rig, NULL, (size_t)count * RECORD_SIZE);
	PFN_vkGetRayTracingShaderGroupHandlesKHR get =
		EXT(rig, vkGetRayTracingShaderGroupHandlesKHR);

	for (uint32_t i = 0; i < count; i++) {
		char *record = (char *)table->data + (size_t)i * RECORD_SIZE;

		if (records[i].group != NO_SHADER)
			VK_MUST(get(rig->device, pipeline, records[i].group, 1, HANDLE_SIZE,
				    record));
		memcpy(record + HANDLE_SIZE, &records[i].data, sizeof(records[i].data));
	}
	return (VkStridedDeviceAddressRegionKHR){ table->address, RECORD_SIZE, table->size };
}

static void bind(struct rig *rig, VkPipelineBindPoint point, VkPipeline pipeline)
{
	vkCmdBindPipeline(rig->commands, point, pipeline);
	vkCmdBindDescriptorSets(rig->commands, point, rig->layout, 0, 1, &rig->set, 0, NULL);
}

void rig_trace(struct rig *rig, VkPipeline pipeline, const struct tables *tables, uint32_t width,
	       uint32_t height, uint32_t depth)
{
	bind(rig, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
	CALL(rig, vkCmdTraceRaysKHR, rig->commands, &tables->generation, &tables->miss,
	     &tables->hit, &tables->callable, width, height, depth);
}

void rig_dispatch(struct rig *rig, VkPipeline pipeline, uint32_t x, uint32_t y, uint32_t z)
{
	bind(rig, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	vkCmdDispatch(rig->commands, x, y, z);
}
