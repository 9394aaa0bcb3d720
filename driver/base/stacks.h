/* SPDX-License-Identifier: MIT */
/*
 * Stacks for coroutines, each above a guard that faults. Mapping them takes milliseconds, so a
 * device keeps them from one launch to the next.
 */
#ifndef RTA_BASE_STACKS_H
#define RTA_BASE_STACKS_H

#include <pthread.h>

#include <rtaccel/device.h>

/* The stacks of one thread. */
struct rta_stacks;

struct rta_stack_cache {
	pthread_mutex_t lock;
	struct rta_stacks *idle;
};

struct rta_stack {
	void *lowest;
	size_t size;
};

void rta_stack_cache_init(struct rta_stack_cache *cache);
void rta_stack_cache_release(struct rta_stack_cache *cache);

/* Finds or reserves @count stacks of @size bytes. */
int rta_stacks_take(struct rta_stack_cache *cache, size_t size, uint32_t count,
		    struct rta_stacks **stacks, struct rta_error *error);
void rta_stacks_give_back(struct rta_stack_cache *cache, struct rta_stacks *stacks);

/* Makes stack @index usable, after all before it. It is a little larger than was asked. */
int rta_stacks_get(struct rta_stacks *stacks, uint32_t index, struct rta_stack *stack,
		   struct rta_error *error);

#endif
