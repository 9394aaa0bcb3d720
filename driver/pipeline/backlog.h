/* SPDX-License-Identifier: MIT */
/* The rays that shaders have queued, kept apart by scene because a wave has one. */
#ifndef RTA_PIPELINE_BACKLOG_H
#define RTA_PIPELINE_BACKLOG_H

#include <rtaccel/pipeline.h>

struct rta_payload_copy;

/* What goes with a ray until its last shader has run. */
struct rta_ray_task {
	void *payload;
	struct rta_payload_copy *copy; /* that holds the payload, unless the caller does */
	struct rta_hit *outcome;
	struct rta_coroutine *coroutine; /* that waits for the ray; NULL in rta_dispatch() */
	uint32_t index, depth;
};

struct rta_queued_ray {
	struct rta_long_ray ray;
	struct rta_ray_task task;
};

/* Tracing the newest rays first bounds this by the depth, not by the size of the batch. */
struct rta_ray_stack {
	rta_address scene;
	struct rta_queued_ray *rays;
	size_t count, room;
};

/* Start with zeros. */
struct rta_backlog {
	struct rta_ray_stack *stacks;
	size_t count;
};

/* Lets go of a queued ray's payload. */
void rta_ray_task_release(struct rta_ray_task *task);

void rta_backlog_free(struct rta_backlog *backlog);

int rta_backlog_add(struct rta_backlog *backlog, rta_address scene,
		    const struct rta_follow_up *follow_up, const struct rta_ray_task *parent,
		    struct rta_error *error);

/* The stack with the most rays, until the next is added; NULL if all are empty. */
struct rta_ray_stack *rta_backlog_fullest(const struct rta_backlog *backlog);

#endif
