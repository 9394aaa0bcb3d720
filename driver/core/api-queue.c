// SPDX-License-Identifier: MIT
/* The ways to run commands: through the rings, or in the calling thread. */
#include <stdlib.h>

#include "base/error.h"
#include "base/formats.h"
#include "base/util.h"
#include "core/cmd-trace.h"
#include "core/handle.h"

static int check_commands(const struct rta_command *commands, uint32_t count,
			  struct rta_error *error)
{
	if (count && !commands)
		return rta_fail(error, -EINVAL, "commands is NULL");
	for (uint32_t i = 0; i < count; i++) {
		int ret = rta_command_check(&commands[i], error);

		if (ret) {
			if (count > 1)
				rta_error_prefix(error, "commands[%u]", i);
			return ret;
		}
	}
	return 0;
}

int rta_submit(struct rta_device *device, const struct rta_command *commands, uint32_t count,
	       uint64_t *fence, struct rta_error *error)
{
	struct rta_submission_slot *slots;
	int ret;

	if (count >= RTA_RING_SLOTS)
		return rta_fail(error, -E2BIG,
				"count is %u, but a submission holds at most %u commands", count,
				RTA_RING_SLOTS - 1);
	ret = check_commands(commands, count, error);
	if (ret)
		return ret;
	slots = calloc(MAX(count, 1), sizeof(*slots));
	if (!slots)
		return rta_fail_memory(error);
	for (uint32_t i = 0; i < count && !ret; i++) {
		slots[i].command = commands[i];
		ret = rta_command_keep(&slots[i].command, &slots[i].kept, error);
	}
	if (!ret)
		ret = rta_rings_submit(&device->rings, slots, count, fence, error);
	for (uint32_t i = 0; i < count && ret; i++)
		free(slots[i].kept);
	free(slots);
	return ret;
}

int rta_wait(struct rta_device *device, uint64_t fence, uint64_t timeout_ns,
	     struct rta_error *error)
{
	return rta_rings_wait(&device->rings, fence, timeout_ns, error);
}

int rta_run(struct rta_device *device, const struct rta_command *commands, uint32_t count,
	    struct rta_error *error)
{
	int ret = check_commands(commands, count, error);
	uint32_t failed;
	rta_fpenv saved;

	if (ret)
		return ret;
	saved = rta_rings_borrow_engine(&device->rings);
	ret = rta_commands_run(&device->engine, commands, count, &failed, error);
	rta_rings_return_engine(&device->rings, saved);
	if (ret && count > 1)
		rta_error_prefix(error, "commands[%u]", failed);
	return ret;
}

static int trace_arrays(struct rta_device *device, const struct rta_trace_desc *desc,
			const void *rays, void *hits, struct rta_error *error)
{
	const void *input = desc->ray_format == RTA_RAYS_CAMERA ? desc->camera : rays;
	rta_fpenv saved;
	int ret;

	if (desc->count && !input)
		return rta_fail(error, -EINVAL, "rays is NULL");
	if (desc->count && !hits)
		return rta_fail(error, -EINVAL, "hits is NULL");
	if (ranges_overlap((uintptr_t)input, rta_ray_bytes(desc->ray_format, desc->count),
			   (uintptr_t)hits,
			   rta_hit_bytes(desc->hit_format, desc->count, desc->candidates)))
		return rta_fail(error, -EINVAL, "hits overlaps rays");
	saved = rta_rings_borrow_engine(&device->rings);
	ret = rta_trace_arrays(&device->engine, desc, input, hits, error);
	rta_rings_return_engine(&device->rings, saved);
	return ret;
}

int rta_trace(struct rta_device *device, const struct rta_trace_desc *desc, const void *rays,
	      void *hits, struct rta_error *error)
{
	int ret = rta_trace_check(desc, error);

	return ret ? ret : trace_arrays(device, desc, rays, hits, error);
}

int rta_trace_ray(struct rta_device *device, rta_address scene, const struct rta_ray *ray,
		  const struct rta_ray_options *options, struct rta_hit *hit,
		  struct rta_error *error)
{
	const struct rta_trace_desc desc = { .scene = scene, .count = 1, .options = options };

	return trace_arrays(device, &desc, ray, hit, error);
}
