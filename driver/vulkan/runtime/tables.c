// SPDX-License-Identifier: MIT
/* Shader binding tables. The host reads their handles, and shaders read their data in place. */
#include <inttypes.h>

#include "vulkan/buffer.h"
#include "vulkan/runtime/runtime.h"

static const struct {
	const char *name;
	VkShaderStageFlags stages;
} kinds[TABLE_COUNT] = {
	{ "the ray-generation table", VK_SHADER_STAGE_RAYGEN_BIT_KHR },
	{ "the miss table", VK_SHADER_STAGE_MISS_BIT_KHR },
	{ "the hit table", 0 },
	{ "the callable table", VK_SHADER_STAGE_CALLABLE_BIT_KHR },
};

VkResult load_tables(struct runtime *runtime)
{
	const uint64_t handle = sizeof(struct group_handle);
	struct transfer transfers[TABLE_COUNT] = { 0 };

	for (int i = 0; i < TABLE_COUNT; i++) {
		const VkStridedDeviceAddressRegionKHR *region = &runtime->launch->tables[i];
		uint64_t size = region->stride ? MAX(region->size, handle) : handle;

		/* The address of an empty table need not lie in any buffer. */
		runtime->tables[i].address = region->deviceAddress;
		if (!region->deviceAddress || !region->size)
			continue;
		if (buffer_locate(runtime->device, region->deviceAddress, handle, size,
				  kinds[i].name, &transfers[i]))
			return VK_ERROR_DEVICE_LOST;
		size = transfers[i].size;
		transfers[i].host = g_malloc(size);
		runtime->tables[i] = (struct table){
			.address = region->deviceAddress,
			.stride = region->stride,
			/* With a stride of zero, the one record serves every index. */
			.count = region->stride ? (size - handle) / region->stride + 1 : UINT64_MAX,
			.bytes = transfers[i].host,
		};
	}
	return buffers_read(runtime->device, transfers, TABLE_COUNT);
}

void free_tables(struct runtime *runtime)
{
	for (int i = 0; i < TABLE_COUNT; i++)
		g_free(runtime->tables[i].bytes);
}

static bool group_fits(const struct shader_group *group, enum table_kind kind)
{
	const struct shader *general = group->shaders[VK_SHADER_GROUP_SHADER_GENERAL_KHR];

	return general ? general->stage == kinds[kind].stages : kind == TABLE_HIT;
}

struct callee look_up_shader(struct runtime *runtime, enum table_kind kind, uint32_t index,
			     VkShaderGroupShaderKHR which)
{
	const GArray *groups = runtime->launch->pipeline->groups;
	const struct table *table = &runtime->tables[kind];
	uint64_t offset = index * table->stride;
	struct callee callee = { NULL, table->address + offset + sizeof(struct group_handle) };
	const struct shader_group *group;
	struct group_handle handle;

	if (!table->address)
		return callee;
	if (index >= table->count) {
		runtime_fail(runtime, "record %u is needed, but %s has %" PRIu64, index,
			     kinds[kind].name, table->count);
		return callee;
	}
	memcpy(&handle, table->bytes + offset, sizeof(handle));
	if (!handle.magic && !handle.index)
		return callee;
	if (handle.magic != GROUP_MAGIC || handle.index >= groups->len) {
		runtime_fail(runtime, "record %u of %s holds no handle of this pipeline", index,
			     kinds[kind].name);
		return callee;
	}
	group = &g_array_index(groups, struct shader_group, handle.index);
	if (group_fits(group, kind))
		callee.shader = group->shaders[which];
	else
		runtime_fail(runtime,
			     "record %u of %s names group %" PRIu64 ", which is of another kind",
			     index, kinds[kind].name, handle.index);
	return callee;
}
