// SPDX-License-Identifier: MIT
/* The entry points for prebuilds, builds and updates of either level. */
#include "accel/bottom.h"
#include "accel/top.h"

/* Scratch memory is never used, but programs expect a size that they can allocate. */
#define SCRATCH_SIZE RTA_STRUCTURE_ALIGNMENT

int rta_accel_prebuild(const struct rta_build_inputs *inputs, struct rta_prebuild_info *info,
		       struct rta_error *error)
{
	struct rta_image header;
	int ret = rta_check_inputs(inputs, &header, error);

	if (ret)
		return ret;
	*info = (struct rta_prebuild_info){
		.result_size = rta_image_worst_size(&header),
		.scratch_size = SCRATCH_SIZE,
		.update_scratch_size = rta_is_updatable(&header) ? SCRATCH_SIZE : 0,
	};
	return 0;
}

int rta_accel_build(const struct rta_accel_env *env, const struct rta_build_inputs *inputs,
		    void *dest, struct rta_error *error)
{
	struct rta_job job = { .env = env, .dest = dest, .error = error };
	int ret = rta_check_inputs(inputs, &job.header, error);

	if (ret)
		return ret;
	job.room = rta_image_worst_size(&job.header);
	job.header.current_size = job.room;
	if (inputs->type == RTA_TOP_LEVEL)
		return rta_top_build(&job, inputs, NULL);
	return rta_bottom_build(&job, inputs);
}

static int check_update(const struct rta_image *now, const struct rta_image *source,
			struct rta_error *error)
{
	if (now->type != source->type)
		return rta_fail(error, -EINVAL, "inputs.type is %u, but the source is a %s level",
				now->type, source->type == RTA_TOP_LEVEL ? "top" : "bottom");
	if (!rta_is_updatable(source))
		return rta_fail(error, -EINVAL,
				"the source's last build or update did not have ALLOW_UPDATE");
	if ((now->flags | RTA_BUILD_ALLOW_UPDATE) != source->flags)
		return rta_fail(
			error, -EINVAL,
			"inputs.flags is %#x without PERFORM_UPDATE, but an update must keep the source's %#x",
			now->flags, source->flags);
	if (now->count != source->count)
		return rta_fail(error, -EINVAL,
				"inputs.count is %u, but an update must keep the source's %u",
				now->count, source->count);
	return 0;
}

int rta_accel_update(const struct rta_accel_env *env, const struct rta_build_inputs *inputs,
		     const void *source, void *dest, struct rta_error *error)
{
	const struct rta_image *image = source;
	struct rta_job job = { .env = env, .dest = dest, .room = image->size, .error = error };
	int ret = rta_check_inputs(inputs, &job.header, error);

	if (!ret)
		ret = check_update(&job.header, image, error);
	if (ret)
		return ret;
	if (inputs->type == RTA_TOP_LEVEL)
		return rta_top_build(&job, inputs, image);
	return rta_bottom_update(&job, inputs, image);
}
