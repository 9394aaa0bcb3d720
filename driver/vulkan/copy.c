// SPDX-License-Identifier: MIT
/* Cloning, compaction and serialization. Vulkan's serialized header has the layout of DXR's. */
#include "vulkan/buffer.h"
#include "vulkan/command-buffer.h"
#include "vulkan/structure.h"

/* The address of serialized data is still Vulkan's. */
struct copy_step {
	struct step base;
	struct rta_copy_structure_command copy;
};

static VkResult run_copy(struct device *device, struct rta_copy_structure_command copy,
			 const char *name)
{
	const struct rta_command command = { RTA_COMMAND_COPY_STRUCTURE, .copy_structure = copy };

	return run_rta_command(device, &command, name);
}

static VkResult serialize(struct device *device, struct rta_copy_structure_command copy,
			  const char *name)
{
	struct transfer transfer;
	struct rta_buffer *data;
	uint64_t size;
	VkResult result;

	if (get_postbuild_size(device, copy.source, RTA_POSTBUILD_SERIALIZATION, name, &size) ||
	    buffer_locate(device, copy.dest, size, size, name, &transfer) ||
	    create_host_buffer(device, size, name, &data))
		return VK_ERROR_DEVICE_LOST;
	copy.dest = rta_buffer_address(data);
	transfer.host = rta_buffer_map(data);
	result = run_copy(device, copy, name) ?: buffer_write(device, &transfer);
	rta_buffer_destroy(data);
	return result;
}

static VkResult deserialize(struct device *device, struct rta_copy_structure_command copy,
			    const char *name)
{
	struct rta_serialized_header header;
	struct transfer transfer;
	struct rta_buffer *data;
	VkResult result;

	if (buffer_read_at(device, copy.source, &header, sizeof(header), name) ||
	    buffer_locate(device, copy.source, sizeof(header), MAX(header.size, sizeof(header)),
			  name, &transfer) ||
	    create_host_buffer(device, transfer.size, name, &data))
		return VK_ERROR_DEVICE_LOST;
	/* We cannot tell what the data holds. */
	device->has_aabbs = device->has_non_opaque = true;
	copy.source = rta_buffer_address(data);
	transfer.host = rta_buffer_map(data);
	result = buffers_read(device, &transfer, 1) ?: run_copy(device, copy, name);
	rta_buffer_destroy(data);
	return result;
}

static VkResult run_copy_step(struct device *device, const struct step *base)
{
	const struct copy_step *step = (const void *)base;

	if (step->copy.mode == RTA_COPY_SERIALIZE)
		return serialize(device, step->copy, base->command);
	if (step->copy.mode == RTA_COPY_DESERIALIZE)
		return deserialize(device, step->copy, base->command);
	return run_copy(device, step->copy, base->command);
}

static void add_copy(VkCommandBuffer handle, const char *name, uint64_t dest, uint64_t source,
		     enum rta_copy_mode mode)
{
	const struct copy_step step = { { name, run_copy_step }, { dest, source, mode } };
	struct command_buffer *buffer = command_buffer_find(handle);

	add_step(buffer, arena_copy(buffer->arena, &step, sizeof(step)));
}

static void cmd_copy(VkCommandBuffer handle, const VkCopyAccelerationStructureInfoKHR *info)
{
	bool compact = info->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR;

	add_copy(handle, "vkCmdCopyAccelerationStructureKHR", structure_address(info->dst),
		 structure_address(info->src), compact ? RTA_COPY_COMPACT : RTA_COPY_CLONE);
}

static void cmd_serialize(VkCommandBuffer handle,
			  const VkCopyAccelerationStructureToMemoryInfoKHR *info)
{
	add_copy(handle, "vkCmdCopyAccelerationStructureToMemoryKHR", info->dst.deviceAddress,
		 structure_address(info->src), RTA_COPY_SERIALIZE);
}

static void cmd_deserialize(VkCommandBuffer handle,
			    const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
	add_copy(handle, "vkCmdCopyMemoryToAccelerationStructureKHR", structure_address(info->dst),
		 info->src.deviceAddress, RTA_COPY_DESERIALIZE);
}

static void get_compatibility(VkDevice handle G_GNUC_UNUSED,
			      const VkAccelerationStructureVersionInfoKHR *info,
			      VkAccelerationStructureCompatibilityKHR *compatibility)
{
	if (rta_check_identifier(0, (const void *)info->pVersionData) == RTA_IDENTIFIER_COMPATIBLE)
		*compatibility = VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR;
	else
		*compatibility = VK_ACCELERATION_STRUCTURE_COMPATIBILITY_INCOMPATIBLE_KHR;
}

const struct entry_point copy_entry_points[] = {
	ENTRY_POINT(vkCmdCopyAccelerationStructureKHR, cmd_copy),
	ENTRY_POINT(vkCmdCopyAccelerationStructureToMemoryKHR, cmd_serialize),
	ENTRY_POINT(vkCmdCopyMemoryToAccelerationStructureKHR, cmd_deserialize),
	ENTRY_POINT(vkGetDeviceAccelerationStructureCompatibilityKHR, get_compatibility),
	{ 0 },
};
