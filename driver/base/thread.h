/* SPDX-License-Identifier: MIT */
/* Starting the library's own threads. */
#ifndef RTA_BASE_THREAD_H
#define RTA_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>

#include "base/error.h"

/* The thread blocks all signals, so that the program's handlers run where it expects them. */
static inline int rta_thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
				   struct rta_error *error)
{
	sigset_t all, saved;
	int ret;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	ret = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return ret ? rta_fail(error, -ENOMEM, "no resources for another thread") : 0;
}

#endif
