// SPDX-License-Identifier: MIT
#include "base/arena.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/util.h"

/* The size of a huge page. */
#define CHUNK (UINT64_C(2) << 20)

/* A vector load may read a little past the end of a buffer. */
#define MARGIN 256

/* Maps at @address, or anywhere if that is NULL. Returns NULL on failure. */
static char *map(char *address, uint64_t size)
{
	char *bytes = mmap(address, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (bytes == MAP_FAILED)
		return NULL;
	/* The kernel takes an address as a hint, which it follows if the range is free. */
	if (address && bytes != address) {
		munmap(bytes, size);
		return NULL;
	}
	/* Rays jump all over a BVH. This is only advice, so a refusal does no harm. */
	madvise(bytes, size, MADV_HUGEPAGE);
	return bytes;
}

/*
 * The kernel hands out addresses downwards, and a process that may map @limit bytes will
 * not get further down than about that. Below, each arena marks a range as its own by
 * mapping the first chunk.
 */
static char *claim_distant_range(uint64_t limit)
{
	char *nearby = map(NULL, CHUNK), *bytes = NULL;
	uint64_t top = (uintptr_t)nearby / RTA_MAX_ARENA_SIZE;

	if (!nearby)
		return NULL;
	munmap(nearby, CHUNK);
	for (uint64_t below = 2 + limit / RTA_MAX_ARENA_SIZE; below < top && !bytes; below++)
		bytes = map(nearby - ((uintptr_t)nearby - (top - below) * RTA_MAX_ARENA_SIZE),
			    CHUNK);
	return bytes;
}

static size_t chunk_count(const struct rta_arena *arena)
{
	return DIV_ROUND_UP(arena->size + MARGIN, CHUNK);
}

static void make_sparse(struct rta_arena *arena, uint64_t limit)
{
	arena->users = calloc(chunk_count(arena), sizeof(*arena->users));
	arena->bytes = arena->users ? claim_distant_range(limit) : NULL;
	if (arena->bytes)
		arena->users[0] = 1;
	else
		free(arena->users);
}

int rta_arena_init(struct rta_arena *arena, uint64_t size, struct rta_error *error)
{
	struct rlimit limit;

	*arena = (struct rta_arena){ .size = size };
	/* A limit that dwarfs the arena is as good as none. */
	if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur / 64 > RTA_MAX_ARENA_SIZE) {
		limit.rlim_cur = 0;
		arena->bytes = map(NULL, chunk_count(arena) * CHUNK);
	}
	if (!arena->bytes)
		make_sparse(arena, limit.rlim_cur);
	if (!arena->bytes)
		return rta_fail(error, -ENOMEM, "cannot map %" PRIu64 " bytes of device memory",
				size);
	pthread_mutex_init(&arena->lock, NULL);
	return 0;
}

void rta_arena_release(struct rta_arena *arena)
{
	if (!arena->users)
		munmap(arena->bytes, chunk_count(arena) * CHUNK);
	for (size_t i = 0; arena->users && i < chunk_count(arena); i++) {
		if (arena->users[i])
			munmap(arena->bytes + i * CHUNK, CHUNK);
	}
	free(arena->users);
	pthread_mutex_destroy(&arena->lock);
}

static void put_chunks(struct rta_arena *arena, uint64_t first, uint64_t end)
{
	for (uint64_t i = first; i < end; i++) {
		if (!--arena->users[i])
			munmap(arena->bytes + i * CHUNK, CHUNK);
	}
}

/* The last chunk is not shared with the next arena, which may begin right there. */
static uint64_t end_chunk(uint64_t offset, uint64_t size)
{
	return DIV_ROUND_UP(MIN(offset + size + MARGIN, RTA_MAX_ARENA_SIZE), CHUNK);
}

int rta_arena_map(struct rta_arena *arena, uint64_t offset, uint64_t size, struct rta_error *error)
{
	uint64_t first = offset / CHUNK, end = end_chunk(offset, size), i = first;

	if (!arena->users)
		return 0;
	pthread_mutex_lock(&arena->lock);
	while (i < end && (arena->users[i] || map(arena->bytes + i * CHUNK, CHUNK)))
		arena->users[i++]++;
	if (i < end)
		put_chunks(arena, first, i);
	pthread_mutex_unlock(&arena->lock);
	if (i < end)
		return rta_fail(error, -ENOMEM,
				"out of address space for %" PRIu64 " bytes; see ulimit -v", size);
	return 0;
}

void rta_arena_unmap(struct rta_arena *arena, uint64_t offset, uint64_t size)
{
	if (!arena->users)
		return;
	pthread_mutex_lock(&arena->lock);
	put_chunks(arena, offset / CHUNK, end_chunk(offset, size));
	pthread_mutex_unlock(&arena->lock);
}
