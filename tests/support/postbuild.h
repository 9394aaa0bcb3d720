/* SPDX-License-Identifier: MIT */
#ifndef TESTS_SUPPORT_POSTBUILD_H
#define TESTS_SUPPORT_POSTBUILD_H

#include <rtaccel/rtaccel.h>

#include "support.h"

/* The size that begins every @type of post-build information, by way of a buffer in @heap. */
static inline uint64_t postbuild_size(struct rta_device *device, enum rta_heap heap,
				      rta_address structure, uint32_t type)
{
	struct rta_postbuild_desc desc = { .type = type };
	const struct rta_command emit = { RTA_COMMAND_POSTBUILD_INFO,
					  .postbuild = { &desc, &structure, 1 } };
	struct rta_buffer *result;
	uint64_t size;

	MUST(rta_buffer_create(device, heap, 24, &result, &error));
	desc.dest = rta_buffer_address(result) + 8; /* which has only the least alignment */
	MUST(rta_run(device, &emit, 1, &error));
	MUST(rta_read(device, desc.dest, &size, sizeof(size), &error));
	rta_buffer_destroy(result);
	return size;
}

#endif
