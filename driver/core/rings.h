/* SPDX-License-Identifier: MIT */
/*
 * The submission and completion rings, and the firmware thread between them.
 *
 * A submission takes a slot for each command and one for its fence. The firmware
 * thread runs slots in order and answers each fence with a completion. A
 * synchronous call waits for the submissions before it and then borrows the
 * engine, so that it needs no hand-off between threads.
 */
#ifndef RTA_CORE_RINGS_H
#define RTA_CORE_RINGS_H

#include "base/fpenv.h"
#include "core/engine.h"

struct rta_submission_slot {
	struct rta_command command; /* of type 0 for a fence */
	void *kept;
	bool withheld; /* a fence that the caller did not ask for */
};

struct rta_completion_slot {
	int code;
	char *message; /* NULL on success, or if there was no memory for it */
};

struct rta_rings {
	struct rta_engine *engine;
	pthread_mutex_t engine_lock;
	pthread_t firmware;

	/* The firmware's own. */
	struct rta_command running[RTA_RING_SLOTS]; /* a submission, in one piece */
	struct rta_error unreported;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t doorbell, progress;
	bool stopping;

	/* Slot n is at n % RTA_RING_SLOTS. Those not between head and tail are the credits. */
	uint32_t head, tail;
	struct rta_submission_slot submissions[RTA_RING_SLOTS];

	/* The timeline. The result of fence n is at n % RTA_RING_SLOTS. */
	_Atomic uint64_t submitted, completed;
	uint64_t last_lost_failure; /* the latest fence whose failure was overwritten */
	struct rta_completion_slot completions[RTA_RING_SLOTS];
};

/* @rings starts as zeros. Stopping waits for all submissions, so cancel them first. */
int rta_rings_start(struct rta_rings *rings, struct rta_engine *engine, struct rta_error *error);
void rta_rings_stop(struct rta_rings *rings);

/* Takes over the @count slots, unless it fails. */
int rta_rings_submit(struct rta_rings *rings, const struct rta_submission_slot *slots,
		     uint32_t count, uint64_t *fence, struct rta_error *error);
int rta_rings_wait(struct rta_rings *rings, uint64_t fence, uint64_t timeout_ns,
		   struct rta_error *error);

/* Between these two the engine is the caller's, and all earlier submissions have finished. */
rta_fpenv rta_rings_borrow_engine(struct rta_rings *rings);
void rta_rings_return_engine(struct rta_rings *rings, rta_fpenv saved);

#endif
