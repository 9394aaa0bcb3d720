/* SPDX-License-Identifier: MIT */
/* Descriptor writes, in which a TLAS becomes a storage buffer that holds its address. */
#ifndef VULKAN_DESCRIPTOR_H
#define VULKAN_DESCRIPTOR_H

#include "vulkan/device.h"

/* The driver never sees a template. Each use is expanded to plain writes. */
struct update_template {
	VkPipelineBindPoint point;
	uint32_t count;
	VkDescriptorUpdateTemplateEntry entries[];
};

/* Copies @writes to @arena, with their arrays of descriptors, in the form for the driver. */
const VkWriteDescriptorSet *lower_writes(GPtrArray *arena, const VkWriteDescriptorSet *writes,
					 uint32_t count);

/* Returns a write for each entry, as the program might have made them. */
const VkWriteDescriptorSet *expand_template(GPtrArray *arena, const struct update_template *pattern,
					    VkDescriptorSet set, const void *data);

#endif
