/* SPDX-License-Identifier: MIT */
/* Acceleration structures. Each is a buffer of the rtaccel device, and has that address. */
#ifndef VULKAN_STRUCTURE_H
#define VULKAN_STRUCTURE_H

#include "vulkan/workspace.h"

struct structure {
	struct rta_buffer *storage;
	struct mapped_buffer descriptor; /* holds the address, for shaders; not made for a BLAS */
};

struct vertex_format {
	VkFormat vulkan;
	enum rta_format rta;
	uint32_t size; /* the bytes that a build reads */
};

/* Returns NULL for a format that cannot be built from. */
const struct vertex_format *find_vertex_format(VkFormat format);

/* @format is one that find_vertex_format() gives. */
uint32_t vertex_size(enum rta_format format);

static inline rta_address structure_address(VkAccelerationStructureKHR handle)
{
	return handle ? rta_buffer_address(((const struct structure *)handle)->storage) : 0;
}

/* These lose the device if they fail, with a message that starts with @what. */
VkResult create_host_buffer(struct device *device, uint64_t size, const char *what,
			    struct rta_buffer **buffer);
VkResult run_rta_command(struct device *device, const struct rta_command *command,
			 const char *what);
VkResult get_postbuild_size(struct device *device, rta_address structure,
			    enum rta_postbuild_type type, const char *what, uint64_t *size);

#endif
