/* SPDX-License-Identifier: MIT */
/*
 * A buffer in memory that the host cannot reach has a shadow: a copy on the host, from which
 * builds read their inputs and in which they make structures. This file keeps track of
 * where the two differ, and transfer.c moves the bytes. Offsets are in whole granules.
 */
#ifndef RTA_CORE_SHADOW_H
#define RTA_CORE_SHADOW_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rta_shadow {
	/* Commands that only read the buffer run side by side, and yet may download or zero. */
	pthread_mutex_t lock;

	/*
	 * A new buffer holds zeros, but most are simply overwritten, so the device's memory is
	 * zeroed only when needed. From this offset on, it still holds an old buffer's bytes.
	 */
	uint64_t initialized;

	/* A build that failed in mid-upload left these offsets for the next reset to restore. */
	uint64_t damage_start, damage_end;

	uint64_t stale[]; /* a bit for each granule that the device may have changed */
};

/* For a buffer of @size bytes. A shadow starts as zeros, with its lock initialized. */
size_t rta_shadow_size(uint64_t size);

void rta_shadow_mark(struct rta_shadow *shadow, uint64_t start, uint64_t end, bool stale);

/* The first granule from @start on that is @stale or not, or else @end. */
uint64_t rta_shadow_find(const struct rta_shadow *shadow, uint64_t start, uint64_t end, bool stale);

#endif
