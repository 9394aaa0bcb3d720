// SPDX-License-Identifier: MIT
/* The program's buffers. They need not be mappable, so their bytes go through the workspace. */
#include "vulkan/buffer.h"

#include <inttypes.h>

#include "vulkan/frame.h"
#include "vulkan/lower.h"
#include "vulkan/workspace.h"

/* Buffers may share an address, so the handle breaks ties. */
static int compare_ranges(const void *first, const void *second)
{
	const struct buffer_range *a = first, *b = second;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return memcmp(&a->buffer, &b->buffer, sizeof(a->buffer));
}

void buffers_init(struct device *device)
{
	device->buffers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	device->buffers_by_address = g_tree_new(compare_ranges);
}

void buffers_finish(struct device *device)
{
	g_tree_unref(device->buffers_by_address);
	g_hash_table_unref(device->buffers);
}

static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *original,
			      const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
	struct device *device = device_find(handle);
	VkBufferCreateInfo info = *original;
	struct buffer_range *range;
	VkResult result;

	info.usage = lower_buffer_usage(info.usage);
	result = device->next.CreateBuffer(handle, &info, allocator, buffer);
	if (result)
		return result;
	range = g_new(struct buffer_range, 1);
	*range = (struct buffer_range){ .buffer = *buffer, .size = info.size };
	g_mutex_lock(&device->lock);
	g_hash_table_insert(device->buffers, *buffer, range);
	g_mutex_unlock(&device->lock);
	return VK_SUCCESS;
}

static void destroy_buffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
	struct device *device = device_find(handle);
	struct buffer_range *range;

	g_mutex_lock(&device->lock);
	range = g_hash_table_lookup(device->buffers, buffer);
	if (range)
		g_tree_remove(device->buffers_by_address, range);
	g_hash_table_remove(device->buffers, buffer);
	g_mutex_unlock(&device->lock);
	device->next.DestroyBuffer(handle, buffer, allocator);
}

static VkDeviceAddress get_buffer_address(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
	struct device *device = device_find(handle);
	VkDeviceAddress address = device->next.GetBufferDeviceAddress(handle, info);
	struct buffer_range *range;

	g_mutex_lock(&device->lock);
	range = g_hash_table_lookup(device->buffers, info->buffer);
	if (range && !range->address) {
		range->address = address;
		g_tree_insert(device->buffers_by_address, range, range);
	}
	g_mutex_unlock(&device->lock);
	return address;
}

/* Buffers may overlap, so the nearest one below @address need not be the one that holds it. */
static bool find_range(GTree *tree, VkDeviceAddress address, uint64_t size,
		       struct buffer_range *found)
{
	const struct buffer_range beyond = { .address = address + 1 };
	GTreeNode *node = g_tree_lower_bound(tree, &beyond);

	node = node ? g_tree_node_previous(node) : g_tree_node_last(tree);
	for (; node; node = g_tree_node_previous(node)) {
		*found = *(const struct buffer_range *)g_tree_node_key(node);
		if (size <= found->size && address - found->address <= found->size - size)
			return true;
	}
	return false;
}

VkResult buffer_locate(struct device *device, VkDeviceAddress address, uint64_t least,
		       uint64_t most, const char *what, struct transfer *transfer)
{
	struct buffer_range range;
	uint64_t offset;
	bool found;

	g_mutex_lock(&device->lock);
	found = find_range(device->buffers_by_address, address, most, &range) ||
		find_range(device->buffers_by_address, address, least, &range);
	g_mutex_unlock(&device->lock);
	if (!found)
		return device_lose(device,
				   "%s: no buffer holds the %" PRIu64 " bytes at 0x%" PRIx64, what,
				   least, address);
	offset = address - range.address;
	*transfer = (struct transfer){ range.buffer, offset, MIN(most, range.size - offset), NULL };
	return VK_SUCCESS;
}

/* Reads as much as the workspace holds, and advances @next past it. */
static VkResult read_some(struct device *device, struct transfer *next, const struct transfer *end)
{
	const struct mapped_buffer *staging = &device->workspace->memory;
	VkCommandBuffer commands = workspace_begin(device);
	struct transfer *transfer;
	uint64_t used = 0;
	VkResult result;

	for (transfer = next; transfer < end && used < WORKSPACE_BYTES; transfer++) {
		VkBufferCopy copy = { transfer->offset, used,
				      MIN(transfer->size, WORKSPACE_BYTES - used) };

		if (copy.size)
			device->next.CmdCopyBuffer(commands, transfer->buffer, staging->buffer, 1,
						   &copy);
		used += copy.size;
	}
	result = workspace_run(device);

	for (uint64_t done = 0; !result && done < used; next++) {
		uint64_t size = MIN(next->size, used - done);

		if (!size)
			continue;
		memcpy(next->host, staging->bytes + done, size);
		*next = (struct transfer){ next->buffer, next->offset + size, next->size - size,
					   (char *)next->host + size };
		done += size;
	}
	return result;
}

VkResult buffers_read(struct device *device, const struct transfer *transfers, size_t count)
{
	g_autofree struct transfer *left = g_memdup2(transfers, count * sizeof(*transfers));
	VkResult result = VK_SUCCESS;

	for (size_t i = 0; i < count; i++)
		while (left[i].size && !result)
			result = read_some(device, &left[i], left + count);
	return result;
}

VkResult buffer_read_at(struct device *device, VkDeviceAddress address, void *data, uint64_t size,
			const char *what)
{
	struct transfer transfer;
	VkResult result = buffer_locate(device, address, size, size, what, &transfer);

	transfer.host = data;
	return result ?: buffers_read(device, &transfer, 1);
}

VkResult buffer_write(struct device *device, const struct transfer *transfer)
{
	const struct mapped_buffer *staging = &device->workspace->memory;
	VkResult result = VK_SUCCESS;

	for (uint64_t done = 0; done < transfer->size && !result; done += WORKSPACE_BYTES) {
		VkBufferCopy copy = { 0, transfer->offset + done,
				      MIN(transfer->size - done, WORKSPACE_BYTES) };

		memcpy(staging->bytes, (const char *)transfer->host + done, copy.size);
		device->next.CmdCopyBuffer(workspace_begin(device), staging->buffer,
					   transfer->buffer, 1, &copy);
		result = workspace_run(device);
	}
	return result;
}

const struct entry_point buffer_entry_points[] = {
	ENTRY_POINT(vkCreateBuffer, create_buffer),
	ENTRY_POINT(vkDestroyBuffer, destroy_buffer),
	ENTRY_POINT(vkGetBufferDeviceAddress, get_buffer_address),
	{ 0 },
};
