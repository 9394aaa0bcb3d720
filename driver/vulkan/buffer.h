/* SPDX-License-Identifier: MIT */
/* Finding a program's buffers by device address, and copying their bytes to and from the host. */
#ifndef VULKAN_BUFFER_H
#define VULKAN_BUFFER_H

#include "vulkan/device.h"

struct buffer_range {
	VkBuffer buffer;
	VkDeviceAddress address; /* of the buffer's start; 0 until the program asks for it */
	VkDeviceSize size;
};

struct transfer {
	VkBuffer buffer;
	VkDeviceSize offset, size;
	void *host;
};

void buffers_init(struct device *device);
void buffers_finish(struct device *device);

/*
 * Fills in all of @transfer but ->host. It gets up to @most bytes at @address, or fewer where the
 * buffer ends. If there are not even @least, the device is lost, and the message calls them @what.
 */
VkResult buffer_locate(struct device *device, VkDeviceAddress address, uint64_t least,
		       uint64_t most, const char *what, struct transfer *transfer);

/* The rest are for the queue's thread, and overwrite the workspace. */
VkResult buffers_read(struct device *device, const struct transfer *transfers, size_t count);
VkResult buffer_write(struct device *device, const struct transfer *transfer);

/* buffer_locate(), and then buffers_read(). */
VkResult buffer_read_at(struct device *device, VkDeviceAddress address, void *data, uint64_t size,
			const char *what);

#endif
