// SPDX-License-Identifier: MIT
/* What shaders can do: control flow around rays, the six stages, libraries and built-ins. */
#include "sheets.h"

/* More than are ever in flight, and no whole number of tiles. */
#define WIDTH (4 * 11)
#define HEIGHT (3 * 23)
#define DEPTH (2 * 3)
#define INVOCATIONS (WIDTH * HEIGHT * DEPTH)

static uint32_t *run_compute_flow(struct sheets *s, const char *macro)
{
	const uint32_t group_height = 3;
	const VkSpecializationMapEntry entry = { 0, 0, sizeof(group_height) };
	const VkSpecializationInfo constants = { 1, &entry, sizeof(group_height), &group_height };
	VkPipelineShaderStageCreateInfo stage =
		rig_shader(&s->rig, "control-flow.glsl", VK_SHADER_STAGE_COMPUTE_BIT, macro);
	VkPipeline pipeline;

	stage.pSpecializationInfo = &constants;
	pipeline = rig_compute_pipeline(&s->rig, stage);
	assert_non_null(pipeline);
	memset(s->results, 0, s->output->size);
	rig_begin(&s->rig);
	rig_push(&s->rig, 12345, 0, 0, 0);
	rig_dispatch(&s->rig, pipeline, WIDTH / 4, HEIGHT / 3, DEPTH / 2);
	assert_int_equal(rig_run(&s->rig), VK_SUCCESS);
	return g_memdup2(s->results, s->output->size);
}

/* The same shader without rays, which only the driver compiles, says what to expect. */
static uint32_t *expected_flow(struct sheets *s)
{
	const uint32_t words[] = { 3, 1, 4, 1, 5, 9, 2, 6, 5 };
	VkDeviceAddress address = rig_buffer(&s->rig, words, sizeof(words))->address;
	uint32_t *expected;

	rig_bind(&s->rig, s->tlas.handle, s->output,
		 rig_buffer(&s->rig, &address, sizeof(address)));
	expected = run_compute_flow(s, "NO_RAYS");
	for (int i = 0; i < INVOCATIONS; i++)
		assert_true(expected[i] & 1);
	return expected;
}

static void control_flow_survives_ray_queries(void **state)
{
	struct sheets *s = *state;
	g_autofree uint32_t *expected = expected_flow(s);
	g_autofree uint32_t *got = run_compute_flow(s, NULL);

	assert_memory_equal(got, expected, s->output->size);
}

static void control_flow_survives_traces(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	g_autofree uint32_t *expected = expected_flow(s);
	const VkPipelineShaderStageCreateInfo stages[] = {
		rig_shader(rig, "control-flow.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL),
		rig_shader(rig, "control-flow.glsl", VK_SHADER_STAGE_MISS_BIT_KHR, NULL),
		rig_shader(rig, "control-flow.glsl", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, NULL),
	};
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
		general_group(0), general_group(1), hit_group(2, NO_SHADER, NO_SHADER)
	};
	VkPipeline pipeline = rig_pipeline(rig, PIPELINE_OF(stages, groups, 1));
	struct tables tables = { 0 };

	assert_non_null(pipeline);
	tables.generation = TABLE(rig, pipeline, { 0, 0 });
	tables.miss = TABLE(rig, pipeline, { 1, 0 });
	tables.hit = TABLE(rig, pipeline, { 2, 0 });
	memset(s->results, 0, s->output->size);
	rig_begin(rig);
	rig_push(rig, 12345, 0, 0, 0);
	rig_trace(rig, pipeline, &tables, WIDTH, HEIGHT, DEPTH);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_memory_equal(s->results, expected, s->output->size);
}

static void recursion_callables_and_records(void **state)
{
	struct sheets *s = *state;
	VkPipeline pipeline = sheet_pipeline(
		s, (VkRayTracingPipelineCreateInfoKHR){ .maxPipelineRayRecursionDepth = 9 });
	const struct tables tables = sheet_tables(s, pipeline);

	for (uint32_t levels = 1; levels <= 9; levels += 4) {
		rig_begin(&s->rig);
		rig_push(&s->rig, levels, 0, 0, 0);
		rig_trace(&s->rig, pipeline, &tables, SHEETS + 1, 1, 1);
		assert_int_equal(rig_run(&s->rig), VK_SUCCESS);
		assert_sheet_sums(s, levels, 1);
	}
}

static void stack_size_set_by_the_program(void **state)
{
	const VkDynamicState stack = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
	const VkPipelineDynamicStateCreateInfo dynamic = {
		VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 1, &stack
	};
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkPipeline pipeline = sheet_pipeline(
		s, (VkRayTracingPipelineCreateInfoKHR){ .maxPipelineRayRecursionDepth = 1,
							.pDynamicState = &dynamic });
	const struct tables tables = sheet_tables(s, pipeline);
	VkDeviceSize sizes[GROUP_CALLABLE + 1];

	for (uint32_t i = 0; i < G_N_ELEMENTS(sizes); i++)
		sizes[i] =
			CALL(rig, vkGetRayTracingShaderGroupStackSizeKHR, rig->device, pipeline, i,
			     i == GROUP_HIT ? VK_SHADER_GROUP_SHADER_CLOSEST_HIT_KHR :
					      VK_SHADER_GROUP_SHADER_GENERAL_KHR);
	rig_begin(rig);
	rig_push(rig, 1, 0, 0, 0);
	CALL(rig, vkCmdSetRayTracingPipelineStackSizeKHR, rig->commands,
	     sizes[GROUP_GENERATION] +
		     MAX(sizes[GROUP_MISS], sizes[GROUP_HIT] + 2 * sizes[GROUP_CALLABLE]));
	rig_trace(rig, pipeline, &tables, SHEETS + 1, 1, 1);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_sheet_sums(s, 1, 1);
}

static void descriptor_index_that_was_uniform(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;

	s->results[0] = 2;
	rig_bind(rig, s->tlas.handle, s->output, rig_buffer(rig, &(uint32_t){ 1 }, 4));
	rig_begin(rig);
	rig_push(rig, 5, 0, 0, 0);
	rig_dispatch(rig,
		     rig_compute_pipeline(rig, rig_shader(rig, "descriptors.glsl",
							  VK_SHADER_STAGE_COMPUTE_BIT, NULL)),
		     1, 1, 1);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	for (int i = 1; i <= 64; i++)
		assert_int_equal(s->results[i], 12121);
}

static void deferred_creation_is_done_at_once(void **state)
{
	struct rig *rig = &((struct sheets *)*state)->rig;
	const VkPipelineShaderStageCreateInfo stages[] = { rig_shader(
		rig, "stages.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL) };
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = { general_group(0) };
	VkRayTracingPipelineCreateInfoKHR info = PIPELINE_OF(stages, groups, 1);
	VkDeferredOperationKHR operation;
	VkPipeline pipeline;

	info.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
	info.layout = rig->layout;
	VK_MUST(CALL(rig, vkCreateDeferredOperationKHR, rig->device, NULL, &operation));
	assert_int_equal(CALL(rig, vkCreateRayTracingPipelinesKHR, rig->device, operation,
			      VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
			 VK_OPERATION_NOT_DEFERRED_KHR);
	assert_non_null(pipeline);
	assert_int_equal(CALL(rig, vkGetDeferredOperationMaxConcurrencyKHR, rig->device, operation),
			 0);
	VK_MUST(CALL(rig, vkGetDeferredOperationResultKHR, rig->device, operation));
	CALL(rig, vkDestroyDeferredOperationKHR, rig->device, operation, NULL);
	vkDestroyShaderModule(rig->device, stages[0].module, NULL);
	vkDestroyPipeline(rig->device, pipeline, NULL);
}

static VkPipeline make_library(struct rig *rig, VkShaderStageFlagBits kind)
{
	const VkPipelineShaderStageCreateInfo stages[] = { rig_shader(rig, "stages.glsl", kind,
								      NULL) };
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
		kind == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR ? hit_group(0, NO_SHADER, NO_SHADER) :
							      general_group(0)
	};
	VkRayTracingPipelineCreateInfoKHR info = PIPELINE_OF(stages, groups, 3);

	info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
	return rig_pipeline(rig, info);
}

static void libraries_constants_and_indirect_trace(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkPipeline libraries[] = { make_library(rig, VK_SHADER_STAGE_MISS_BIT_KHR),
					 make_library(rig, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR),
					 make_library(rig, VK_SHADER_STAGE_CALLABLE_BIT_KHR) };
	const VkPipelineLibraryCreateInfoKHR linked = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
		.libraryCount = G_N_ELEMENTS(libraries),
		.pLibraries = libraries,
	};
	const uint32_t values[] = { VK_TRUE, 6 }, size[] = { SHEETS + 1, 1, 1 };
	const VkSpecializationMapEntry entries[] = { { 8, 0, 4 }, { 7, 4, 4 } };
	const VkSpecializationInfo constants = { 2, entries, sizeof(values), values };
	VkPipelineShaderStageCreateInfo stages[] = { rig_shader(
		rig, "stages.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL) };
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = { general_group(0) };
	VkRayTracingPipelineCreateInfoKHR info = PIPELINE_OF(stages, groups, 3);
	const struct buffer *indirect = rig_buffer(rig, NULL, sizeof(size));
	struct tables tables;
	VkPipeline pipeline;

	stages[0].pSpecializationInfo = &constants;
	info.pLibraryInfo = &linked;
	pipeline = rig_pipeline(rig, info);
	tables = sheet_tables(s, pipeline);

	rig_begin(rig);
	rig_push(rig, 3, 0, s->tlas.address, s->tlas.address >> 32);
	rig_trace(rig, pipeline, &tables, 0, 1, 1);
	vkCmdUpdateBuffer(rig->commands, indirect->handle, 0, sizeof(size), size);
	rig_barrier(rig);
	CALL(rig, vkCmdTraceRaysIndirectKHR, rig->commands, &tables.generation, &tables.miss,
	     &tables.hit, &tables.callable, indirect->address);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_sheet_sums(s, 3, 6);
}

static void object_space(void **state)
{
	static const float expected[] = {
		0,    4,     0,	     -2,    0,	  0,
		0,    0,     8,	     5,	    6,	  16, /* to the world, by column */
		0,    -0.5f, 0,	     0.25f, 0,	  0,
		0,    0,     0.125f, -1.5f, 2.5f, -2, /* to the object */
		0.5f, 0,     -2,     0,	    0,	  0.125f,
	};
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkPipelineShaderStageCreateInfo stages[] = {
		rig_shader(rig, "spaces.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL),
		rig_shader(rig, "spaces.glsl", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, NULL),
		rig_shader(rig, "spaces.glsl", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "LONE"),
	};
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
		general_group(0), hit_group(1, NO_SHADER, NO_SHADER),
		hit_group(2, NO_SHADER, NO_SHADER)
	};
	VkPipeline pipeline = rig_pipeline(rig, PIPELINE_OF(stages, groups, 1));
	const float *lone_origin = (const float *)s->output->data + 2 * G_N_ELEMENTS(expected);
	struct structure blas = { 0 }, tlas = { 0 };
	VkAccelerationStructureInstanceKHR instance;
	struct tables tables = { 0 };

	assert_non_null(pipeline);
	tables.generation = TABLE(rig, pipeline, { 0, 0 });
	tables.hit = TABLE(rig, pipeline, { 1, 0 }, { 2, 0 });
	rig_begin(rig);
	rig_build_one(rig, &blas, 0, triangles_at(s->vertices->address, 3), 1);
	instance = instance_of(blas.address);
	instance.transform =
		(VkTransformMatrixKHR){ { { 0, -2, 0, 5 }, { 4, 0, 0, 6 }, { 0, 0, 8, 16 } } };
	rig_build_one(rig, &tlas, 0,
		      instances_at(rig_buffer(rig, &instance, sizeof(instance))->address), 1);
	rig_bind(rig, tlas.handle, s->output, NULL);
	rig_trace(rig, pipeline, &tables, 1, 1, 1);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	for (size_t i = 0; i < 2 * G_N_ELEMENTS(expected); i++)
		assert_true(((const float *)s->output->data)[i] ==
			    expected[i % G_N_ELEMENTS(expected)]);
	assert_true(lone_origin[0] == 0.5f && lone_origin[1] == 0 && lone_origin[2] == -2);
}

/* The first ray has no mask left and misses. The table of callables is empty, at no buffer. */
static void ignored_bits_and_an_empty_table(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkPipelineShaderStageCreateInfo stages[] = {
		rig_shader(rig, "operands.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL),
		rig_shader(rig, "stages.glsl", VK_SHADER_STAGE_MISS_BIT_KHR, NULL),
	};
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = { general_group(0),
								general_group(1) };
	VkPipeline pipeline = rig_pipeline(rig, PIPELINE_OF(stages, groups, 1));
	struct tables tables = { .callable.deviceAddress = 0x1000 };

	assert_non_null(pipeline);
	tables.generation = TABLE(rig, pipeline, { 0, 0 });
	tables.miss = TABLE(rig, pipeline, { NO_SHADER, 0 }, { 1, 500 });
	tables.hit = TABLE(rig, pipeline, { NO_SHADER, 0 });
	rig_begin(rig);
	rig_trace(rig, pipeline, &tables, 2, 1, 1);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_memory_equal(s->results, ((uint32_t[]){ 500, 0 }), 8);
}

static VkPipeline make_nv_pipeline(struct rig *rig)
{
	static const char *const names[] = { "generate", "any",	      "closest",
					     "miss",	 "intersect", "call" };
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = { general_group(0), general_group(3),
								hit_group(2, 1, 4),
								general_group(5) };
	g_autoptr(GBytes) library = assemble_file("nv-library.spvasm");
	VkPipelineShaderStageCreateInfo stages[G_N_ELEMENTS(names)];

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		stages[i] = rig_stage(rig, library, VK_SHADER_STAGE_RAYGEN_BIT_KHR << i);
		stages[i].pName = names[i];
	}
	return rig_pipeline(rig, PIPELINE_OF(stages, groups, 1));
}

/* The rays end before the first box's hit, before the second's, and after it. */
static void nv_library_as_from_hlsl(void **state)
{
	static const VkAabbPositionsKHR boxes[] = { { -1, -1, 0.1f, 1, 1, 9 },
						    { -1, -1, 0.2f, 1, 1, 9 } };
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkAccelerationStructureGeometryKHR geometry = {
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
		.geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
		.geometry.aabbs = {
			.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
			.data.deviceAddress = rig_buffer(rig, boxes, sizeof(boxes))->address,
			.stride = sizeof(*boxes),
		},
	};
	VkPipeline pipeline = make_nv_pipeline(rig);
	const struct tables tables = { TABLE(rig, pipeline, { 0, 0 }),
				       TABLE(rig, pipeline, { 1, 0 }),
				       TABLE(rig, pipeline, { 2, 0 }),
				       TABLE(rig, pipeline, { 3, 0 }) };

	rig_bind(rig, rig_scene(rig, geometry, G_N_ELEMENTS(boxes)).handle, s->output, NULL);
	rig_begin(rig);
	rig_trace(rig, pipeline, &tables, 3, 1, 1);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_memory_equal(s->results, ((uint32_t[]){ 70, 71, 202, 0 }), 16);
}

int run_shader_tests(void)
{
	const struct CMUnitTest tests[] = {
		SHEETS_TEST(control_flow_survives_ray_queries),
		SHEETS_TEST(control_flow_survives_traces),
		SHEETS_TEST(recursion_callables_and_records),
		SHEETS_TEST(libraries_constants_and_indirect_trace),
		SHEETS_TEST(stack_size_set_by_the_program),
		SHEETS_TEST(descriptor_index_that_was_uniform),
		SHEETS_TEST(deferred_creation_is_done_at_once),
		SHEETS_TEST(object_space),
		SHEETS_TEST(ignored_bits_and_an_empty_table),
		SHEETS_TEST(nv_library_as_from_hlsl),
	};

	return cmocka_run_group_tests_name("shaders", tests, NULL, NULL);
}
