/* SPDX-License-Identifier: MIT */
/* The rays that shaders have queued, and the copies of their payloads. */
#include "pipeline/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

#define FIRST_ROOM 64

/* Counted, because a ray may pass its payload on to others, as it would in DXR. */
struct rta_payload_copy {
	size_t users, size;
	max_align_t bytes[];
};

void rta_launch_release(struct rta_launch *launch)
{
	if (launch->copy && !--launch->copy->users)
		free(launch->copy);
	launch->copy = NULL;
}

void rta_backlog_free(struct rta_backlog *backlog)
{
	for (size_t i = 0; i < backlog->count; i++) {
		struct rta_lane *lane = &backlog->lanes[i];

		while (lane->count)
			rta_launch_release(&lane->rays[--lane->count].launch);
		free(lane->rays);
	}
	free(backlog->lanes);
}

static struct rta_lane *find_lane(struct rta_backlog *backlog, rta_address scene)
{
	struct rta_lane *lanes = backlog->lanes;

	for (size_t i = 0; i < backlog->count; i++)
		if (lanes[i].scene == scene)
			return &lanes[i];
	lanes = reallocarray(lanes, backlog->count + 1, sizeof(*lanes));
	if (!lanes)
		return NULL;
	backlog->lanes = lanes;
	lanes[backlog->count] = (struct rta_lane){ .scene = scene };
	return &lanes[backlog->count++];
}

static bool make_room(struct rta_lane *lane)
{
	size_t room = MAX(2 * lane->room, FIRST_ROOM);
	struct rta_waiting_ray *rays;

	if (lane->count < lane->room)
		return true;
	rays = reallocarray(lane->rays, room, sizeof(*rays));
	if (!rays)
		return false;
	lane->rays = rays;
	lane->room = room;
	return true;
}

static bool give_payload(struct rta_launch *launch, const struct rta_follow_up *follow_up,
			 struct rta_payload_copy *parents)
{
	const size_t size = follow_up->payload_size;

	if (!size) {
		launch->payload = follow_up->payload;
		if (parents &&
		    (uintptr_t)launch->payload - (uintptr_t)parents->bytes < parents->size) {
			launch->copy = parents;
			parents->users++;
		}
		return true;
	}
	launch->copy = size < PTRDIFF_MAX / 2 ? malloc(sizeof(*launch->copy) + size) : NULL;
	if (!launch->copy)
		return false;
	launch->copy->users = 1;
	launch->copy->size = size;
	launch->payload = memcpy(launch->copy->bytes, follow_up->payload, size);
	return true;
}

int rta_backlog_add(struct rta_backlog *backlog, rta_address scene,
		    const struct rta_follow_up *follow_up, const struct rta_launch *parent,
		    struct rta_error *error)
{
	struct rta_lane *lane = find_lane(backlog, scene);
	struct rta_launch launch = { .outcome = follow_up->hit,
				     .index = parent->index,
				     .depth = parent->depth + 1 };

	if (!lane || !make_room(lane) || !give_payload(&launch, follow_up, parent->copy))
		return rta_fail_memory(error);
	lane->rays[lane->count++] =
		(struct rta_waiting_ray){ { follow_up->ray, follow_up->options }, launch };
	return 0;
}

struct rta_lane *rta_backlog_fullest(const struct rta_backlog *backlog)
{
	struct rta_lane *fullest = NULL;

	for (size_t i = 0; i < backlog->count; i++)
		if (backlog->lanes[i].count > (fullest ? fullest->count : 0))
			fullest = &backlog->lanes[i];
	return fullest;
}
