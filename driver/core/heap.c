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

void rta_heaps_init(struct rta_heaps *heaps, void *memory, uint64_t memory_size)
{
	/* Memory that the host can reach holds both heaps, so that nothing is copied. */
	uint64_t device_end = ROUND_DOWN(memory ? memory_size / 2 : memory_size, ALIGNMENT);

	*heaps = (struct rta_heaps){ .memory = memory };
	pthread_mutex_init(&heaps->lock, NULL);
	heaps->heap[RTA_HEAP_DEVICE] = (struct rta_heap_state){
		.start = RTA_DEVICE_HEAP_START,
		.end = MAX(device_end, RTA_DEVICE_HEAP_START),
		.physical = RTA_DEVICE_HEAP_START,
	};
	heaps->heap[RTA_HEAP_HOST] = (struct rta_heap_state){
		.start = RTA_HOST_HEAP_START,
		.end = RTA_HOST_HEAP_START + (memory ? device_end : HOST_HEAP_SIZE),
		.physical = memory ? device_end : 0,
	};
}

void rta_heaps_release(struct rta_heaps *heaps)
{
	for (size_t i = 0; i < ARRAY_SIZE(heaps->heap); i++)
		rta_ranges_release(&heaps->heap[i].buffers);
	pthread_mutex_destroy(&heaps->lock);
}

/* First fit. Returns null if there is none, and then the size of the largest gap too. */
static rta_address find_gap(struct rta_heap_state *state, uint64_t size, uint64_t *largest)
{
	const struct rta_range *items = state->buffers.items;

	*largest = 0;
	for (size_t i = state->packed; i <= state->buffers.count; i++) {
		rta_address start = i ? items[i - 1].address + items[i - 1].size : state->start;
		rta_address end = i < state->buffers.count ? items[i].address : state->end;

		if (!*largest)
			state->packed = i;
		if (end - start >= size)
			return start;
		*largest = MAX(*largest, end - start);
	}
	return 0;
}

static int place(struct rta_heaps *heaps, enum rta_heap heap, uint64_t size,
		 struct rta_buffer **result, struct rta_error *error)
{
	struct rta_heap_state *state = &heaps->heap[heap];
	struct rta_buffer *buffer;
	uint64_t largest, padded;
	rta_address address;

	address = find_gap(state, MAX(size, 1), &largest);
	if (!address)
		return rta_fail(error, -ENOSPC,
				"%" PRIu64 " bytes do not fit in the %.1f MB of %s memory; "
				"the largest free range has %" PRIu64,
				size, (double)(state->end - state->start) / (1 << 20),
				heap == RTA_HEAP_HOST ? "host" : "device", largest);
	if (rta_ranges_reserve(&state->buffers, error))
		return -ENOMEM;

	padded = ROUND_UP(MAX(size, 1), ALIGNMENT);
	buffer = calloc(1, sizeof(*buffer) + (heaps->memory ? 0 : ALIGNMENT + padded));
	if (!buffer)
		return rta_fail_memory(error);
	buffer->heap = heap;
	buffer->address = address;
	buffer->size = size;
	buffer->physical = state->physical ? state->physical + address - state->start : 0;
	buffer->shadowed = !heaps->memory && heap == RTA_HEAP_DEVICE;
	buffer->bytes = heaps->memory ? heaps->memory + buffer->physical :
					(char *)(buffer + 1) + -(uintptr_t)(buffer + 1) % ALIGNMENT;
	rta_ranges_insert(&state->buffers, (struct rta_range){ address, padded, buffer });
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

/* Leaves zeros for the next buffer, and gives whole pages back to the system. */
static void wipe(char *bytes, uint64_t size)
{
	uint64_t page = sysconf(_SC_PAGESIZE);
	uint64_t head = MIN(-(uintptr_t)bytes % page, size);
	uint64_t middle = ROUND_DOWN(size - head, page);

	if (middle && madvise(bytes + head, middle, MADV_DONTNEED))
		middle = 0;
	memset(bytes, 0, head);
	memset(bytes + head + middle, 0, size - head - middle);
}

void rta_heaps_free(struct rta_heaps *heaps, struct rta_buffer *buffer)
{
	struct rta_heap_state *state = &heaps->heap[buffer->heap];
	size_t index;

	if (heaps->memory)
		wipe(buffer->bytes, buffer->size);
	pthread_mutex_lock(&heaps->lock);
	index = rta_ranges_search(&state->buffers, buffer->address);
	state->packed = MIN(state->packed, index);
	rta_ranges_drop(&state->buffers, buffer->address, 1);
	pthread_mutex_unlock(&heaps->lock);
}

int rta_heaps_find(struct rta_heaps *heaps, const char *field, rta_address address, uint64_t size,
		   struct rta_span *span, struct rta_error *error)
{
	enum rta_heap heap = address < RTA_HOST_HEAP_START ? RTA_HEAP_DEVICE : RTA_HEAP_HOST;
	const struct rta_range *range;
	uint64_t offset, left;

	pthread_mutex_lock(&heaps->lock);
	range = rta_ranges_find(&heaps->heap[heap].buffers, address);
	*span = (struct rta_span){ range ? range->owner : NULL, address, size };
	pthread_mutex_unlock(&heaps->lock);

	if (span->buffer) {
		offset = rta_span_offset(span);
		left = offset < span->buffer->size ? span->buffer->size - offset : 0;
		if (size <= left)
			return 0;
		rta_error_set(error, -EFAULT,
			      "%" PRIu64 " bytes are needed at 0x%" PRIx64
			      ", but the buffer ends after %" PRIu64,
			      size, address, left);
	} else {
		rta_error_set(error, -EFAULT, "address 0x%" PRIx64 " is in no buffer", address);
	}
	if (field)
		rta_error_prefix(error, "%s", field);
	return -EFAULT;
}
