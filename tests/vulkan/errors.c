// SPDX-License-Identifier: MIT
/* Bad input ends in an error and a line on standard error that names the cause. */
#include "sheets.h"

static void vertices_beyond_their_buffer(void **state)
{
	struct sheets *s = *state;
	struct structure blas = { 0 };

	rig_begin(&s->rig);
	rig_build_one(&s->rig, &blas, 0, triangles_at(s->vertices->address + 12, 3 * SHEETS),
		      SHEETS);
	assert_run_loses_device(&s->rig, "a geometry's vertices: no buffer holds the 288 bytes");
}

/* The fence of the failed submission must still be signalled. */
static void instance_of_no_blas(void **state)
{
	const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	const VkAccelerationStructureInstanceKHR instance = instance_of(0x123400);
	struct rig *rig = &((struct sheets *)*state)->rig;
	const VkSubmitInfo submission = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
					  .commandBufferCount = 1,
					  .pCommandBuffers = &rig->commands };
	struct structure tlas = { 0 };
	struct listener listener;
	VkResult result;
	VkFence fence;

	VK_MUST(vkCreateFence(rig->device, &info, NULL, &fence));
	rig_begin(rig);
	rig_build_one(rig, &tlas, 0,
		      instances_at(rig_buffer(rig, &instance, sizeof(instance))->address), 1);
	VK_MUST(vkEndCommandBuffer(rig->commands));
	listener = listen_to_stderr();
	VK_MUST(vkQueueSubmit(rig->queue, 1, &submission, fence));
	result = vkWaitForFences(rig->device, 1, &fence, true, UINT64_MAX);
	assert_refused(listener, result == VK_ERROR_DEVICE_LOST, "0x123400");
	vkDestroyFence(rig->device, fence, NULL);
}

static void tlas_that_was_never_built(void **state)
{
	struct sheets *s = *state;
	struct structure tlas =
		rig_structure(&s->rig, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, 1024);

	rig_bind(&s->rig, tlas.handle, s->output, NULL);
	rig_begin(&s->rig);
	rig_push(&s->rig, 0, 0, 0, 0);
	rig_dispatch(&s->rig, sheet_query(s), 1, 1, 1);
	assert_run_loses_device(&s->rig, "tracing the TLAS at");
}

/* Traces stages.glsl with a pipeline that allows two levels, after @spoil has had its tables. */
static void assert_trace_fails(struct sheets *s, uint32_t levels, uint32_t callable,
			       void (*spoil)(struct tables *tables), const char *words)
{
	VkPipeline pipeline = sheet_pipeline(
		s, (VkRayTracingPipelineCreateInfoKHR){ .maxPipelineRayRecursionDepth = 2 });
	struct tables tables = sheet_tables(s, pipeline);

	if (spoil)
		spoil(&tables);
	rig_begin(&s->rig);
	rig_push(&s->rig, levels, callable, 0, 0);
	rig_trace(&s->rig, pipeline, &tables, 1, 1, 1);
	assert_run_loses_device(&s->rig, words);
}

static void shorten_hit_table(struct tables *tables)
{
	tables->hit.size = tables->hit.stride;
}

static void misplace_hit_table(struct tables *tables)
{
	tables->hit.deviceAddress += 8;
}

static void index_beyond_a_table(void **state)
{
	assert_trace_fails(*state, 1, 0, shorten_hit_table,
			   "record 1 is needed, but the hit table has 1");
}

static void record_without_a_handle(void **state)
{
	assert_trace_fails(*state, 1, 0, misplace_hit_table,
			   "record 1 of the hit table holds no handle");
}

static void recursion_beyond_the_limit(void **state)
{
	assert_trace_fails(*state, 3, 0, NULL, "maxPipelineRayRecursionDepth, 2");
}

static void callable_that_calls_itself_for_ever(void **state)
{
	assert_trace_fails(*state, 1, 2, NULL, "too deeply for a stack of");
}

static void assert_compute_refused(struct rig *rig, VkPipelineShaderStageCreateInfo stage,
				   const char *words)
{
	struct listener listener = listen_to_stderr();

	assert_refused(listener, !rig_compute_pipeline(rig, stage), words);
}

static void bad_and_unsupported_modules(void **state)
{
	const VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
	struct rig *rig = &((struct sheets *)*state)->rig;
	g_autoptr(GBytes) whole = compile_file("stages.glsl", compute, NULL);
	g_autoptr(GBytes) cut = g_bytes_new_from_bytes(whole, 0, g_bytes_get_size(whole) - 40);
	VkPipelineShaderStageCreateInfo stage = rig_stage(rig, whole, compute);

	stage.pName = "other";
	assert_compute_refused(rig, stage,
			       "compute shader \"other\": its module has no entry point");
	assert_compute_refused(rig, rig_stage(rig, cut, compute), "SPIR-V is invalid");
	assert_compute_refused(rig, rig_shader(rig, "stages.glsl", compute, "WITH_BARRIER"),
			       "a workgroup barrier is not supported");
}

static void modules_beyond_the_limits(void **state)
{
	const VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
	const VkSpecializationMapEntry entry = { 0, 0, sizeof(uint32_t) };
	const VkSpecializationInfo zero = { 1, &entry, sizeof(uint32_t), &(uint32_t){ 0 } };
	struct rig *rig = &((struct sheets *)*state)->rig;
	VkPipelineShaderStageCreateInfo stage = rig_shader(rig, "refused.glsl", compute, NULL);

	stage.pSpecializationInfo = &zero;
	assert_compute_refused(rig, stage, "a workgroup of 0 x 1 x 1");
	assert_compute_refused(rig, rig_shader(rig, "refused.glsl", compute, "MANY_CALLS"),
			       "inlined it has more than");
}

static void query_in_a_fragment_shader(void **state)
{
	struct rig *rig = &((struct sheets *)*state)->rig;
	const VkPipelineShaderStageCreateInfo stage =
		rig_shader(rig, "plain.glsl", VK_SHADER_STAGE_FRAGMENT_BIT, NULL);
	const VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
		.stageCount = 1,
		.pStages = &stage,
	};
	struct listener listener = listen_to_stderr();
	VkPipeline pipeline;
	VkResult result =
		vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);

	assert_refused(listener, result < 0, "ray queries are not supported in a fragment shader");
	vkDestroyShaderModule(rig->device, stage.module, NULL);
}

int run_error_tests(void)
{
	const struct CMUnitTest tests[] = {
		SHEETS_TEST(vertices_beyond_their_buffer),
		SHEETS_TEST(instance_of_no_blas),
		SHEETS_TEST(tlas_that_was_never_built),
		SHEETS_TEST(index_beyond_a_table),
		SHEETS_TEST(record_without_a_handle),
		SHEETS_TEST(recursion_beyond_the_limit),
		SHEETS_TEST(callable_that_calls_itself_for_ever),
		SHEETS_TEST(bad_and_unsupported_modules),
		SHEETS_TEST(modules_beyond_the_limits),
		SHEETS_TEST(query_in_a_fragment_shader),
	};

	return cmocka_run_group_tests_name("errors", tests, NULL, NULL);
}
