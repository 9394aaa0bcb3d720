// SPDX-License-Identifier: MIT
#include "core/rings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/thread.h"
#include "base/util.h"

#define NS_PER_SECOND 1000000000

static struct rta_submission_slot *slot_at(struct rta_rings *rings, uint32_t position)
{
	return &rings->submissions[position % RTA_RING_SLOTS];
}

/* Nobody can wait for a withheld fence, so the next one that is given out answers for it. */
static void pass_on_refusal(struct rta_rings *rings, bool withheld, struct rta_error *error)
{
	if (!withheld && rings->unreported.code) {
		*error = rings->unreported;
		rta_error_prefix(error, "an earlier submission without a fence");
		rings->unreported.code = 0;
	} else if (withheld && error->code && !rings->unreported.code &&
		   !rta_port_check(&rings->engine->port, NULL)) {
		rings->unreported = *error;
	}
}

/* Runs the submission at @start, and returns the position after its fence. */
static uint32_t run_submission(struct rta_rings *rings, uint32_t start, struct rta_error *error)
{
	struct rta_command *commands = rings->running;
	uint32_t count = 0, failed;
	int ret;

	for (; slot_at(rings, start + count)->command.type; count++)
		commands[count] = slot_at(rings, start + count)->command;
	pthread_mutex_lock(&rings->engine_lock);
	ret = rta_commands_run(rings->engine, commands, count, &failed, error);
	if (ret)
		rta_error_prefix(error, "commands[%u]", failed);
	else
		ret = rta_port_fence(&rings->engine->port, error);
	error->code = ret;
	pass_on_refusal(rings, slot_at(rings, start + count)->withheld, error);
	pthread_mutex_unlock(&rings->engine_lock);
	for (uint32_t i = 0; i < count; i++)
		free(slot_at(rings, start + i)->kept);
	return start + count + 1;
}

static void complete(struct rta_rings *rings, const struct rta_error *error)
{
	uint64_t fence = rings->completed + 1;
	struct rta_completion_slot *slot = &rings->completions[fence % RTA_RING_SLOTS];

	if (slot->code)
		rings->last_lost_failure = fence - RTA_RING_SLOTS;
	free(slot->message);
	slot->code = error->code;
	slot->message = error->code ? strdup(error->message) : NULL;
	rings->completed = fence;
	pthread_cond_broadcast(&rings->progress);
}

static void *firmware(void *argument)
{
	struct rta_rings *rings = argument;

	rta_fpenv_enter();
	pthread_mutex_lock(&rings->lock);
	for (;;) {
		uint32_t position = rings->head;
		struct rta_error error;

		while (position == rings->tail && !rings->stopping)
			pthread_cond_wait(&rings->doorbell, &rings->lock);
		if (position == rings->tail)
			break;
		pthread_mutex_unlock(&rings->lock);
		position = run_submission(rings, position, &error);
		pthread_mutex_lock(&rings->lock);
		rings->head = position;
		complete(rings, &error);
	}
	pthread_mutex_unlock(&rings->lock);
	return NULL;
}

static void release(struct rta_rings *rings)
{
	for (size_t i = 0; i < ARRAY_SIZE(rings->completions); i++)
		free(rings->completions[i].message);
	pthread_cond_destroy(&rings->progress);
	pthread_cond_destroy(&rings->doorbell);
	pthread_mutex_destroy(&rings->lock);
	pthread_mutex_destroy(&rings->engine_lock);
}

int rta_rings_start(struct rta_rings *rings, struct rta_engine *engine, struct rta_error *error)
{
	pthread_condattr_t monotonic;
	int ret;

	rings->engine = engine;
	/* Starting just below the wrap makes every run exercise it. */
	rings->head = rings->tail = UINT32_MAX - 2;
	pthread_mutex_init(&rings->engine_lock, NULL);
	pthread_mutex_init(&rings->lock, NULL);
	pthread_cond_init(&rings->doorbell, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&rings->progress, &monotonic);
	pthread_condattr_destroy(&monotonic);

	ret = rta_thread_start(&rings->firmware, firmware, rings, error);
	if (ret)
		release(rings);
	return ret;
}

void rta_rings_stop(struct rta_rings *rings)
{
	pthread_mutex_lock(&rings->lock);
	rings->stopping = true;
	pthread_cond_signal(&rings->doorbell);
	pthread_mutex_unlock(&rings->lock);
	pthread_join(rings->firmware, NULL);
	release(rings);
}

int rta_rings_submit(struct rta_rings *rings, const struct rta_submission_slot *slots,
		     uint32_t count, uint64_t *fence, struct rta_error *error)
{
	uint32_t credits;

	pthread_mutex_lock(&rings->lock);
	credits = RTA_RING_SLOTS - (rings->tail - rings->head);
	if (count >= credits) {
		pthread_mutex_unlock(&rings->lock);
		return rta_fail(error, -EAGAIN,
				"the ring has %u free slots, not %u; wait for an earlier fence",
				credits, count + 1);
	}
	for (uint32_t i = 0; i < count; i++)
		*slot_at(rings, rings->tail++) = slots[i];
	*slot_at(rings, rings->tail++) = (struct rta_submission_slot){ .withheld = !fence };
	rings->submitted++;
	if (fence)
		*fence = rings->submitted;
	pthread_mutex_unlock(&rings->lock);
	pthread_cond_signal(&rings->doorbell);
	return 0;
}

static bool reach(struct rta_rings *rings, uint64_t fence, uint64_t timeout_ns)
{
	struct timespec deadline;
	uint64_t nanoseconds;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	nanoseconds = deadline.tv_nsec + timeout_ns % NS_PER_SECOND;
	deadline.tv_sec += (time_t)(timeout_ns / NS_PER_SECOND + nanoseconds / NS_PER_SECOND);
	deadline.tv_nsec = (long)(nanoseconds % NS_PER_SECOND);
	while (rings->completed < fence) {
		if (timeout_ns == RTA_FOREVER)
			pthread_cond_wait(&rings->progress, &rings->lock);
		else if (!timeout_ns ||
			 pthread_cond_timedwait(&rings->progress, &rings->lock, &deadline))
			break;
	}
	return rings->completed >= fence;
}

static int result_of(const struct rta_rings *rings, uint64_t fence, struct rta_error *error)
{
	const struct rta_completion_slot *slot = &rings->completions[fence % RTA_RING_SLOTS];

	if (fence && fence <= rings->last_lost_failure)
		return rta_fail(error, -ENODATA,
				"fence %" PRIu64
				" has finished, but its result is too old to be known",
				fence);
	if (rings->completed - fence >= RTA_RING_SLOTS || !slot->code)
		return 0;
	return rta_fail(error, slot->code, "%s",
			slot->message ? slot->message : strerror(-slot->code));
}

int rta_rings_wait(struct rta_rings *rings, uint64_t fence, uint64_t timeout_ns,
		   struct rta_error *error)
{
	int ret;

	pthread_mutex_lock(&rings->lock);
	if (fence > rings->submitted)
		ret = rta_fail(error, -EINVAL, "fence %" PRIu64 " has not been submitted", fence);
	else if (!reach(rings, fence, timeout_ns))
		ret = rta_fail(error, -ETIMEDOUT, "fence %" PRIu64 " has not finished yet", fence);
	else
		ret = result_of(rings, fence, error);
	pthread_mutex_unlock(&rings->lock);
	return ret;
}

rta_fpenv rta_rings_borrow_engine(struct rta_rings *rings)
{
	uint64_t earlier = rings->submitted;

	if (unlikely(rings->completed < earlier))
		rta_rings_wait(rings, earlier, RTA_FOREVER, NULL);
	pthread_mutex_lock(&rings->engine_lock);
	return rta_fpenv_enter();
}

void rta_rings_return_engine(struct rta_rings *rings, rta_fpenv saved)
{
	rta_fpenv_leave(saved);
	pthread_mutex_unlock(&rings->engine_lock);
}
