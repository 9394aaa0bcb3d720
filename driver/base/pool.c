// SPDX-License-Identifier: MIT
#include "base/pool.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/eventcount.h"
#include "base/fpenv.h"
#include "base/thread.h"
#include "base/util.h"

/* With this many jobs on offer the workers have enough to do, and further callers work alone. */
#define MAX_OFFERS 16

/* An offer's state is one word, so that a worker can join only the job that it looked at. */
#define HELPERS ((uint64_t)RTA_MAX_THREADS - 1) /* the workers that are in the job */
#define OPEN (HELPERS + 1)			/* more may join */
#define IN_USE (OPEN << 1)
#define GENERATION (IN_USE << 1) /* from this bit up, the state counts the offer's jobs */

struct offer {
	_Atomic uint64_t state;
	rta_pool_job *job;
	void *context;
};

struct rta_pool {
	struct offer offers[MAX_OFFERS];
	struct rta_eventcount offered, helped;
	atomic_bool stopping;
	atomic_uint numbered;
	unsigned int worker_count;
	pthread_t workers[];
};

/* Runs the job of @offer, if it is open and later than *@generation. Returns whether it did. */
static bool help(struct rta_pool *pool, struct offer *offer, uint64_t *generation,
		 unsigned int thread)
{
	uint64_t state = offer->state;

	do {
		if (!(state & OPEN) || state / GENERATION == *generation)
			return false;
	} while (!atomic_compare_exchange_weak(&offer->state, &state, state + 1));
	*generation = state / GENERATION;
	offer->job(offer->context, thread);
	if (!(--offer->state & (OPEN | HELPERS)))
		rta_eventcount_advance(&pool->helped);
	return true;
}

static void *work(void *argument)
{
	struct rta_pool *pool = argument;
	unsigned int thread = ++pool->numbered;
	uint64_t generations[MAX_OFFERS] = { 0 };

	rta_fpenv_enter();
	for (unsigned int seen = pool->offered.value; !pool->stopping; seen = pool->offered.value) {
		bool helped = false;

		for (int i = 0; i < MAX_OFFERS; i++)
			helped |= help(pool, &pool->offers[i], &generations[i], thread);
		if (!helped)
			rta_eventcount_wait(&pool->offered, seen);
	}
	return NULL;
}

int rta_pool_create(unsigned int threads, struct rta_pool **result, struct rta_error *error)
{
	struct rta_pool *pool = calloc(1, sizeof(*pool) + threads * sizeof(pthread_t));

	if (!pool)
		return rta_fail_memory(error);
	rta_eventcount_init(&pool->offered);
	rta_eventcount_init(&pool->helped);
	for (; pool->worker_count + 1 < threads; pool->worker_count++) {
		int ret = rta_thread_start(&pool->workers[pool->worker_count], work, pool, error);

		if (ret) {
			rta_pool_destroy(pool);
			return ret;
		}
	}
	*result = pool;
	return 0;
}

void rta_pool_destroy(struct rta_pool *pool)
{
	if (!pool)
		return;
	pool->stopping = true;
	rta_eventcount_advance(&pool->offered);
	for (unsigned int i = 0; i < pool->worker_count; i++)
		pthread_join(pool->workers[i], NULL);
	rta_eventcount_release(&pool->helped);
	rta_eventcount_release(&pool->offered);
	free(pool);
}

unsigned int rta_pool_threads(const struct rta_pool *pool)
{
	return pool ? pool->worker_count + 1 : 1;
}

static struct offer *take_offer(struct rta_pool *pool)
{
	for (int i = 0; i < MAX_OFFERS && rta_pool_threads(pool) > 1; i++) {
		if (!(atomic_fetch_or(&pool->offers[i].state, IN_USE) & IN_USE))
			return &pool->offers[i];
	}
	return NULL;
}

void rta_pool_offer(struct rta_pool *pool, rta_pool_job *job, void *context)
{
	struct offer *offer = take_offer(pool);

	if (!offer) {
		job(context, 0);
		return;
	}
	offer->job = job;
	offer->context = context;
	offer->state += GENERATION + OPEN;
	rta_eventcount_advance(&pool->offered);

	job(context, 0);

	offer->state &= ~OPEN;
	for (unsigned int seen = pool->helped.value; offer->state & HELPERS;)
		seen = rta_eventcount_wait(&pool->helped, seen);
	offer->state &= ~IN_USE;
}
