/* SPDX-License-Identifier: MIT */
/* The memory and the command buffer with which the queue's thread does the layer's own work. */
#ifndef VULKAN_WORKSPACE_H
#define VULKAN_WORKSPACE_H

#include "vulkan/device.h"

struct mapped_buffer {
	VkBuffer buffer;
	VkDeviceMemory memory;
	VkDeviceAddress address;
	uint8_t *bytes;
};

struct workspace {
	struct mapped_buffer memory; /* of WORKSPACE_BYTES */
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkFence fence;
};

/* After a failure of either, what was made must still be destroyed. */
VkResult mapped_buffer_create(struct device *device, VkDeviceSize size,
			      struct mapped_buffer *buffer);
VkResult workspace_create(struct device *device, uint32_t family);

void mapped_buffer_destroy(struct device *device, struct mapped_buffer *buffer);
void workspace_destroy(struct device *device);

/* What is recorded between these two has full barriers around it, and is finished on return. */
VkCommandBuffer workspace_begin(struct device *device);
VkResult workspace_run(struct device *device);

#endif
