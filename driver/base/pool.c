// SPDX-License-Identifier: MIT
#include "base/pool.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "base/fpenv.h"
#include "base/thread.h"

/* Enough to bridge the serial steps of a build. Waking a thread can take longer than a step. */
#define SPIN_NS 200000

/* A call holds the number of its round above the places that workers have yet to take. */
#define ROUND RTA_MAX_THREADS
#define PLACES (ROUND - 1)

struct rta_pool {
	struct rta_watch call, running;
	rta_pool_job *job; /* NULL tells the workers to leave */
	void *context;
	atomic_uint numbered;
	unsigned int worker_count;
	pthread_t workers[];
};

void rta_watch_init(struct rta_watch *watch)
{
	atomic_init(&watch->value, 0);
	atomic_init(&watch->sleepers, 0);
	atomic_init(&watch->waker_cpu, -1);
	pthread_mutex_init(&watch->lock, NULL);
	pthread_cond_init(&watch->changed, NULL);
}

void rta_watch_release(struct rta_watch *watch)
{
	pthread_cond_destroy(&watch->changed);
	pthread_mutex_destroy(&watch->lock);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void relax(void)
{
#if defined(__x86_64__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

unsigned int rta_watch_wait(struct rta_watch *watch, unsigned int was)
{
	/* On the processor of the thread that it waits for, a spin would only hold that up. */
	uint64_t until = watch->waker_cpu == sched_getcpu() ? 0 : now_ns() + SPIN_NS;
	unsigned int value;

	while ((value = watch->value) == was && now_ns() < until)
		relax();
	if (value != was)
		return value;
	pthread_mutex_lock(&watch->lock);
	watch->sleepers++;
	while ((value = watch->value) == was)
		pthread_cond_wait(&watch->changed, &watch->lock);
	watch->sleepers--;
	pthread_mutex_unlock(&watch->lock);
	return value;
}

void rta_watch_wake(struct rta_watch *watch)
{
	atomic_store_explicit(&watch->waker_cpu, sched_getcpu(), memory_order_relaxed);
	if (!watch->sleepers)
		return;

	/* A thread that has seen the old value holds the lock until it is asleep. */
	pthread_mutex_lock(&watch->lock);
	pthread_mutex_unlock(&watch->lock);
	pthread_cond_broadcast(&watch->changed);
}

/* Waits for a place in a round other than @last, and returns that round. */
static unsigned int take_place(struct rta_pool *pool, unsigned int last)
{
	unsigned int call = pool->call.value;

	for (;;) {
		if (call / ROUND == last || !(call & PLACES)) {
			last = call / ROUND;
			call = rta_watch_wait(&pool->call, call);
		} else if (atomic_compare_exchange_weak(&pool->call.value, &call, call - 1)) {
			return call / ROUND;
		}
	}
}

static void *work(void *argument)
{
	struct rta_pool *pool = argument;
	unsigned int thread = ++pool->numbered;

	rta_fpenv_enter();
	for (unsigned int round = take_place(pool, 0); pool->job; round = take_place(pool, round)) {
		pool->job(pool->context, thread);
		if (!--pool->running.value)
			rta_watch_wake(&pool->running);
	}
	return NULL;
}

static void start_round(struct rta_pool *pool, rta_pool_job *job, void *context)
{
	pool->job = job;
	pool->context = context;
	pool->running.value = pool->worker_count;
	pool->call.value += ROUND + pool->worker_count;
	rta_watch_wake(&pool->call);
}

static void finish_round(struct rta_pool *pool)
{
	for (unsigned int running = pool->running.value; running;)
		running = rta_watch_wait(&pool->running, running);
}

int rta_pool_create(unsigned int threads, struct rta_pool **result, struct rta_error *error)
{
	struct rta_pool *pool = calloc(1, sizeof(*pool) + threads * sizeof(pthread_t));

	if (!pool)
		return rta_fail_memory(error);
	rta_watch_init(&pool->call);
	rta_watch_init(&pool->running);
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
	start_round(pool, NULL, NULL);
	for (unsigned int i = 0; i < pool->worker_count; i++)
		pthread_join(pool->workers[i], NULL);
	rta_watch_release(&pool->running);
	rta_watch_release(&pool->call);
	free(pool);
}

unsigned int rta_pool_threads(const struct rta_pool *pool)
{
	return pool ? pool->worker_count + 1 : 1;
}

void rta_pool_run(struct rta_pool *pool, rta_pool_job *job, void *context)
{
	start_round(pool, job, context);
	job(context, 0);
	finish_round(pool);
}

void rta_pool_offer(struct rta_pool *pool, rta_pool_job *job, void *context)
{
	start_round(pool, job, context);
	job(context, 0);
	pool->running.value -= atomic_fetch_and(&pool->call.value, ~PLACES) & PLACES;
	finish_round(pool);
}
