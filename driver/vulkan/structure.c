// SPDX-License-Identifier: MIT
/* The life of an acceleration structure. The memory that the program gives it stays unused. */
#include "vulkan/structure.h"

static const struct vertex_format vertex_formats[] = {
	{ VK_FORMAT_R32G32B32_SFLOAT, RTA_FORMAT_R32G32B32_FLOAT, 12 },
	{ VK_FORMAT_R32G32B32A32_SFLOAT, RTA_FORMAT_R32G32B32_FLOAT, 12 },
	{ VK_FORMAT_R32G32_SFLOAT, RTA_FORMAT_R32G32_FLOAT, 8 },
	{ VK_FORMAT_R16G16B16A16_SFLOAT, RTA_FORMAT_R16G16B16A16_FLOAT, 6 },
	{ VK_FORMAT_R16G16B16A16_SNORM, RTA_FORMAT_R16G16B16A16_SNORM, 6 },
	{ VK_FORMAT_R16G16B16A16_UNORM, RTA_FORMAT_R16G16B16A16_UNORM, 6 },
	{ VK_FORMAT_R16G16_SFLOAT, RTA_FORMAT_R16G16_FLOAT, 4 },
	{ VK_FORMAT_R16G16_SNORM, RTA_FORMAT_R16G16_SNORM, 4 },
	{ VK_FORMAT_R16G16_UNORM, RTA_FORMAT_R16G16_UNORM, 4 },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, RTA_FORMAT_R10G10B10A2_UNORM, 4 },
	{ VK_FORMAT_R8G8B8A8_SNORM, RTA_FORMAT_R8G8B8A8_SNORM, 3 },
	{ VK_FORMAT_R8G8B8A8_UNORM, RTA_FORMAT_R8G8B8A8_UNORM, 3 },
	{ VK_FORMAT_R8G8_SNORM, RTA_FORMAT_R8G8_SNORM, 2 },
	{ VK_FORMAT_R8G8_UNORM, RTA_FORMAT_R8G8_UNORM, 2 },
};

const struct vertex_format *find_vertex_format(VkFormat format)
{
	for (size_t i = 0; i < G_N_ELEMENTS(vertex_formats); i++)
		if (vertex_formats[i].vulkan == format)
			return &vertex_formats[i];
	return NULL;
}

uint32_t vertex_size(enum rta_format format)
{
	const struct vertex_format *known = vertex_formats;

	while (known->rta != format)
		known++;
	return known->size;
}

VkResult create_host_buffer(struct device *device, uint64_t size, const char *what,
			    struct rta_buffer **buffer)
{
	struct rta_error error;

	if (!rta_buffer_create(device->rta, RTA_HEAP_HOST, size, buffer, &error))
		return VK_SUCCESS;
	*buffer = NULL;
	return device_lose(device, "%s: %s", what, error.message);
}

VkResult run_rta_command(struct device *device, const struct rta_command *command, const char *what)
{
	struct rta_error error;

	if (rta_run(device->rta, command, 1, &error))
		return device_lose(device, "%s: %s", what, error.message);
	return VK_SUCCESS;
}

VkResult get_postbuild_size(struct device *device, rta_address structure,
			    enum rta_postbuild_type type, const char *what, uint64_t *size)
{
	struct rta_postbuild_desc desc = { .type = type };
	const struct rta_command command = { RTA_COMMAND_POSTBUILD_INFO,
					     .postbuild = { &desc, &structure, 1 } };
	struct rta_buffer *answer;
	VkResult result =
		create_host_buffer(device, sizeof(struct rta_serialization_info), what, &answer);

	if (result)
		return result;
	desc.dest = rta_buffer_address(answer);
	result = run_rta_command(device, &command, what);
	memcpy(size, rta_buffer_map(answer), sizeof(*size));
	rta_buffer_destroy(answer);
	return result;
}

static void destroy_structure(VkDevice handle, VkAccelerationStructureKHR object,
			      const VkAllocationCallbacks *allocator G_GNUC_UNUSED)
{
	struct structure *structure = (struct structure *)object;
	struct device *device = device_find(handle);

	if (!structure)
		return;
	mapped_buffer_destroy(device, &structure->descriptor);
	rta_buffer_destroy(structure->storage);
	object_free(device, structure);
}

static VkResult create_structure(VkDevice handle, const VkAccelerationStructureCreateInfoKHR *info,
				 const VkAllocationCallbacks *allocator,
				 VkAccelerationStructureKHR *object)
{
	struct device *device = device_find(handle);
	struct structure *structure;
	struct rta_buffer *storage;
	struct rta_error error;
	rta_address address;
	VkResult result;

	if (rta_buffer_create(device->rta, RTA_HEAP_DEVICE, info->size, &storage, &error))
		return refuse(VK_ERROR_OUT_OF_HOST_MEMORY, "vkCreateAccelerationStructureKHR: %s",
			      error.message);
	structure = object_new(device, sizeof(*structure));
	structure->storage = storage;
	*object = (VkAccelerationStructureKHR)structure;
	if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR)
		return VK_SUCCESS;

	address = rta_buffer_address(storage);
	result = mapped_buffer_create(device, sizeof(address), &structure->descriptor);
	if (result)
		destroy_structure(handle, *object, allocator);
	else
		memcpy(structure->descriptor.bytes, &address, sizeof(address));
	return result;
}

static VkDeviceAddress
get_structure_address(VkDevice handle G_GNUC_UNUSED,
		      const VkAccelerationStructureDeviceAddressInfoKHR *info)
{
	return structure_address(info->accelerationStructure);
}

const struct entry_point structure_entry_points[] = {
	ENTRY_POINT(vkCreateAccelerationStructureKHR, create_structure),
	ENTRY_POINT(vkDestroyAccelerationStructureKHR, destroy_structure),
	ENTRY_POINT(vkGetAccelerationStructureDeviceAddressKHR, get_structure_address),
	{ 0 },
};
