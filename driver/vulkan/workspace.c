// SPDX-License-Identifier: MIT
/* The layer's own buffers and submissions. */
#include "vulkan/workspace.h"

#include <sys/mman.h>

#include "vulkan/frame.h"
#include "vulkan/queue.h"

#define HUGE_PAGE (2u << 20)

/* The host reads the workspace all the time, so cached memory comes first. */
static uint32_t choose_memory_type(const struct device *device, uint32_t allowed)
{
	const VkMemoryPropertyFlags needed =
		VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
	uint32_t choice = 0;

	for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
		VkMemoryPropertyFlags flags = device->memory.memoryTypes[i].propertyFlags;

		if (!(allowed >> i & 1) || (flags & needed) != needed)
			continue;
		if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
			return i;
		choice = i;
	}
	return choice;
}

static VkResult allocate_memory(struct device *device, struct mapped_buffer *buffer)
{
	const VkMemoryAllocateFlagsInfo flags = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
		.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
	};
	VkMemoryAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
				      .pNext = &flags };
	VkMemoryRequirements needs;

	device->next.GetBufferMemoryRequirements(device->handle, buffer->buffer, &needs);
	info.allocationSize = needs.size;
	info.memoryTypeIndex = choose_memory_type(device, needs.memoryTypeBits);
	return device->next.AllocateMemory(device->handle, &info, NULL, &buffer->memory);
}

VkResult mapped_buffer_create(struct device *device, VkDeviceSize size,
			      struct mapped_buffer *buffer)
{
	const VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = size,
		.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
			 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
			 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
	};
	VkBufferDeviceAddressInfo question = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO
	};
	const struct device_functions *vk = &device->next;
	VkResult result = vk->CreateBuffer(device->handle, &info, NULL, &buffer->buffer);

	if (!result)
		result = allocate_memory(device, buffer);
	if (!result)
		result = vk->BindBufferMemory(device->handle, buffer->buffer, buffer->memory, 0);
	if (result)
		return result;
	question.buffer = buffer->buffer;
	buffer->address = vk->GetBufferDeviceAddress(device->handle, &question);
	return vk->MapMemory(device->handle, buffer->memory, 0, size, 0, (void **)&buffer->bytes);
}

void mapped_buffer_destroy(struct device *device, struct mapped_buffer *buffer)
{
	device->next.DestroyBuffer(device->handle, buffer->buffer, NULL);
	device->next.FreeMemory(device->handle, buffer->memory, NULL);
}

static VkResult create_commands(struct device *device, struct workspace *workspace, uint32_t family)
{
	const VkCommandPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
		.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
		.queueFamilyIndex = family,
	};
	VkCommandBufferAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandBufferCount = 1,
	};
	VkResult result =
		device->next.CreateCommandPool(device->handle, &pool, NULL, &workspace->pool);

	info.commandPool = workspace->pool;
	if (!result)
		result = device->next.AllocateCommandBuffers(device->handle, &info,
							     &workspace->commands);
	return result ?: device->set_loader_data(device->handle, workspace->commands);
}

VkResult workspace_create(struct device *device, uint32_t family)
{
	const VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	struct workspace *workspace = g_new0(struct workspace, 1);
	VkResult result;

	device->workspace = workspace;
	result = mapped_buffer_create(device, WORKSPACE_BYTES, &workspace->memory);
	if (result)
		return result;
	/* Each round sweeps through many pages. This is only a hint, which may well fail. */
	madvise(GSIZE_TO_POINTER(ROUND_UP(GPOINTER_TO_SIZE(workspace->memory.bytes), HUGE_PAGE)),
		WORKSPACE_BYTES - HUGE_PAGE, MADV_HUGEPAGE);
	result = create_commands(device, workspace, family);
	return result ?: device->next.CreateFence(device->handle, &fence, NULL, &workspace->fence);
}

void workspace_destroy(struct device *device)
{
	struct workspace *workspace = device->workspace;

	device->next.DestroyFence(device->handle, workspace->fence, NULL);
	device->next.DestroyCommandPool(device->handle, workspace->pool, NULL);
	mapped_buffer_destroy(device, &workspace->memory);
	g_free(workspace);
}

static void record_full_barrier(const struct device *device)
{
	const VkMemoryBarrier barrier = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
				 VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT,
	};

	device->next.CmdPipelineBarrier(
		device->workspace->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
		VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
		NULL, 0, NULL);
}

VkCommandBuffer workspace_begin(struct device *device)
{
	const VkCommandBufferBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
	};

	if (device->next.BeginCommandBuffer(device->workspace->commands, &info))
		g_error("rtaccel-vulkan: the driver has no memory for a command buffer");
	record_full_barrier(device);
	return device->workspace->commands;
}

VkResult workspace_run(struct device *device)
{
	const VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.commandBufferCount = 1,
		.pCommandBuffers = &device->workspace->commands,
	};

	record_full_barrier(device);
	if (device->next.EndCommandBuffer(device->workspace->commands))
		return device_lose(device, "the driver could not record the layer's commands");
	return queue_run(device, &info);
}
