// SPDX-License-Identifier: MIT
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

void rta_ray_task_release(struct rta_ray_task *task)
{
	if (task->copy && !--task->copy->users)
		free(task->copy);
	task->copy = NULL;
}

void rta_backlog_free(struct rta_backlog *backlog)
{
	for (size_t i = 0; i < backlog->count; i++) {
		struct rta_ray_stack *stack = &backlog->stacks[i];

		while (stack->count)
			rta_ray_task_release(&stack->rays[--stack->count].task);
		free(stack->rays);
	}
	free(backlog->stacks);
}

static struct rta_ray_stack *find_stack(struct rta_backlog *backlog, rta_address scene)
{
	struct rta_ray_stack *stacks = backlog->stacks;

	for (size_t i = 0; i < backlog->count; i++)
		if (stacks[i].scene == scene)
			return &stacks[i];
	stacks = reallocarray(stacks, backlog->count + 1, sizeof(*stacks));
	if (!stacks)
		return NULL;
	backlog->stacks = stacks;
	stacks[backlog->count] = (struct rta_ray_stack){ .scene = scene };
	return &stacks[backlog->count++];
}

static bool make_room(struct rta_ray_stack *stack)
{
	size_t room = MAX(2 * stack->room, FIRST_ROOM);
	struct rta_queued_ray *rays;

	if (stack->count < stack->room)
		return true;
	rays = reallocarray(stack->rays, room, sizeof(*rays));
	if (!rays)
		return false;
	stack->rays = rays;
	stack->room = room;
	return true;
}

static bool give_payload(struct rta_ray_task *task, const struct rta_follow_up *follow_up,
			 struct rta_payload_copy *parents)
{
	const size_t size = follow_up->payload_size;

	if (!size) {
		task->payload = follow_up->payload;
		if (parents &&
		    (uintptr_t)task->payload - (uintptr_t)parents->bytes < parents->size) {
			task->copy = parents;
			parents->users++;
		}
		return true;
	}
	task->copy = size < PTRDIFF_MAX / 2 ? malloc(sizeof(*task->copy) + size) : NULL;
	if (!task->copy)
		return false;
	task->copy->users = 1;
	task->copy->size = size;
	task->payload = memcpy(task->copy->bytes, follow_up->payload, size);
	return true;
}

int rta_backlog_add(struct rta_backlog *backlog, rta_address scene,
		    const struct rta_follow_up *follow_up, const struct rta_ray_task *parent,
		    struct rta_error *error)
{
	struct rta_ray_stack *stack = find_stack(backlog, scene);
	struct rta_ray_task task = { .outcome = follow_up->hit,
				     .coroutine = parent->coroutine,
				     .index = parent->index,
				     .depth = parent->depth + 1 };

	if (!stack || !make_room(stack) || !give_payload(&task, follow_up, parent->copy))
		return rta_fail_memory(error);
	stack->rays[stack->count++] =
		(struct rta_queued_ray){ { follow_up->ray, follow_up->options }, task };
	return 0;
}

struct rta_ray_stack *rta_backlog_fullest(const struct rta_backlog *backlog)
{
	struct rta_ray_stack *fullest = NULL;

	for (size_t i = 0; i < backlog->count; i++)
		if (backlog->stacks[i].count > (fullest ? fullest->count : 0))
			fullest = &backlog->stacks[i];
	return fullest;
}
