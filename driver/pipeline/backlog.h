/* SPDX-License-Identifier: MIT */
/* The rays that shaders have queued, kept apart by scene because a pass has one. */
#ifndef RTA_PIPELINE_BACKLOG_H
#define RTA_PIPELINE_BACKLOG_H

#include <rtaccel/pipeline.h>

struct rta_payload_copy;

/* What goes with a ray, from its launch to its last shader. */
struct rta_launch {
	void *payload;
	struct rta_payload_copy *copy; /* that holds the payload, unless the caller does */
	struct rta_hit *outcome;
	uint32_t index, depth;
};

struct rta_waiting_ray {
	struct rta_long_ray ray;
	struct rta_launch launch;
};

/* A stack: tracing the newest rays first bounds it by the depth, not by the size of the batch. */
struct rta_lane {
	rta_address scene;
	struct rta_waiting_ray *rays;
	size_t count, room;
};

/* Start with zeros. */
struct rta_backlog {
	struct rta_lane *lanes;
	size_t count;
};

void rta_launch_release(struct rta_launch *launch);
void rta_backlog_free(struct rta_backlog *backlog);

int rta_backlog_add(struct rta_backlog *backlog, rta_address scene,
		    const struct rta_follow_up *follow_up, const struct rta_launch *parent,
		    struct rta_error *error);

/* The lane with the most rays, until the next is added; NULL if all are empty. */
struct rta_lane *rta_backlog_fullest(const struct rta_backlog *backlog);

#endif
