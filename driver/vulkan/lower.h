/* SPDX-License-Identifier: MIT */
/* What the driver below is told in place of ray tracing's flags and enumerants. */
#ifndef VULKAN_LOWER_H
#define VULKAN_LOWER_H

#include <vulkan/vulkan_core.h>

#define RAY_TRACING_STAGES                                                    \
	(VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |   \
	 VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR | \
	 VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR)

static inline uint64_t replace_flags(uint64_t flags, uint64_t any_of, uint64_t with)
{
	return flags & any_of ? (flags & ~any_of) | with : flags;
}

static inline VkShaderStageFlags lower_shader_stages(VkShaderStageFlags stages)
{
	if (stages == VK_SHADER_STAGE_ALL)
		return stages;
	return replace_flags(stages, RAY_TRACING_STAGES, VK_SHADER_STAGE_COMPUTE_BIT);
}

static inline VkPipelineStageFlags2 lower_pipeline_stages(VkPipelineStageFlags2 stages)
{
	return replace_flags(stages,
			     VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR |
				     VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
			     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
}

static inline VkAccessFlags2 lower_access(VkAccessFlags2 access)
{
	access = replace_flags(access, VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR,
			       VK_ACCESS_2_MEMORY_READ_BIT);
	return replace_flags(access, VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
			     VK_ACCESS_2_MEMORY_WRITE_BIT);
}

/* The layer reaches build inputs, tables and indirect sizes by copying them. */
static inline VkBufferUsageFlags lower_buffer_usage(VkBufferUsageFlags usage)
{
	const VkBufferUsageFlags copies =
		VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

	if (usage &
	    (VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT))
		usage |= copies;
	return replace_flags(usage,
			     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
				     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
				     VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
			     copies);
}

static inline VkDescriptorType lower_descriptor_type(VkDescriptorType type)
{
	if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
		return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
	return type;
}

#endif
