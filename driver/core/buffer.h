/* SPDX-License-Identifier: MIT */
/* A buffer, and a span of its bytes. */
#ifndef RTA_CORE_BUFFER_H
#define RTA_CORE_BUFFER_H

#include <rtaccel/device.h>

#include "core/range-tree.h"
#include "core/shadow.h"
#include "core/ticket-lock.h"

struct rta_buffer {
	struct rta_range range; /* its size is padded to the alignment of buffers */
	struct rta_device *device;
	enum rta_heap heap;
	uint64_t size;
	char *bytes;		     /* the buffer itself, or its shadow's copy */
	rta_address physical;	     /* where device commands reach it; null if they cannot */
	struct rta_shadow *shadow;   /* NULL if the host can reach the buffer itself */
	uint64_t submissions_before; /* how many the device's queues had taken when it was made */

	/* The heaps' lock guards these. */
	struct rta_ticket_lock lock;
	size_t ticket_index; /* its place in the last reservation that listed it */
	bool destroyed;	     /* it only waits for earlier commands, and later ones cannot see it */
};

struct rta_span {
	struct rta_buffer *buffer;
	rta_address address;
	uint64_t size;
};

static inline uint64_t rta_span_offset(const struct rta_span *span)
{
	return span->address - span->buffer->range.address;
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
