/* SPDX-License-Identifier: MIT */
/* The threads that a device's builds and software traces share. */
#ifndef RTA_BASE_POOL_H
#define RTA_BASE_POOL_H

#include <pthread.h>
#include <stdatomic.h>

#include <rtaccel/device.h>

#define RTA_MAX_THREADS 256

struct rta_pool;

typedef void rta_pool_job(void *context, unsigned int thread);

/* @threads counts the caller of rta_pool_run(), so 1 starts none. */
int rta_pool_create(unsigned int threads, struct rta_pool **result, struct rta_error *error);
void rta_pool_destroy(struct rta_pool *pool);

/* NULL stands for the caller alone. */
unsigned int rta_pool_threads(const struct rta_pool *pool);

/*
 * Runs @job once on every thread, with the caller as thread 0, and waits for
 * all. The other threads are in the mode of rta_fpenv_enter(). Calls must not
 * overlap or nest.
 */
void rta_pool_run(struct rta_pool *pool, rta_pool_job *job, void *context);

/*
 * The same for a job that any one thread can finish: threads that have not begun
 * it when the caller's share ends are left out, and not waited for.
 */
void rta_pool_offer(struct rta_pool *pool, rta_pool_job *job, void *context);

/* A number that threads wait on. Whoever changes it for them calls rta_watch_wake(). */
struct rta_watch {
	atomic_uint value, sleepers;
	atomic_int waker_cpu;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

/* It starts at zero. */
void rta_watch_init(struct rta_watch *watch);
void rta_watch_release(struct rta_watch *watch);

/* Returns the value once it differs from @was. Spins briefly before it sleeps. */
unsigned int rta_watch_wait(struct rta_watch *watch, unsigned int was);
void rta_watch_wake(struct rta_watch *watch);

#endif
