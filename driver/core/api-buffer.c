// SPDX-License-Identifier: MIT
/* Buffers, as the application sees them. */
#include "core/device.h"
#include "core/transfer.h"

int rta_buffer_create(struct rta_device *device, enum rta_heap heap, uint64_t size,
		      struct rta_buffer **buffer, struct rta_error *error)
{
	uint64_t submissions = device->queues.submissions;
	int ret;

	*buffer = NULL;
	ret = rta_device_check_process(device, error);
	if (!ret)
		ret = rta_heaps_allocate(&device->core.heaps, heap, size, buffer, error);
	if (ret)
		return ret;
	(*buffer)->device = device;
	(*buffer)->submissions_before = submissions;
	return 0;
}

void rta_buffer_destroy(struct rta_buffer *buffer)
{
	struct rta_call call;

	if (!buffer || rta_device_enter(buffer->device, NULL))
		return;
	/* What was submitted before the buffer existed cannot be meant for it. */
	rta_queue_set_drain(&buffer->device->queues, buffer->submissions_before);
	rta_call_begin(&call, buffer->device);
	rta_reserve_to_destroy(&call.run.reservation, buffer);
	/* One buffer needs no allocation and nothing is in flight, so neither of these can fail. */
	rta_call_acquire(&call, NULL);
	rta_run_evict(&call.run, &(struct rta_span){ buffer, buffer->range.address, buffer->size },
		      NULL);
	rta_reservation_destroy_buffer(&call.run.reservation);
	rta_call_end(&call, 0, NULL);
}

rta_address rta_buffer_address(const struct rta_buffer *buffer)
{
	return buffer->range.address;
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
	struct rta_call call;
	struct rta_span span;
	int ret;

	if (!size)
		return 0;
	ret = rta_call_to_read(&call, device, source, error);
	if (ret)
		return ret;
	ret = rta_run_check(&call.run, error);
	if (!ret)
		ret = rta_run_find(&call.run, "source", source, size, &span, error);
	if (!ret)
		ret = rta_span_read(&call.run, &span, data, error);
	return rta_call_end(&call, ret, error);
}
