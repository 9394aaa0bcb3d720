/* SPDX-License-Identifier: MIT */
/* The address space: two heaps, and the buffers in them. */
#ifndef RTA_CORE_HEAP_H
#define RTA_CORE_HEAP_H

#include <pthread.h>

#include "core/ranges.h"

/* The same calls give the same addresses on every device, so the heaps start at fixed places. */
#define RTA_DEVICE_HEAP_START 0x10000ULL
#define RTA_HOST_HEAP_START (1ULL << 48)

struct rta_buffer {
	struct rta_device *device;
	enum rta_heap heap;
	rta_address address;
	uint64_t size;
	char *bytes;	      /* the buffer itself, or its shadow */
	rta_address physical; /* where device commands reach it; null if they cannot */

	/*
	 * A shadow stands in for device memory that the host cannot reach. It is
	 * current only where a structure lies or a load has just been done.
	 */
	bool shadowed;
	uint64_t defined; /* if shadowed: the device's bytes from here on are yet to be zeroed */
};

struct rta_heap_state {
	rta_address start, end;
	rta_address physical; /* of @start */
	struct rta_ranges buffers;
	size_t packed; /* this many buffers lie at the start with no gap */
};

struct rta_heaps {
	pthread_mutex_t lock;
	char *memory; /* as in struct rta_backend */
	struct rta_heap_state heap[2];
};

/* Some bytes of one buffer. */
struct rta_span {
	struct rta_buffer *buffer;
	rta_address address;
	uint64_t size;
};

void rta_heaps_init(struct rta_heaps *heaps, void *memory, uint64_t memory_size);
void rta_heaps_release(struct rta_heaps *heaps);

int rta_heaps_allocate(struct rta_heaps *heaps, enum rta_heap heap, uint64_t size,
		       struct rta_buffer **result, struct rta_error *error);
void rta_heaps_free(struct rta_heaps *heaps, struct rta_buffer *buffer);

/* Finds @size bytes at @address in one buffer. A message starts with @field, unless that is NULL.
 */
int rta_heaps_find(struct rta_heaps *heaps, const char *field, rta_address address, uint64_t size,
		   struct rta_span *span, struct rta_error *error);

static inline uint64_t rta_span_offset(const struct rta_span *span)
{
	return span->address - span->buffer->address;
}

static inline char *rta_span_bytes(const struct rta_span *span)
{
	return span->buffer->bytes + rta_span_offset(span);
}

static inline rta_address rta_span_physical(const struct rta_span *span)
{
	return span->buffer->physical ? span->buffer->physical + rta_span_offset(span) : 0;
}

#endif
