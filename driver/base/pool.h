/* SPDX-License-Identifier: MIT */
/* The worker threads that a device's builds and software traces share. */
#ifndef RTA_BASE_POOL_H
#define RTA_BASE_POOL_H

#include <stdatomic.h>

#include <rtaccel/device.h>

#define RTA_MAX_THREADS 256

struct rta_pool;

typedef void rta_pool_job(void *context, unsigned int thread);

/* @threads counts the caller of rta_pool_offer(), so 1 starts none. */
int rta_pool_create(unsigned int threads, struct rta_pool **result, struct rta_error *error);
void rta_pool_destroy(struct rta_pool *pool);

/* NULL stands for the caller alone. */
unsigned int rta_pool_threads(const struct rta_pool *pool);

/*
 * Runs @job in the caller, as thread 0, and once in each worker that becomes free
 * before the caller's run ends. It then waits for those workers. So any one
 * thread must be able to finish the job, and a busy pool delays nobody.
 *
 * Workers are in the mode of rta_fpenv_enter(). Calls may overlap and nest.
 */
void rta_pool_offer(struct rta_pool *pool, rta_pool_job *job, void *context);

#endif
