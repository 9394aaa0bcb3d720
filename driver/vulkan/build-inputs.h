/* SPDX-License-Identifier: MIT */
/* Brings the ranges of a program's buffers that a build reads into the rtaccel device's memory. */
#ifndef VULKAN_BUILD_INPUTS_H
#define VULKAN_BUILD_INPUTS_H

#include "vulkan/buffer.h"

struct build_inputs {
	struct device *device;
	GArray *ranges;
	struct rta_buffer *memory;
	VkResult result; /* after a failure, further calls do nothing */
};

void build_inputs_init(struct build_inputs *inputs, struct device *device);
void build_inputs_finish(struct build_inputs *inputs);

/*
 * Asks for the bytes at the Vulkan address in *@address, as buffer_locate() does, and returns how
 * many there are. build_inputs_fetch() replaces *@address with the address of their copy.
 */
uint64_t build_inputs_add(struct build_inputs *inputs, uint64_t *address, uint64_t least,
			  uint64_t most, const char *what);

VkResult build_inputs_fetch(struct build_inputs *inputs);

/* The bytes at an address that build_inputs_fetch() gave. */
const void *build_inputs_bytes(const struct build_inputs *inputs, rta_address address);

#endif
