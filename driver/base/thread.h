/* SPDX-License-Identifier: MIT */
/* Starting the library's own threads, and choosing how many. */
#ifndef RTA_BASE_THREAD_H
#define RTA_BASE_THREAD_H

#include <pthread.h>

#include <rtaccel/device.h>

/* The thread blocks all signals, so that the program's handlers run where it expects them. */
int rta_thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
		     struct rta_error *error);

/*
 * How many threads this process can keep busy, by its affinity mask, its cgroup's quota and
 * its limit on address space. /proc and /sys are looked for under @root, which is "" outside tests.
 */
unsigned int rta_usable_cpus(const char *root);

#endif
