// SPDX-License-Identifier: MIT
/*
 * The state of a command buffer, kept as the commands that set it. They are repeated at the start
 * of each segment, and before kernels. generate.py writes those that only concern graphics.
 */
#include "vulkan/command-buffer.h"
#include "vulkan/descriptor.h"
#include "vulkan/pipeline.h"

/* Vulkan lets a program destroy a layout once it has been recorded, but we still replay it. */
struct held_layout {
	unsigned int holds;
	bool destroyed;
};

struct bound_pipeline {
	struct state_command base;
	VkPipelineBindPoint point;
	VkPipeline pipeline;
};

struct bound_sets {
	struct state_command base;
	VkPipelineBindPoint point;
	VkPipelineLayout layout;
	uint32_t first, count, offset_count;
	const VkDescriptorSet *sets;
	const uint32_t *offsets;
};

struct pushed_constants {
	struct state_command base;
	VkPipelineLayout layout;
	uint32_t offset, size;
	const void *values;
};

struct pushed_descriptors {
	struct state_command base;
	VkPipelineBindPoint point;
	VkPipelineLayout layout;
	uint32_t set, count;
	const VkWriteDescriptorSet *writes;
};

static VkPipelineLayout hold_layout(struct command_buffer *buffer, VkPipelineLayout layout)
{
	struct device *device = buffer->device;
	struct held_layout *held;

	if (g_ptr_array_find(buffer->held_layouts, layout, NULL))
		return layout;
	g_ptr_array_add(buffer->held_layouts, layout);
	g_mutex_lock(&device->lock);
	held = g_hash_table_lookup(device->held_layouts, layout) ?: g_new0(struct held_layout, 1);
	if (!held->holds++)
		g_hash_table_insert(device->held_layouts, layout, held);
	g_mutex_unlock(&device->lock);
	return layout;
}

static void release_layout(struct device *device, VkPipelineLayout layout)
{
	struct held_layout *held;
	bool destroy = false;

	g_mutex_lock(&device->lock);
	held = g_hash_table_lookup(device->held_layouts, layout);
	if (!--held->holds) {
		destroy = held->destroyed;
		g_hash_table_remove(device->held_layouts, layout);
	}
	g_mutex_unlock(&device->lock);
	if (destroy)
		device->next.DestroyPipelineLayout(device->handle, layout, NULL);
}

static void destroy_pipeline_layout(VkDevice handle, VkPipelineLayout layout,
				    const VkAllocationCallbacks *allocator G_GNUC_UNUSED)
{
	struct device *device = device_find(handle);
	struct held_layout *held;

	g_mutex_lock(&device->lock);
	held = g_hash_table_lookup(device->held_layouts, layout);
	if (held)
		held->destroyed = true;
	g_mutex_unlock(&device->lock);
	if (!held)
		device->next.DestroyPipelineLayout(handle, layout, NULL);
}

/*
 * A stage may have only one range of push constants, and all ray-tracing stages become one stage.
 * So every layout gets a single range for all stages.
 */
static VkResult create_pipeline_layout(VkDevice handle, const VkPipelineLayoutCreateInfo *original,
				       const VkAllocationCallbacks *allocator G_GNUC_UNUSED,
				       VkPipelineLayout *layout)
{
	VkPushConstantRange all = { .stageFlags = VK_SHADER_STAGE_ALL };
	VkPipelineLayoutCreateInfo info = *original;

	for (uint32_t i = 0; i < info.pushConstantRangeCount; i++)
		all.size = MAX(all.size, info.pPushConstantRanges[i].offset +
						 info.pPushConstantRanges[i].size);
	info.pushConstantRangeCount = !!all.size;
	info.pPushConstantRanges = &all;
	return device_find(handle)->next.CreatePipelineLayout(handle, &info, NULL, layout);
}

void clear_state(struct command_buffer *buffer)
{
	for_each(struct VkPipelineLayout_T, layout, buffer->held_layouts)
		release_layout(buffer->device, layout);
	g_ptr_array_set_size(buffer->held_layouts, 0);
	g_ptr_array_set_size(buffer->state, 0);
	buffer->compute = buffer->ray_tracing = NULL;
	buffer->stack_size = 0;
}

void set_state(struct command_buffer *buffer, struct state_command *command)
{
	for_each(struct state_command, old, buffer->state) {
		if (old->replay == command->replay && old->scopes == command->scopes &&
		    old->key[0] == command->key[0] && old->key[1] == command->key[1]) {
			g_ptr_array_remove(buffer->state, old);
			break;
		}
	}
	g_ptr_array_add(buffer->state, command);
	if (command->scopes != STATE_RAY_TRACING)
		command->replay(command, buffer->device, buffer->current);
}

const struct state_command *const *snapshot_state(struct command_buffer *buffer,
						  unsigned int scopes)
{
	const struct state_command **snapshot =
		arena_alloc(buffer->arena, (buffer->state->len + 1) * sizeof(*snapshot));
	size_t count = 0;

	for_each(const struct state_command, command, buffer->state)
		if (command->scopes & scopes)
			snapshot[count++] = command;
	return snapshot;
}

void replay_state(const struct state_command *const *snapshot, const struct device *device,
		  VkCommandBuffer to)
{
	for (; *snapshot; snapshot++)
		(*snapshot)->replay(*snapshot, device, to);
}

static unsigned int scope_of(VkPipelineBindPoint point)
{
	if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
		return STATE_RAY_TRACING;
	return point == VK_PIPELINE_BIND_POINT_COMPUTE ? STATE_COMPUTE : STATE_GRAPHICS;
}

static VkPipelineBindPoint lower_bind_point(VkPipelineBindPoint point)
{
	return scope_of(point) == STATE_RAY_TRACING ? VK_PIPELINE_BIND_POINT_COMPUTE : point;
}

#define SET_STATE(buffer, command) \
	set_state(buffer, arena_copy((buffer)->arena, &(command), sizeof(command)))

static void replay_pipeline(const struct state_command *base, const struct device *device,
			    VkCommandBuffer to)
{
	const struct bound_pipeline *bound = (const void *)base;

	if (bound->pipeline)
		device->next.CmdBindPipeline(to, bound->point, bound->pipeline);
}

static void cmd_bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
			      VkPipeline pipeline)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	const struct pipeline *ours = object_find(buffer->device, pipeline);
	const struct bound_pipeline bound = {
		.base = { .replay = replay_pipeline, .scopes = scope_of(point) },
		.point = point,
		.pipeline = ours ? VK_NULL_HANDLE : pipeline,
	};

	if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
		buffer->compute = ours;
	if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
		buffer->ray_tracing = ours;
	SET_STATE(buffer, bound);
}

static void replay_sets(const struct state_command *base, const struct device *device,
			VkCommandBuffer to)
{
	const struct bound_sets *bound = (const void *)base;

	device->next.CmdBindDescriptorSets(to, bound->point, bound->layout, bound->first,
					   bound->count, bound->sets, bound->offset_count,
					   bound->offsets);
}

static void cmd_bind_descriptor_sets(VkCommandBuffer handle, VkPipelineBindPoint point,
				     VkPipelineLayout layout, uint32_t first, uint32_t count,
				     const VkDescriptorSet *sets, uint32_t offset_count,
				     const uint32_t *offsets)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	const struct bound_sets bound = {
		.base = { replay_sets, scope_of(point), { first, count } },
		.point = lower_bind_point(point),
		.layout = hold_layout(buffer, layout),
		.first = first,
		.count = count,
		.sets = arena_copy(buffer->arena, sets, count * sizeof(*sets)),
		.offset_count = offset_count,
		.offsets = arena_copy(buffer->arena, offsets, offset_count * sizeof(*offsets)),
	};

	SET_STATE(buffer, bound);
}

static void replay_constants(const struct state_command *base, const struct device *device,
			     VkCommandBuffer to)
{
	const struct pushed_constants *pushed = (const void *)base;

	device->next.CmdPushConstants(to, pushed->layout, VK_SHADER_STAGE_ALL, pushed->offset,
				      pushed->size, pushed->values);
}

static void cmd_push_constants(VkCommandBuffer handle, VkPipelineLayout layout,
			       VkShaderStageFlags stages G_GNUC_UNUSED, uint32_t offset,
			       uint32_t size, const void *values)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	const struct pushed_constants pushed = {
		.base = { replay_constants,
			  STATE_GRAPHICS | STATE_COMPUTE | STATE_RAY_TRACING,
			  { offset, size } },
		.layout = hold_layout(buffer, layout),
		.offset = offset,
		.size = size,
		.values = arena_copy(buffer->arena, values, size),
	};

	SET_STATE(buffer, pushed);
}

static void replay_descriptors(const struct state_command *base, const struct device *device,
			       VkCommandBuffer to)
{
	const struct pushed_descriptors *pushed = (const void *)base;

	device->next.CmdPushDescriptorSetKHR(to, pushed->point, pushed->layout, pushed->set,
					     pushed->count, pushed->writes);
}

/* Each write is a command of its own, so that a later one to the same descriptors replaces it. */
static void cmd_push_descriptor_set(VkCommandBuffer handle, VkPipelineBindPoint point,
				    VkPipelineLayout layout, uint32_t set, uint32_t count,
				    const VkWriteDescriptorSet *writes)
{
	struct command_buffer *buffer = command_buffer_find(handle);

	for (const VkWriteDescriptorSet *write = writes; write < writes + count; write++) {
		const struct pushed_descriptors pushed = {
			.base = { replay_descriptors,
				  scope_of(point),
				  { (uint64_t)set << 32 | write->dstBinding,
				    (uint64_t)write->dstArrayElement << 32 |
					    write->descriptorCount } },
			.point = lower_bind_point(point),
			.layout = hold_layout(buffer, layout),
			.set = set,
			.count = 1,
			.writes = lower_writes(buffer->arena, write, 1),
		};

		SET_STATE(buffer, pushed);
	}
}

static void cmd_push_with_template(VkCommandBuffer handle,
				   VkDescriptorUpdateTemplate pattern_handle,
				   VkPipelineLayout layout, uint32_t set, const void *data)
{
	const struct update_template *pattern = (const void *)pattern_handle;
	g_autoptr(GPtrArray) arena = arena_new();

	cmd_push_descriptor_set(handle, pattern->point, layout, set, pattern->count,
				expand_template(arena, pattern, VK_NULL_HANDLE, data));
}

static void cmd_set_stack_size(VkCommandBuffer handle, uint32_t size)
{
	command_buffer_find(handle)->stack_size = size;
}

const struct entry_point state_entry_points[] = {
	ENTRY_POINT(vkCreatePipelineLayout, create_pipeline_layout),
	ENTRY_POINT(vkDestroyPipelineLayout, destroy_pipeline_layout),
	ENTRY_POINT(vkCmdBindPipeline, cmd_bind_pipeline),
	ENTRY_POINT(vkCmdBindDescriptorSets, cmd_bind_descriptor_sets),
	ENTRY_POINT(vkCmdPushConstants, cmd_push_constants),
	ENTRY_POINT(vkCmdPushDescriptorSetKHR, cmd_push_descriptor_set),
	ENTRY_POINT(vkCmdPushDescriptorSetWithTemplateKHR, cmd_push_with_template),
	ENTRY_POINT(vkCmdSetRayTracingPipelineStackSizeKHR, cmd_set_stack_size),
	{ 0 },
};
