/* SPDX-License-Identifier: MIT */
/* The threads that a device's builds and software traces share. */
#ifndef RTA_BASE_POOL_H
#define RTA_BASE_POOL_H

#include <rtaccel/device.h>

#define RTA_MAX_THREADS 256

struct rta_pool;

typedef void rta_pool_job(void *context, unsigned int thread);

/* @threads counts the caller of rta_pool_run(), so 1 starts none. */
int rta_pool_create(unsigned int threads, struct rta_pool **result, struct rta_error *error);
void rta_pool_destroy(struct rta_pool *pool);
unsigned int rta_pool_threads(const struct rta_pool *pool);

/*
 * Runs @job once on every thread, with the caller as thread 0, and waits for
 * all. The other threads are in the mode of rta_fpenv_enter(). Calls must not
 * overlap or nest.
 */
void rta_pool_run(struct rta_pool *pool, rta_pool_job *job, void *context);

#endif
