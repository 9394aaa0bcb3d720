// SPDX-License-Identifier: MIT
#include "base/stacks.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"

/* A frame must be larger than this to leap over the guard. Linux gives the main stack as much. */
#define GUARD_SIZE (1 << 20)

/* Under a limit on address space, guards are smaller and no stacks are kept. */
#define FRUGAL_GUARD_SIZE (128 << 10)

#define CACHE_LINE 64

struct rta_stacks {
	struct rta_stacks *next;
	char *base;
	size_t size, stride, page;
	uint32_t count, usable;
	bool frugal;
};

static void unmap_stacks(struct rta_stacks *stacks)
{
	munmap(stacks->base, stacks->count * stacks->stride);
	free(stacks);
}

void rta_stack_cache_init(struct rta_stack_cache *cache)
{
	pthread_mutex_init(&cache->lock, NULL);
	cache->idle = NULL;
}

void rta_stack_cache_release(struct rta_stack_cache *cache)
{
	for (struct rta_stacks *stacks = cache->idle, *next; stacks; stacks = next) {
		next = stacks->next;
		unmap_stacks(stacks);
	}
	pthread_mutex_destroy(&cache->lock);
}

static bool address_space_is_limited(void)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY;
}

static int map_stacks(size_t size, uint32_t count, struct rta_stacks **result,
		      struct rta_error *error)
{
	const bool frugal = address_space_is_limited();
	const size_t page = sysconf(_SC_PAGESIZE), guard = frugal ? FRUGAL_GUARD_SIZE : GUARD_SIZE;
	/* An odd number of pages spreads the stacks over the sets of the TLB. */
	const size_t stride = ((DIV_ROUND_UP(guard + size, page) + 1) | 1) * page;
	struct rta_stacks *stacks = malloc(sizeof(*stacks));
	void *base;

	if (!stacks)
		return rta_fail_memory(error);
	base = mmap(NULL, count * stride, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
	if (base == MAP_FAILED) {
		free(stacks);
		return rta_fail(error, -ENOMEM,
				"no address space for %u shader stacks, which take %zu MiB; "
				"lower in_flight or stack_size",
				count, count * stride >> 20);
	}
	*stacks = (struct rta_stacks){ .base = base,
				       .size = size,
				       .stride = stride,
				       .page = page,
				       .count = count,
				       .frugal = frugal };
	*result = stacks;
	return 0;
}

int rta_stacks_take(struct rta_stack_cache *cache, size_t size, uint32_t count,
		    struct rta_stacks **stacks, struct rta_error *error)
{
	pthread_mutex_lock(&cache->lock);
	*stacks = cache->idle;
	if (*stacks)
		cache->idle = (*stacks)->next;
	pthread_mutex_unlock(&cache->lock);

	if (*stacks && (*stacks)->size == size && (*stacks)->count >= count)
		return 0;
	if (*stacks)
		unmap_stacks(*stacks);
	return map_stacks(size, count, stacks, error);
}

void rta_stacks_give_back(struct rta_stack_cache *cache, struct rta_stacks *stacks)
{
	if (stacks->frugal) {
		unmap_stacks(stacks);
		return;
	}
	pthread_mutex_lock(&cache->lock);
	stacks->next = cache->idle;
	cache->idle = stacks;
	pthread_mutex_unlock(&cache->lock);
}

int rta_stacks_get(struct rta_stacks *stacks, uint32_t index, struct rta_stack *stack,
		   struct rta_error *error)
{
	const size_t mapped = ROUND_UP(stacks->size, stacks->page) + stacks->page;

	stack->lowest = stacks->base + (index + 1) * stacks->stride - mapped;
	/* Tops at one offset in their pages would compete for a few sets of the cache. */
	stack->size = mapped - index * CACHE_LINE % stacks->page;
	if (index < stacks->usable)
		return 0;
	if (mprotect(stack->lowest, mapped, PROT_READ | PROT_WRITE))
		return rta_fail(error, -ENOMEM, "no memory for shader stack %u; lower in_flight",
				index);
	stacks->usable++;
	return 0;
}
