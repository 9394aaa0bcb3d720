/* SPDX-License-Identifier: MIT */
/* The chores that the examples share. A real program would unwind where these exit. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rtaccel/rtaccel.h>

static struct rta_error error;

static inline void check(int ret)
{
	if (ret) {
		fprintf(stderr, "%s\n", error.message);
		exit(EXIT_FAILURE);
	}
}

/* Descriptors name their inputs by address, so those go in buffers. Closing the device frees them.
 */
static inline rta_address upload(struct rta_device *device, const void *data, size_t size)
{
	struct rta_buffer *buffer;

	check(rta_buffer_create(device, RTA_HEAP_HOST, size, &buffer, &error));
	memcpy(rta_buffer_map(buffer), data, size);
	return rta_buffer_address(buffer);
}

/* Room on the device for the structure that @inputs describe. */
static inline rta_address room_for(struct rta_device *device, const struct rta_build_inputs *inputs)
{
	struct rta_prebuild_info sizes;
	struct rta_buffer *buffer;

	check(rta_get_prebuild_info(inputs, &sizes, &error));
	check(rta_buffer_create(device, RTA_HEAP_DEVICE, sizes.result_size, &buffer, &error));
	return rta_buffer_address(buffer);
}

#endif
