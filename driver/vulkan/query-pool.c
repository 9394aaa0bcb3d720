// SPDX-License-Identifier: MIT
/* Query pools for the compacted and the serialized size of a structure. */
#include "vulkan/buffer.h"
#include "vulkan/command-buffer.h"
#include "vulkan/queue.h"
#include "vulkan/structure.h"

struct query_pool {
	enum rta_postbuild_type type;
	uint32_t count;
	_Atomic uint64_t sizes[]; /* 0 while one is not available */
};

struct query_step {
	struct step base;
	struct query_pool *pool;
	uint32_t first, count;
	const rta_address *structures; /* to be measured */
	VkBuffer buffer;	       /* for results, with the rest */
	VkDeviceSize offset, stride;
	VkQueryResultFlags flags;
};

static VkResult create_query_pool(VkDevice handle, const VkQueryPoolCreateInfo *info,
				  const VkAllocationCallbacks *allocator, VkQueryPool *result)
{
	bool compacted = info->queryType == VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
	struct device *device = device_find(handle);
	struct query_pool *pool;

	if (!compacted &&
	    info->queryType != VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR)
		return device->next.CreateQueryPool(handle, info, allocator, result);
	pool = object_new(device, sizeof(*pool) + info->queryCount * sizeof(*pool->sizes));
	pool->type = compacted ? RTA_POSTBUILD_COMPACTED_SIZE : RTA_POSTBUILD_SERIALIZATION;
	pool->count = info->queryCount;
	*result = (VkQueryPool)pool;
	return VK_SUCCESS;
}

static void destroy_query_pool(VkDevice handle, VkQueryPool pool,
			       const VkAllocationCallbacks *allocator)
{
	struct device *device = device_find(handle);

	if (object_find(device, pool))
		object_free(device, pool);
	else
		device->next.DestroyQueryPool(handle, pool, allocator);
}

static bool in_pool(const struct query_pool *pool, uint32_t first, uint32_t count)
{
	return first <= pool->count && count <= pool->count - first;
}

static void reset(struct query_pool *pool, uint32_t first, uint32_t count)
{
	for (uint32_t i = 0; in_pool(pool, first, count) && i < count; i++)
		pool->sizes[first + i] = 0;
}

static void reset_query_pool(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
	struct device *device = device_find(handle);

	if (object_find(device, pool))
		reset((struct query_pool *)pool, first, count);
	else
		device->next.ResetQueryPool(handle, pool, first, count);
}

/* Gives the part of a query's result that is to be written, as an offset from @data and a size. */
static struct transfer format_result(uint64_t size, VkQueryResultFlags flags, uint8_t data[16])
{
	size_t width = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
	size_t start = size || flags & VK_QUERY_RESULT_PARTIAL_BIT ? 0 : width;
	size_t end = flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT ? 2 * width : width;
	uint64_t available = !!size;

	memcpy(data, &size, width);
	memcpy(data + width, &available, width);
	return (struct transfer){ .offset = start, .size = end - start, .host = data + start };
}

static VkResult read_results(VkDevice handle, VkQueryPool pool_handle, uint32_t first,
			     uint32_t count, size_t data_size, void *data, VkDeviceSize stride,
			     VkQueryResultFlags flags)
{
	struct device *device = device_find(handle);
	const struct query_pool *pool = object_find(device, pool_handle);
	VkResult result = VK_SUCCESS;

	if (device->lost)
		return VK_ERROR_DEVICE_LOST;
	if (!pool)
		return device->next.GetQueryPoolResults(handle, pool_handle, first, count,
							data_size, data, stride, flags);
	if (!in_pool(pool, first, count))
		return refuse(VK_ERROR_UNKNOWN,
			      "vkGetQueryPoolResults: the pool has too few queries");
	for (uint32_t i = 0; i < count; i++) {
		uint64_t size = pool->sizes[first + i];
		uint8_t bytes[16];
		struct transfer part = format_result(size, flags, bytes);

		memcpy((char *)data + i * stride + part.offset, part.host, part.size);
		if (!size)
			result = VK_NOT_READY;
	}
	return result;
}

/* A batch that waits for a semaphore may have these queries, or may be waiting for our caller. */
static VkResult get_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
			    size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	while (flags & VK_QUERY_RESULT_WAIT_BIT && queue_settle(device_find(handle)) &&
	       read_results(handle, pool, first, count, size, data, stride,
			    flags & ~VK_QUERY_RESULT_WAIT_BIT) == VK_NOT_READY)
		g_usleep(POLL_MICROSECONDS);
	return read_results(handle, pool, first, count, size, data, stride, flags);
}

static void add_query_step(struct command_buffer *buffer, const struct query_step *step)
{
	if (step->pool && in_pool(step->pool, step->first, step->count))
		add_step(buffer, arena_copy(buffer->arena, step, sizeof(*step)));
	else
		refuse_command(buffer, step->base.command,
			       "the pool has too few queries, or another type");
}

static VkResult run_reset(struct device *device G_GNUC_UNUSED, const struct step *base)
{
	const struct query_step *step = (const void *)base;

	reset(step->pool, step->first, step->count);
	return VK_SUCCESS;
}

static void cmd_reset(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	const struct query_step step = {
		.base = { "vkCmdResetQueryPool", run_reset },
		.pool = object_find(buffer->device, pool),
		.first = first,
		.count = count,
	};

	if (step.pool)
		add_query_step(buffer, &step);
	else
		buffer->device->next.CmdResetQueryPool(buffer->current, pool, first, count);
}

static VkResult run_measure(struct device *device, const struct step *base)
{
	const struct query_step *step = (const void *)base;

	for (uint32_t i = 0; i < step->count; i++) {
		uint64_t size;

		if (get_postbuild_size(device, step->structures[i], step->pool->type, base->command,
				       &size))
			return VK_ERROR_DEVICE_LOST;
		step->pool->sizes[step->first + i] = size;
	}
	return VK_SUCCESS;
}

static void cmd_measure(VkCommandBuffer handle, uint32_t count,
			const VkAccelerationStructureKHR *structures,
			VkQueryType type G_GNUC_UNUSED, VkQueryPool pool, uint32_t first)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	rta_address *addresses = arena_alloc(buffer->arena, count * sizeof(*addresses));
	const struct query_step step = {
		.base = { "vkCmdWriteAccelerationStructuresPropertiesKHR", run_measure },
		.pool = object_find(buffer->device, pool),
		.first = first,
		.count = count,
		.structures = addresses,
	};

	for (uint32_t i = 0; i < count; i++)
		addresses[i] = structure_address(structures[i]);
	add_query_step(buffer, &step);
}

static VkResult run_copy_results(struct device *device, const struct step *base)
{
	const struct query_step *step = (const void *)base;
	VkCommandBuffer commands = workspace_begin(device);

	for (uint32_t i = 0; i < step->count; i++) {
		uint8_t bytes[16];
		struct transfer part =
			format_result(step->pool->sizes[step->first + i], step->flags, bytes);

		if (part.size)
			device->next.CmdUpdateBuffer(commands, step->buffer,
						     step->offset + i * step->stride + part.offset,
						     part.size, part.host);
	}
	return workspace_run(device);
}

static void cmd_copy_results(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
			     uint32_t count, VkBuffer dest, VkDeviceSize offset,
			     VkDeviceSize stride, VkQueryResultFlags flags)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	const struct query_step step = {
		.base = { "vkCmdCopyQueryPoolResults", run_copy_results },
		.pool = object_find(buffer->device, pool),
		.first = first,
		.count = count,
		.buffer = dest,
		.offset = offset,
		.stride = stride,
		.flags = flags,
	};

	if (step.pool)
		add_query_step(buffer, &step);
	else
		buffer->device->next.CmdCopyQueryPoolResults(buffer->current, pool, first, count,
							     dest, offset, stride, flags);
}

const struct entry_point query_pool_entry_points[] = {
	ENTRY_POINT(vkCreateQueryPool, create_query_pool),
	ENTRY_POINT(vkDestroyQueryPool, destroy_query_pool),
	ENTRY_POINT(vkResetQueryPool, reset_query_pool),
	ENTRY_POINT(vkGetQueryPoolResults, get_results),
	ENTRY_POINT(vkCmdResetQueryPool, cmd_reset),
	ENTRY_POINT(vkCmdWriteAccelerationStructuresPropertiesKHR, cmd_measure),
	ENTRY_POINT(vkCmdCopyQueryPoolResults, cmd_copy_results),
	{ 0 },
};
