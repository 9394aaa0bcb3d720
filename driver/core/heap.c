// SPDX-License-Identifier: MIT
#include "core/heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rtaccel/dxr.h>

#include "base/error.h"
#include "base/util.h"

#define ALIGNMENT RTA_STRUCTURE_ALIGNMENT
#define HOST_HEAP_SIZE (1ULL << 46)

void rta_heaps_init(struct rta_heaps *heaps, struct rta_backend *backend, uint64_t memory_size)
{
	/* Memory that the host can reach holds both heaps, so that nothing is copied. */
	bool shared = backend->memory;
	uint64_t device_end = ROUND_DOWN(shared ? memory_size / 2 : memory_size, ALIGNMENT);

	*heaps = (struct rta_heaps){ .backend = backend };
	pthread_mutex_init(&heaps->lock, NULL);
	pthread_cond_init(&heaps->ticket_returned, NULL);
	heaps->heap[RTA_HEAP_DEVICE] = (struct rta_heap_state){
		.start = RTA_DEVICE_HEAP_START,
		.end = MAX(device_end, RTA_DEVICE_HEAP_START),
		.physical = RTA_DEVICE_HEAP_START,
	};
	heaps->heap[RTA_HEAP_HOST] = (struct rta_heap_state){
		.start = RTA_HOST_HEAP_START,
		.end = RTA_HOST_HEAP_START + (shared ? device_end : HOST_HEAP_SIZE),
		.physical = shared ? device_end : 0,
	};
}

static void free_buffer(struct rta_buffer *buffer)
{
	if (buffer->shadow)
		pthread_mutex_destroy(&buffer->shadow->lock);
	free(buffer);
}

static void free_subtree(struct rta_range *range)
{
	if (!range)
		return;
	free_subtree(range->children[0]);
	free_subtree(range->children[1]);
	free_buffer(container_of(range, struct rta_buffer, range));
}

void rta_heaps_release(struct rta_heaps *heaps)
{
	for (size_t i = 0; i < ARRAY_SIZE(heaps->heap); i++)
		free_subtree(heaps->heap[i].buffers.root);
	pthread_cond_destroy(&heaps->ticket_returned);
	pthread_mutex_destroy(&heaps->lock);
}

/* One block holds the buffer and, unless memory is shared, its shadow and its bytes. */
static struct rta_buffer *new_buffer(const struct rta_heaps *heaps, enum rta_heap heap,
				     rta_address address, uint64_t size)
{
	const struct rta_heap_state *state = &heaps->heap[heap];
	uint64_t padded = ROUND_UP(MAX(size, 1), ALIGNMENT);
	char *memory = heaps->backend->memory, *rest;
	size_t shadow_size = !memory && heap == RTA_HEAP_DEVICE ? rta_shadow_size(padded) : 0;
	struct rta_buffer *buffer;

	buffer = calloc(1, sizeof(*buffer) + shadow_size + (memory ? 0 : ALIGNMENT + padded));
	if (!buffer)
		return NULL;
	buffer->range = (struct rta_range){ .address = address, .size = padded };
	buffer->heap = heap;
	buffer->size = size;
	buffer->physical = state->physical ? state->physical + address - state->start : 0;
	rest = (char *)(buffer + 1) + shadow_size;
	buffer->bytes = memory ? memory + buffer->physical : rest + -(uintptr_t)rest % ALIGNMENT;
	if (shadow_size) {
		buffer->shadow = (struct rta_shadow *)(buffer + 1);
		pthread_mutex_init(&buffer->shadow->lock, NULL);
	}
	return buffer;
}

static int place(struct rta_heaps *heaps, enum rta_heap heap, uint64_t size,
		 struct rta_buffer **result, struct rta_error *error)
{
	struct rta_heap_state *state = &heaps->heap[heap];
	struct rta_buffer *buffer;
	rta_address address;
	uint64_t largest;
	int ret = 0;

	address = rta_range_first_fit(&state->buffers, state->start, state->end, MAX(size, 1),
				      &largest);
	if (!address)
		return rta_fail(error, -ENOSPC,
				"%" PRIu64 " bytes do not fit in the %.1f MB of %s memory; "
				"the largest free range has %" PRIu64,
				size, (double)(state->end - state->start) / (1 << 20),
				heap == RTA_HEAP_HOST ? "host" : "device", largest);
	buffer = new_buffer(heaps, heap, address, size);
	if (!buffer)
		return rta_fail_memory(error);
	if (buffer->physical)
		ret = rta_backend_map(heaps->backend, buffer->physical, buffer->range.size, error);
	if (ret) {
		free_buffer(buffer);
		return ret;
	}
	rta_range_insert(&state->buffers, &buffer->range);
	*result = buffer;
	return 0;
}

int rta_heaps_allocate(struct rta_heaps *heaps, enum rta_heap heap, uint64_t size,
		       struct rta_buffer **result, struct rta_error *error)
{
	int ret;

	if (heap != RTA_HEAP_HOST && heap != RTA_HEAP_DEVICE)
		return rta_fail(error, -EINVAL, "heap is %d, which is neither host nor device",
				heap);
	pthread_mutex_lock(&heaps->lock);
	ret = place(heaps, heap, size, result, error);
	pthread_mutex_unlock(&heaps->lock);
	return ret;
}

/*
 * Leaves zeros for the next buffer. Whole pages go back to the system, unless they are pinned for
 * the device, which would go on using the old ones.
 */
static void wipe(char *bytes, uint64_t size, bool pinned)
{
	uint64_t page = sysconf(_SC_PAGESIZE);
	uint64_t head = MIN(-(uintptr_t)bytes % page, size);
	uint64_t middle = pinned ? 0 : ROUND_DOWN(size - head, page);

	if (middle && madvise(bytes + head, middle, MADV_DONTNEED))
		middle = 0;
	memset(bytes, 0, head);
	memset(bytes + head + middle, 0, size - head - middle);
}

void rta_heaps_free(struct rta_heaps *heaps, struct rta_buffer *buffer)
{
	if (heaps->backend->memory)
		wipe(buffer->bytes, buffer->size, heaps->backend->pins_memory);
	if (buffer->physical)
		rta_backend_unmap(heaps->backend, buffer->physical, buffer->range.size);
	pthread_mutex_lock(&heaps->lock);
	rta_range_remove(&heaps->heap[buffer->heap].buffers, &buffer->range);
	pthread_mutex_unlock(&heaps->lock);
	free_buffer(buffer);
}

struct rta_buffer *rta_heaps_next(const struct rta_heaps *heaps, enum rta_heap heap,
				  rta_address address)
{
	struct rta_range *range = rta_range_first(&heaps->heap[heap].buffers, address, UINT64_MAX);

	return range ? container_of(range, struct rta_buffer, range) : NULL;
}

struct rta_buffer *rta_heaps_lookup(const struct rta_heaps *heaps, rta_address address)
{
	enum rta_heap heap = address < RTA_HOST_HEAP_START ? RTA_HEAP_DEVICE : RTA_HEAP_HOST;
	struct rta_buffer *buffer = rta_heaps_next(heaps, heap, address);

	return buffer && buffer->range.address <= address ? buffer : NULL;
}
