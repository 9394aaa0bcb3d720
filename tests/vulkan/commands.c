// SPDX-License-Identifier: MIT
/* Command buffers that the layer has to split, and the order of work in the queue. */
#include "sheets.h"

static VkSemaphore make_timeline(struct rig *rig)
{
	const VkSemaphoreTypeCreateInfo type = {
		.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
		.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE
	};
	const VkSemaphoreCreateInfo info = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
					     .pNext = &type };
	VkSemaphore semaphore;

	VK_MUST(vkCreateSemaphore(rig->device, &info, NULL, &semaphore));
	return semaphore;
}

/* Ends rig->commands and submits it, to run when @timeline is at @wait, and to raise that by 1. */
static VkFence submit_after(struct rig *rig, VkSemaphore timeline, uint64_t wait)
{
	const VkFenceCreateInfo fence_info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	const VkCommandBufferSubmitInfo commands = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
		.commandBuffer = rig->commands
	};
	const VkSemaphoreSubmitInfo semaphores[] = {
		{ VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline, wait,
		  VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, 0 },
		{ VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline, wait + 1,
		  VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0 },
	};
	const VkSubmitInfo2 info = { VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
				     NULL,
				     0,
				     1,
				     &semaphores[0],
				     1,
				     &commands,
				     1,
				     &semaphores[1] };
	VkFence fence;

	VK_MUST(vkEndCommandBuffer(rig->commands));
	VK_MUST(vkCreateFence(rig->device, &fence_info, NULL, &fence));
	VK_MUST(vkQueueSubmit2(rig->queue, 1, &info, fence));
	rig->commands = rig_command_buffer(rig, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	return fence;
}

/* The vertices are written after the submission, and reach the build through a copy. */
static void work_waits_for_a_later_signal(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkBufferCopy all = { .size = s->vertices->size }, word = { 0, 4, 4 };
	const struct buffer *staging = rig_buffer(rig, NULL, all.size);
	const struct buffer *vertices = rig_buffer(rig, NULL, all.size);
	const VkSemaphoreSignalInfo signal = { VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
					       make_timeline(rig), 1 };
	const VkSemaphoreWaitInfo last = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
					   NULL,
					   0,
					   1,
					   &signal.semaphore,
					   &(uint64_t){ 3 } };
	struct structure blas = { 0 }, tlas = { 0 };
	VkAccelerationStructureInstanceKHR instance;
	VkFence fences[2];

	rig_begin(rig);
	vkCmdCopyBuffer(rig->commands, staging->handle, vertices->handle, 1, &all);
	rig_barrier(rig);
	rig_build_one(rig, &blas, 0, triangles_at(vertices->address, 3 * SHEETS), SHEETS);
	instance = instance_of(blas.address);
	rig_build_one(rig, &tlas, 0,
		      instances_at(rig_buffer(rig, &instance, sizeof(instance))->address), 1);
	rig_bind(rig, tlas.handle, s->output, NULL);
	rig_push(rig, 5, 0, 0, 0);
	rig_dispatch(rig, sheet_query(s), 1, 1, 1);
	fences[0] = submit_after(rig, signal.semaphore, 1);
	vkCmdCopyBuffer(rig_begin(rig), s->output->handle, s->output->handle, 1, &word);
	fences[1] = submit_after(rig, signal.semaphore, 2);

	assert_int_equal(vkGetFenceStatus(rig->device, fences[0]), VK_NOT_READY);
	assert_int_equal(vkWaitForFences(rig->device, 2, fences, false, 20000000), VK_TIMEOUT);
	assert_int_equal(s->results[0], 0);
	memcpy(staging->data, s->vertices->data, all.size);
	VK_MUST(vkSignalSemaphore(rig->device, &signal));
	VK_MUST(vkWaitForFences(rig->device, 2, fences, false, UINT64_MAX));
	assert_int_equal(s->results[0], 5);
	VK_MUST(vkWaitForFences(rig->device, 2, fences, true, UINT64_MAX));
	assert_int_equal(s->results[1], 5);
	VK_MUST(vkWaitSemaphores(rig->device, &last, UINT64_MAX));

	vkDestroyFence(rig->device, fences[0], NULL);
	vkDestroyFence(rig->device, fences[1], NULL);
	vkDestroySemaphore(rig->device, signal.semaphore, NULL);
}

static void blocked_queue_lets_another_pass(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkSemaphore timeline = make_timeline(rig);
	VkFence fences[2];

	assert_ptr_not_equal(rig->queue, rig->second_queue);
	vkCmdCopyBuffer(rig_begin(rig), s->output->handle, s->output->handle, 1,
			&(VkBufferCopy){ 0, 4, 4 });
	fences[0] = submit_after(rig, timeline, 1);
	VK_MUST(vkQueueWaitIdle(rig->second_queue));

	rig->queue = rig->second_queue;
	rig_begin(rig);
	rig_push(rig, 4, 0, 0, 0);
	rig_dispatch(rig, sheet_query(s), 1, 1, 1);
	fences[1] = submit_after(rig, timeline, 0);
	VK_MUST(vkWaitForFences(rig->device, 2, fences, true, UINT64_MAX));
	assert_int_equal(s->results[1], 4);

	vkDestroyFence(rig->device, fences[0], NULL);
	vkDestroyFence(rig->device, fences[1], NULL);
	vkDestroySemaphore(rig->device, timeline, NULL);
}

/* The program signals the timeline only once it has the result. */
static void query_result_before_a_later_signal(void **state)
{
	const VkQueryType type = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR;
	const VkQueryPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
					     .queryType = type,
					     .queryCount = 1 };
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkSemaphoreSignalInfo signal = { VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
					       make_timeline(rig), 2 };
	VkFence fences[2];
	VkQueryPool pool;
	uint32_t size = 0;

	VK_MUST(vkCreateQueryPool(rig->device, &info, NULL, &pool));
	vkCmdResetQueryPool(rig_begin(rig), pool, 0, 1);
	CALL(rig, vkCmdWriteAccelerationStructuresPropertiesKHR, rig->commands, 1, &s->tlas.handle,
	     type, pool, 0);
	fences[0] = submit_after(rig, signal.semaphore, 0);
	rig_begin(rig);
	fences[1] = submit_after(rig, signal.semaphore, 2);

	VK_MUST(vkGetQueryPoolResults(rig->device, pool, 0, 1, sizeof(size), &size, sizeof(size),
				      VK_QUERY_RESULT_WAIT_BIT));
	assert_int_not_equal(size, 0);
	VK_MUST(vkWaitForFences(rig->device, 1, fences, true, UINT64_MAX));
	VK_MUST(vkSignalSemaphore(rig->device, &signal));
	VK_MUST(vkWaitForFences(rig->device, 2, fences, true, UINT64_MAX));

	vkDestroyFence(rig->device, fences[0], NULL);
	vkDestroyFence(rig->device, fences[1], NULL);
	vkDestroySemaphore(rig->device, signal.semaphore, NULL);
	vkDestroyQueryPool(rig->device, pool, NULL);
}

/* The second batch and the host both wait for values that the program now never signals. */
static void waits_end_when_the_device_is_lost(void **state)
{
	struct rig *rig = &((struct sheets *)*state)->rig;
	const VkSemaphoreSignalInfo signal = { VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
					       make_timeline(rig), 1 };
	const VkSemaphoreWaitInfo never = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
					    .semaphoreCount = 1,
					    .pSemaphores = &signal.semaphore,
					    .pValues = &(uint64_t){ 9 } };
	struct structure blas = { 0 };
	struct listener listener;
	VkFence fences[2];
	VkResult result;

	rig_begin(rig);
	rig_build_one(rig, &blas, 0, triangles_at(0x1000, 3), 1);
	fences[0] = submit_after(rig, signal.semaphore, 1);
	rig_begin(rig);
	fences[1] = submit_after(rig, signal.semaphore, 5);

	listener = listen_to_stderr();
	VK_MUST(vkSignalSemaphore(rig->device, &signal));
	result = vkWaitSemaphores(rig->device, &never, UINT64_MAX);
	assert_refused(listener, result == VK_ERROR_DEVICE_LOST, "0x1000");
	assert_int_equal(vkWaitForFences(rig->device, 2, fences, true, UINT64_MAX), result);
	assert_int_equal(vkDeviceWaitIdle(rig->device), result);

	vkDestroyFence(rig->device, fences[0], NULL);
	vkDestroyFence(rig->device, fences[1], NULL);
	vkDestroySemaphore(rig->device, signal.semaphore, NULL);
}

/* A binary semaphore orders two queues, and an event reaches from one segment to a later one. */
static void binary_semaphore_and_event(void **state)
{
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR;
	const VkSemaphoreCreateInfo binary = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };
	const VkEventCreateInfo unset = { .sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO };
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkCommandBuffer second = rig_command_buffer(rig, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	VkCommandBuffer first = rig_begin(rig);
	VkSemaphore semaphore;
	const VkSubmitInfo submissions[] = {
		{ VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 0, NULL, NULL, 1, &first, 1, &semaphore },
		{ VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &semaphore, &stage, 1, &second, 0, NULL },
	};
	VkEvent event;

	VK_MUST(vkCreateSemaphore(rig->device, &binary, NULL, &semaphore));
	VK_MUST(vkCreateEvent(rig->device, &unset, NULL, &event));
	vkCmdSetEvent(first, event, stage);
	rig_push(rig, 7, 0, 0, 0);
	rig_dispatch(rig, sheet_query(s), 1, 1, 1);
	vkCmdWaitEvents(first, 1, &event, stage, stage, 0, NULL, 0, NULL, 0, NULL);
	VK_MUST(vkEndCommandBuffer(first));
	rig->commands = second;
	vkCmdCopyBuffer(rig_begin(rig), s->output->handle, s->output->handle, 1,
			&(VkBufferCopy){ 0, 4, 4 });
	VK_MUST(vkEndCommandBuffer(second));

	VK_MUST(vkQueueSubmit(rig->queue, 1, &submissions[0], VK_NULL_HANDLE));
	VK_MUST(vkQueueSubmit(rig->second_queue, 1, &submissions[1], VK_NULL_HANDLE));
	VK_MUST(vkQueueWaitIdle(rig->second_queue));
	assert_int_equal(s->results[1], 7);
	assert_int_equal(vkGetEventStatus(rig->device, event), VK_EVENT_SET);
	vkDestroyEvent(rig->device, event, NULL);
	vkDestroySemaphore(rig->device, semaphore, NULL);
}

/* The validation layer would object to a handle of ours, or to a label in a finished segment. */
static void names_and_labels(void **state)
{
	const VkDebugUtilsLabelEXT label = { .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
					     .pLabelName = "build" };
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkDebugUtilsObjectNameInfoEXT name = {
		VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
		VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, (uintptr_t)s->tlas.handle, "sheets"
	};
	struct structure blas = { 0 };

	assert_int_equal(CALL(rig, vkSetDebugUtilsObjectNameEXT, rig->device, &name), VK_SUCCESS);
	CALL(rig, vkCmdBeginDebugUtilsLabelEXT, rig_begin(rig), &label);
	rig_build_one(rig, &blas, 0, triangles_at(s->vertices->address, 3), 1);
	CALL(rig, vkCmdEndDebugUtilsLabelEXT, rig->commands);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
}

static VkPipeline make_vertex_pipeline(struct rig *rig)
{
	const VkPipelineShaderStageCreateInfo stage =
		rig_shader(rig, "plain.glsl", VK_SHADER_STAGE_VERTEX_BIT, "NO_RAYS");
	const VkPipelineVertexInputStateCreateInfo input = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
	};
	const VkPipelineInputAssemblyStateCreateInfo assembly = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
	};
	const VkPipelineRasterizationStateCreateInfo rasterization = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
		.rasterizerDiscardEnable = true,
		.lineWidth = 1,
	};
	const VkDynamicState topology = VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY;
	const VkPipelineDynamicStateCreateInfo dynamic = {
		VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 1, &topology
	};
	const VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
		.stageCount = 1,
		.pStages = &stage,
		.pVertexInputState = &input,
		.pInputAssemblyState = &assembly,
		.pRasterizationState = &rasterization,
		.pDynamicState = &dynamic,
		.layout = rig->layout,
	};
	VkPipeline pipeline;

	VK_MUST(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
	vkDestroyShaderModule(rig->device, stage.module, NULL);
	g_ptr_array_add(rig->pipelines, pipeline);
	return pipeline;
}

/* The validation layer would find any state that was missing at the draw or the dispatch. */
static void state_outlasts_a_build(void **state)
{
	const VkRenderingInfo rendering = { .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
					    .renderArea.extent = { 1, 1 },
					    .layerCount = 1 };
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkPipeline compute = rig_compute_pipeline(
		rig, rig_shader(rig, "plain.glsl", VK_SHADER_STAGE_COMPUTE_BIT, "NO_RAYS"));
	VkCommandBuffer commands = rig_begin(rig);
	struct structure blas = { 0 };

	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, make_vertex_pipeline(rig));
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rig->layout, 0, 1,
				&rig->set, 0, NULL);
	vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
	rig_push(rig, 11, 0, 0, 0);
	rig_dispatch(rig, compute, 1, 1, 1);
	rig_push(rig, 22, 1, 0, 0);
	rig_build_one(rig, &blas, 0, triangles_at(s->vertices->address, 3), 1);
	vkCmdDispatch(commands, 1, 1, 1);
	vkCmdPushConstants(commands, rig->layout, ALL_STAGES, 4, 4, &(uint32_t){ 2 });
	vkCmdBeginRendering(commands, &rendering);
	vkCmdDraw(commands, 3, 1, 0, 0);
	vkCmdEndRendering(commands);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_memory_equal(s->results, ((uint32_t[]){ 11, 22, 22, 0 }), 16);
}

static void secondary_base_and_indirect_dispatches(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const struct buffer *size = rig_buffer(rig, (uint32_t[]){ 0, 2, 1, 1 }, 16);
	VkCommandBuffer primary = rig->commands;
	VkCommandBuffer secondary = rig_command_buffer(rig, VK_COMMAND_BUFFER_LEVEL_SECONDARY);

	rig->commands = secondary;
	rig_begin(rig);
	rig_push(rig, 1, 0, 0, 0);
	rig_dispatch(rig, sheet_query(s), 1, 1, 1);
	rig_push(rig, 2, 0, 0, 0);
	vkCmdDispatchBase(secondary, 2, 0, 0, 1, 1, 1);
	rig_push(rig, 3, 3, 0, 0);
	vkCmdDispatchIndirect(secondary, size->handle, 4);
	VK_MUST(vkEndCommandBuffer(secondary));

	rig->commands = primary;
	vkCmdExecuteCommands(rig_begin(rig), 1, &secondary);
	assert_int_equal(rig_run(rig), VK_SUCCESS);
	assert_memory_equal(s->results, ((uint32_t[]){ 1, 0, 2, 3, 3, 0 }), 24);
}

static void push_template_with_a_layout_that_is_gone(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const struct descriptors {
		VkDescriptorBufferInfo output;
		VkAccelerationStructureKHR tlas;
	} data = { { s->output->handle, 0, VK_WHOLE_SIZE }, s->tlas.handle };
	const VkDescriptorUpdateTemplateEntry entries[] = {
		{ BINDING_TLAS, 0, 1, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
		  offsetof(struct descriptors, tlas), 0 },
		{ BINDING_OUTPUT, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 0, 0 },
	};
	VkDescriptorSetLayout set_layout =
		rig_set_layout(rig, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
	const VkDescriptorUpdateTemplateCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
		.descriptorUpdateEntryCount = G_N_ELEMENTS(entries),
		.pDescriptorUpdateEntries = entries,
		.templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
		.pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
		.pipelineLayout = rig_pipeline_layout(rig, set_layout),
	};
	const VkSubmitInfo submission = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
					  .commandBufferCount = 1,
					  .pCommandBuffers = &rig->commands };
	VkPipelineLayout usual = rig->layout;
	VkDescriptorUpdateTemplate pattern;

	rig->layout = info.pipelineLayout;
	VK_MUST(vkCreateDescriptorUpdateTemplate(rig->device, &info, NULL, &pattern));
	vkCmdBindPipeline(rig_begin(rig), VK_PIPELINE_BIND_POINT_COMPUTE, sheet_query(s));
	CALL(rig, vkCmdPushDescriptorSetWithTemplateKHR, rig->commands, pattern, rig->layout, 0,
	     &data);
	rig_push(rig, 6, 0, 0, 0);
	vkCmdDispatch(rig->commands, 1, 1, 1);
	VK_MUST(vkEndCommandBuffer(rig->commands));
	vkDestroyDescriptorUpdateTemplate(rig->device, pattern, NULL);
	vkDestroyPipelineLayout(rig->device, rig->layout, NULL);
	rig->layout = usual;

	for (int again = 0; again < 2; again++) {
		s->results[0] = 0;
		VK_MUST(vkQueueSubmit(rig->queue, 1, &submission, VK_NULL_HANDLE));
		VK_MUST(vkDeviceWaitIdle(rig->device));
		assert_int_equal(s->results[0], 6);
	}
	vkDestroyDescriptorSetLayout(rig->device, set_layout, NULL);
}

int run_command_tests(void)
{
	const struct CMUnitTest tests[] = {
		SHEETS_TEST(work_waits_for_a_later_signal),
		SHEETS_TEST(blocked_queue_lets_another_pass),
		SHEETS_TEST(query_result_before_a_later_signal),
		SHEETS_TEST(waits_end_when_the_device_is_lost),
		SHEETS_TEST(binary_semaphore_and_event),
		SHEETS_TEST(names_and_labels),
		SHEETS_TEST(state_outlasts_a_build),
		SHEETS_TEST(secondary_base_and_indirect_dispatches),
		SHEETS_TEST(push_template_with_a_layout_that_is_gone),
	};

	return cmocka_run_group_tests_name("commands", tests, NULL, NULL);
}
