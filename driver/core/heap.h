/* SPDX-License-Identifier: MIT */
/* The address space: two heaps, and the buffers in them. */
#ifndef RTA_CORE_HEAP_H
#define RTA_CORE_HEAP_H

#include "base/backend.h"
#include "core/buffer.h"

/* The same calls give the same addresses on every device, so the heaps start at fixed places. */
#define RTA_DEVICE_HEAP_START 0x10000ULL
#define RTA_HOST_HEAP_START (1ULL << 48)

struct rta_heap_state {
	rta_address start, end;
	rta_address physical; /* of @start */
	struct rta_range_tree buffers;
};

struct rta_heaps {
	struct rta_backend *backend;
	pthread_mutex_t lock;
	struct rta_heap_state heap[2];

	/* For reservation.h. */
	struct rta_ticket_lock all_buffers;
	pthread_cond_t ticket_returned;
};

void rta_heaps_init(struct rta_heaps *heaps, struct rta_backend *backend, uint64_t memory_size);
void rta_heaps_release(struct rta_heaps *heaps);

int rta_heaps_allocate(struct rta_heaps *heaps, enum rta_heap heap, uint64_t size,
		       struct rta_buffer **result, struct rta_error *error);
void rta_heaps_free(struct rta_heaps *heaps, struct rta_buffer *buffer);

/* The lowest buffer of @heap that ends after @address, or NULL. The caller holds the lock. */
struct rta_buffer *rta_heaps_next(const struct rta_heaps *heaps, enum rta_heap heap,
				  rta_address address);

/* The buffer at @address, or NULL. The caller holds the lock. */
struct rta_buffer *rta_heaps_lookup(const struct rta_heaps *heaps, rta_address address);

#endif
