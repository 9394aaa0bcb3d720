// SPDX-License-Identifier: MIT
/* Buffers, as the application sees them. */
#include <string.h>

#include "core/handle.h"

int rta_buffer_create(struct rta_device *device, enum rta_heap heap, uint64_t size,
		      struct rta_buffer **buffer, struct rta_error *error)
{
	int ret;

	*buffer = NULL;
	ret = rta_heaps_allocate(&device->engine.heaps, heap, size, buffer, error);
	if (!ret)
		(*buffer)->device = device;
	return ret;
}

void rta_buffer_destroy(struct rta_buffer *buffer)
{
	struct rta_device *device;
	rta_fpenv saved;

	if (!buffer)
		return;
	device = buffer->device;
	saved = rta_rings_borrow_engine(&device->rings);
	rta_registry_forget(&device->engine.registry,
			    &(struct rta_span){ buffer, buffer->address, buffer->size });
	rta_heaps_free(&device->engine.heaps, buffer);
	rta_rings_return_engine(&device->rings, saved);
}

rta_address rta_buffer_address(const struct rta_buffer *buffer)
{
	return buffer->address;
}

uint64_t rta_buffer_size(const struct rta_buffer *buffer)
{
	return buffer->size;
}

void *rta_buffer_map(const struct rta_buffer *buffer)
{
	return buffer->heap == RTA_HEAP_HOST ? buffer->bytes : NULL;
}

int rta_write(struct rta_device *device, rta_address dest, const void *data, size_t size,
	      struct rta_error *error)
{
	const struct rta_command write = { .type = RTA_COMMAND_WRITE,
					   .write = { dest, data, size } };

	return rta_run(device, &write, 1, error);
}

int rta_read(struct rta_device *device, rta_address source, void *data, size_t size,
	     struct rta_error *error)
{
	struct rta_engine *engine = &device->engine;
	struct rta_span span;
	rta_fpenv saved;
	int ret;

	if (!size)
		return 0;
	saved = rta_rings_borrow_engine(&device->rings);
	ret = rta_port_check(&engine->port, error);
	if (!ret)
		ret = rta_heaps_find(&engine->heaps, "source", source, size, &span, error);
	if (!ret)
		ret = rta_span_load(&engine->port, &span, error);
	if (!ret)
		memmove(data, rta_span_bytes(&span), size);
	rta_rings_return_engine(&device->rings, saved);
	return ret;
}
