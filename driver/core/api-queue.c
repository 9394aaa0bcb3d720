// SPDX-License-Identifier: MIT
/* The ways to run commands: on a queue, or in the calling thread. */
#include "core/device.h"

int rta_queue_create(struct rta_device *device, uint32_t flags, struct rta_queue **queue,
		     struct rta_error *error)
{
	int ret = rta_device_check_process(device, error);

	*queue = NULL;
	if (!ret && flags)
		ret = rta_fail(error, -EINVAL, "flags is %#x, but must be zero", flags);
	if (!ret)
		ret = rta_queue_add(&device->queues, queue, error);
	if (!ret)
		(*queue)->device = device;
	return ret;
}

void rta_queue_destroy(struct rta_queue *queue)
{
	if (queue && !queue->is_default && !rta_device_check_process(queue->device, NULL))
		rta_queue_remove(queue);
}

struct rta_queue *rta_default_queue(struct rta_device *device)
{
	return device->default_queue;
}

int rta_queue_submit(struct rta_queue *queue, const struct rta_command *commands, uint32_t count,
		     uint64_t *fence, struct rta_error *error)
{
	int ret;

	if (count >= RTA_RING_SLOTS)
		return rta_fail(error, -E2BIG,
				"count is %u, but a submission holds at most %u commands", count,
				RTA_RING_SLOTS - 1);
	ret = rta_device_check_process(queue->device, error);
	if (!ret)
		ret = rta_commands_check(commands, count, error);
	return ret ? ret : rta_queue_push(queue, commands, count, fence, error);
}

int rta_queue_wait(struct rta_queue *queue, uint64_t fence, uint64_t timeout_ns,
		   struct rta_error *error)
{
	int ret = rta_device_check_process(queue->device, error);

	return ret ? ret : rta_queue_await(queue, fence, timeout_ns, error);
}

uint64_t rta_queue_completed(const struct rta_queue *queue)
{
	return queue->completed;
}

int rta_queue_fd(struct rta_queue *queue, struct rta_error *error)
{
	int ret = rta_device_check_process(queue->device, error);

	return ret ? ret : rta_queue_event_fd(queue, error);
}

int rta_submit(struct rta_device *device, const struct rta_command *commands, uint32_t count,
	       uint64_t *fence, struct rta_error *error)
{
	return rta_queue_submit(device->default_queue, commands, count, fence, error);
}

int rta_wait(struct rta_device *device, uint64_t fence, uint64_t timeout_ns,
	     struct rta_error *error)
{
	return rta_queue_wait(device->default_queue, fence, timeout_ns, error);
}

int rta_run(struct rta_device *device, const struct rta_command *commands, uint32_t count,
	    struct rta_error *error)
{
	struct rta_call call;
	int ret;

	ret = rta_commands_check(commands, count, error);
	if (!ret)
		ret = rta_device_enter(device, error);
	if (ret)
		return ret;
	rta_call_begin(&call, device);
	rta_commands_reserve(commands, count, &call.run.reservation);
	ret = rta_call_acquire(&call, error);
	if (ret)
		return ret;
	rta_commands_issue(&call.run, commands, count);
	ret = rta_call_end(&call, 0, error);
	if (ret && count > 1)
		rta_error_prefix(error, "commands[%u]", call.run.failed_command);
	return ret;
}
