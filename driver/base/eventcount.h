/* SPDX-License-Identifier: MIT */
/*
 * An eventcount lets a thread wait for a condition on lock-free data. The waiter
 * reads the count, tests its condition, and then waits for the count to change.
 * Whoever may have made the condition true advances the count.
 */
#ifndef RTA_BASE_EVENTCOUNT_H
#define RTA_BASE_EVENTCOUNT_H

#include <pthread.h>
#include <stdatomic.h>

struct rta_eventcount {
	atomic_uint value, sleepers;
	atomic_int waker_cpu;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

void rta_eventcount_init(struct rta_eventcount *events);
void rta_eventcount_release(struct rta_eventcount *events);

/* Returns the value once it differs from @was. Spins briefly before it sleeps. */
unsigned int rta_eventcount_wait(struct rta_eventcount *events, unsigned int was);
void rta_eventcount_advance(struct rta_eventcount *events);

#endif
