/* SPDX-License-Identifier: MIT */
/*
 * A device's memory as one range of the host's address space. Pages are taken when they
 * are first touched.
 *
 * Normally the whole range is mapped at once. But even untouched pages count against
 * "ulimit -v", so under a limit the arena is sparse: it lies far from where the kernel
 * puts other mappings, and only the parts that hold buffers are mapped.
 */
#ifndef RTA_BASE_ARENA_H
#define RTA_BASE_ARENA_H

#include <pthread.h>

#include <rtaccel/device.h>

#define RTA_MAX_ARENA_SIZE (sizeof(void *) > 4 ? 64ULL << 30 : 1ULL << 30)

struct rta_arena {
	char *bytes;
	uint64_t size;
	pthread_mutex_t lock;
	uint16_t *users; /* if sparse: for each chunk, the ranges that need it mapped */
};

/* The first 2 MiB are always mapped. */
int rta_arena_init(struct rta_arena *arena, uint64_t size, struct rta_error *error);
void rta_arena_release(struct rta_arena *arena);

/* Any thread may call these. Ranges do not overlap, and have at least 256 bytes. */
int rta_arena_map(struct rta_arena *arena, uint64_t offset, uint64_t size, struct rta_error *error);
void rta_arena_unmap(struct rta_arena *arena, uint64_t offset, uint64_t size);

#endif
