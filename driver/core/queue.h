/* SPDX-License-Identifier: MIT */
/*
 * Queues. Each has a timeline, the results of its recent submissions, and a thread that runs them
 * in order. That thread starts with the first submission.
 */
#ifndef RTA_CORE_QUEUE_H
#define RTA_CORE_QUEUE_H

#include "core/command.h"

/* All the queues of a device. */
struct rta_queue_set {
	struct rta_core *core;
	pthread_mutex_t lock; /* for its queues too */
	pthread_cond_t progress;
	struct list_head queues;
	_Atomic uint64_t submissions; /* that its queues have taken, which also numbers them */
};

struct rta_fence_result {
	int code;
	char *message; /* NULL on success, or if there was no memory for it */
};

struct rta_queue {
	_Atomic uint64_t submitted, completed; /* the timeline */
	struct rta_device *device;
	struct rta_queue_set *set;
	struct list_head link;

	pthread_t thread;
	pthread_cond_t doorbell;
	bool is_default, has_thread, stopping;
	int event_fd; /* -1 until it is asked for */

	struct list_head submissions; /* the unfinished ones, oldest first */
	uint32_t free_slots;

	struct rta_error unreported; /* the first refusal since the last fence that was given out */
	uint64_t last_lost_failure;  /* the latest fence whose failure was overwritten */
	struct rta_fence_result results[RTA_RING_SLOTS]; /* by fence, modulo their number */
};

void rta_queue_set_init(struct rta_queue_set *set, struct rta_core *core);

/* Removes its queues too. */
void rta_queue_set_release(struct rta_queue_set *set);

/* Waits, on each queue, for the work submitted so far, unless all of it is among the @first. */
void rta_queue_set_drain(struct rta_queue_set *set, uint64_t first);

int rta_queue_add(struct rta_queue_set *set, struct rta_queue **result, struct rta_error *error);

/* Waits for its work. */
void rta_queue_remove(struct rta_queue *queue);

/* @commands have been checked. */
int rta_queue_push(struct rta_queue *queue, const struct rta_command *commands, uint32_t count,
		   uint64_t *fence, struct rta_error *error);
int rta_queue_await(struct rta_queue *queue, uint64_t fence, uint64_t timeout_ns,
		    struct rta_error *error);
int rta_queue_event_fd(struct rta_queue *queue, struct rta_error *error);

/* Waits for the work submitted so far. An idle queue costs two loads. */
static inline void rta_queue_drain(struct rta_queue *queue)
{
	uint64_t earlier = queue->submitted;

	if (unlikely(queue->completed < earlier))
		rta_queue_await(queue, earlier, RTA_FOREVER, NULL);
}

#endif
