// SPDX-License-Identifier: MIT
/* The life of a command buffer, and its division into segments. */
#include "vulkan/command-buffer.h"

static void add_segment(struct command_buffer *buffer, VkCommandBuffer commands)
{
	struct segment *segment = arena_alloc(buffer->arena, sizeof(*segment));

	segment->commands = commands;
	g_ptr_array_add(buffer->segments, segment);
	buffer->current = commands;
}

/* The program has the pool to itself at each of our callers, so we may use it too. */
static void clear(struct command_buffer *buffer)
{
	struct device *device = buffer->device;

	for_each(struct segment, segment, buffer->segments)
		if (segment->commands != buffer->handle)
			device->next.FreeCommandBuffers(device->handle, buffer->pool, 1,
							&segment->commands);
	clear_state(buffer);
	g_ptr_array_set_size(buffer->segments, 0);
	g_ptr_array_set_size(buffer->arena, 0);
	buffer->result = VK_SUCCESS;
	buffer->open_scopes = 0;
	add_segment(buffer, buffer->handle);
}

static VkResult allocate_command_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
					 VkCommandBuffer *handles)
{
	struct device *device = device_find(handle);
	VkResult result = device->next.AllocateCommandBuffers(handle, info, handles);

	for (uint32_t i = 0; !result && i < info->commandBufferCount; i++) {
		struct command_buffer *buffer = g_new(struct command_buffer, 1);

		*buffer = (struct command_buffer){
			.device = device,
			.handle = handles[i],
			.pool = info->commandPool,
			.level = info->level,
			.segments = g_ptr_array_new(),
			.arena = arena_new(),
			.state = g_ptr_array_new(),
			.held_layouts = g_ptr_array_new(),
		};
		add_segment(buffer, handles[i]);
		handle_map_set(handles[i], buffer);
		g_mutex_lock(&device->lock);
		g_hash_table_add(device->command_buffers, buffer);
		g_mutex_unlock(&device->lock);
	}
	return result;
}

static void forget(struct command_buffer *buffer)
{
	clear(buffer);
	handle_map_set(buffer->handle, NULL);
	g_mutex_lock(&buffer->device->lock);
	g_hash_table_remove(buffer->device->command_buffers, buffer);
	g_mutex_unlock(&buffer->device->lock);
	g_ptr_array_unref(buffer->segments);
	g_ptr_array_unref(buffer->arena);
	g_ptr_array_unref(buffer->state);
	g_ptr_array_unref(buffer->held_layouts);
	g_free(buffer);
}

static void free_command_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
				 const VkCommandBuffer *handles)
{
	for (uint32_t i = 0; i < count; i++)
		if (handles[i])
			forget(command_buffer_find(handles[i]));
	device_find(handle)->next.FreeCommandBuffers(handle, pool, count, handles);
}

static void for_each_in_pool(struct device *device, VkCommandPool pool,
			     void (*visit)(struct command_buffer *buffer))
{
	g_autoptr(GPtrArray) members = g_ptr_array_new();
	GHashTableIter all;
	void *item;

	g_mutex_lock(&device->lock);
	g_hash_table_iter_init(&all, device->command_buffers);
	while (g_hash_table_iter_next(&all, &item, NULL))
		if (((struct command_buffer *)item)->pool == pool)
			g_ptr_array_add(members, item);
	g_mutex_unlock(&device->lock);
	for_each(struct command_buffer, buffer, members)
		visit(buffer);
}

static void destroy_command_pool(VkDevice handle, VkCommandPool pool,
				 const VkAllocationCallbacks *allocator)
{
	for_each_in_pool(device_find(handle), pool, forget);
	device_find(handle)->next.DestroyCommandPool(handle, pool, allocator);
}

static VkResult reset_command_pool(VkDevice handle, VkCommandPool pool,
				   VkCommandPoolResetFlags flags)
{
	for_each_in_pool(device_find(handle), pool, clear);
	return device_find(handle)->next.ResetCommandPool(handle, pool, flags);
}

static VkResult reset_command_buffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
	struct command_buffer *buffer = command_buffer_find(handle);

	clear(buffer);
	return buffer->device->next.ResetCommandBuffer(handle, flags);
}

static VkResult begin_command_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	struct command_buffer *buffer = command_buffer_find(handle);

	clear(buffer);
	buffer->usage = info->flags;
	return buffer->device->next.BeginCommandBuffer(handle, info);
}

static VkResult end_command_buffer(VkCommandBuffer handle)
{
	struct command_buffer *buffer = command_buffer_find(handle);

	return buffer->device->next.EndCommandBuffer(buffer->current) ?: buffer->result;
}

void refuse_command(struct command_buffer *buffer, const char *command, const char *why)
{
	buffer->result = refuse(VK_ERROR_UNKNOWN, "%s: %s", command, why);
}

static VkResult start_segment(struct command_buffer *buffer)
{
	const VkCommandBufferAllocateInfo allocation = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = buffer->pool,
		.level = buffer->level,
		.commandBufferCount = 1,
	};
	/* No step is allowed in a render pass, so a secondary one has nothing to inherit. */
	const VkCommandBufferInheritanceInfo inheritance = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
	};
	const VkCommandBufferBeginInfo begin = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = buffer->usage,
		.pInheritanceInfo = &inheritance,
	};
	struct device *device = buffer->device;
	VkCommandBuffer commands;
	VkResult result =
		device->next.AllocateCommandBuffers(device->handle, &allocation, &commands);

	if (result)
		return result;
	add_segment(buffer, commands);
	result = device->set_loader_data(device->handle, commands);
	return result ?: device->next.BeginCommandBuffer(commands, &begin);
}

void add_step(struct command_buffer *buffer, const struct step *step)
{
	struct segment *ending = buffer->segments->pdata[buffer->segments->len - 1];

	if (buffer->open_scopes)
		refuse_command(buffer, step->command,
			       "not supported during a query or conditional rendering");
	if (!buffer->result)
		buffer->result = start_segment(buffer);
	if (buffer->result)
		return;
	ending->step = step;
	buffer->result = buffer->device->next.EndCommandBuffer(ending->commands);
	replay_state(snapshot_state(buffer, STATE_GRAPHICS | STATE_COMPUTE), buffer->device,
		     buffer->current);
}

static void cmd_execute_commands(VkCommandBuffer handle, uint32_t count,
				 const VkCommandBuffer *secondaries)
{
	struct command_buffer *buffer = command_buffer_find(handle);

	/* Vulkan leaves the state undefined after this. */
	g_ptr_array_set_size(buffer->state, 0);
	for (uint32_t i = 0; i < count; i++) {
		const struct command_buffer *secondary = command_buffer_find(secondaries[i]);

		for_each(const struct segment, segment, secondary->segments) {
			buffer->device->next.CmdExecuteCommands(buffer->current, 1,
								&segment->commands);
			if (segment->step)
				add_step(buffer, segment->step);
		}
	}
}

const struct entry_point command_buffer_entry_points[] = {
	ENTRY_POINT(vkAllocateCommandBuffers, allocate_command_buffers),
	ENTRY_POINT(vkFreeCommandBuffers, free_command_buffers),
	ENTRY_POINT(vkDestroyCommandPool, destroy_command_pool),
	ENTRY_POINT(vkResetCommandPool, reset_command_pool),
	ENTRY_POINT(vkResetCommandBuffer, reset_command_buffer),
	ENTRY_POINT(vkBeginCommandBuffer, begin_command_buffer),
	ENTRY_POINT(vkEndCommandBuffer, end_command_buffer),
	ENTRY_POINT(vkCmdExecuteCommands, cmd_execute_commands),
	{ 0 },
};
