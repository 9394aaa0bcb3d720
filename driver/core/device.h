/* SPDX-License-Identifier: MIT */
/* What lies behind the public handle, and how a synchronous call begins and ends. */
#ifndef RTA_CORE_DEVICE_H
#define RTA_CORE_DEVICE_H

#include "base/error.h"
#include "base/fpenv.h"
#include "base/process.h"
#include "base/stacks.h"
#include "core/queue.h"

struct rta_device {
	struct rta_process_mark opener;
	struct rta_queue *default_queue;
	struct rta_backend_host host;
	struct rta_core core;
	struct rta_queue_set queues;
	struct rta_stack_cache stacks; /* for ray-generation shaders */

	pthread_mutex_t control_lock; /* one reset, or one reading of the counters, at a time */
	struct rta_counters counted;  /* what the pins' counters were at the last reading */
};

/* A synchronous call, on its caller's stack. */
struct rta_call {
	struct rta_run run;
	struct rta_job_ring ring;
	rta_fpenv saved;
};

/* A child of fork() has none of the device's threads, and its locks may be held for ever. */
static inline int rta_device_check_process(const struct rta_device *device, struct rta_error *error)
{
	if (likely(rta_is_marked_process(&device->opener)))
		return 0;
	return rta_fail(error, -ECHILD,
			"the device was opened before fork(); this process must open its own");
}

/* Every synchronous call starts here, and so comes after the default queue's earlier work. */
static inline int rta_device_enter(struct rta_device *device, struct rta_error *error)
{
	int ret = rta_device_check_process(device, error);

	if (likely(!ret))
		rta_queue_drain(device->default_queue);
	return ret;
}

/* The caller then adds to @call->run.reservation, and calls the next function. */
void rta_call_begin(struct rta_call *call, struct rta_device *device);

/* Waits for the buffers. Unless this fails, the call must be ended. */
int rta_call_acquire(struct rta_call *call, struct rta_error *error);

/* Waits for the call's jobs. Returns @ret, or if that is 0, their result. */
int rta_call_end(struct rta_call *call, int ret, struct rta_error *error);

/* Enters the device, and starts a call that reads the buffer at @address, if there is one. */
int rta_call_to_read(struct rta_call *call, struct rta_device *device, rta_address address,
		     struct rta_error *error);

#endif
