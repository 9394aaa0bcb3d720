// SPDX-License-Identifier: MIT
#include "base/pool.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/fpenv.h"
#include "base/thread.h"

struct rta_pool {
	pthread_mutex_t lock;
	pthread_cond_t started, finished;
	rta_pool_job *job; /* NULL tells the workers to leave */
	void *context;
	uint64_t round;
	unsigned int running, numbered, worker_count;
	pthread_t workers[];
};

static void *work(void *argument)
{
	struct rta_pool *pool = argument;
	unsigned int thread;

	rta_fpenv_enter();
	pthread_mutex_lock(&pool->lock);
	thread = ++pool->numbered;
	for (uint64_t round = 0;; round++) {
		while (pool->round == round)
			pthread_cond_wait(&pool->started, &pool->lock);
		if (!pool->job)
			break;
		pthread_mutex_unlock(&pool->lock);
		pool->job(pool->context, thread);
		pthread_mutex_lock(&pool->lock);
		if (!--pool->running)
			pthread_cond_signal(&pool->finished);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static void start_round(struct rta_pool *pool, rta_pool_job *job, void *context)
{
	pthread_mutex_lock(&pool->lock);
	pool->job = job;
	pool->context = context;
	pool->running = pool->worker_count;
	pool->round++;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->started);
}

int rta_pool_create(unsigned int threads, struct rta_pool **result, struct rta_error *error)
{
	struct rta_pool *pool = calloc(1, sizeof(*pool) + threads * sizeof(pthread_t));

	if (!pool)
		return rta_fail_memory(error);
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->started, NULL);
	pthread_cond_init(&pool->finished, NULL);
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
	pthread_cond_destroy(&pool->finished);
	pthread_cond_destroy(&pool->started);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

unsigned int rta_pool_threads(const struct rta_pool *pool)
{
	return pool->worker_count + 1;
}

void rta_pool_run(struct rta_pool *pool, rta_pool_job *job, void *context)
{
	start_round(pool, job, context);
	job(context, 0);
	pthread_mutex_lock(&pool->lock);
	while (pool->running)
		pthread_cond_wait(&pool->finished, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
