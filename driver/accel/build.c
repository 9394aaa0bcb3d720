// SPDX-License-Identifier: MIT
/* The entry points for prebuilds, builds and updates of a BLAS or a TLAS. */
#include <stdio.h>

#include "accel/blas-update.h"
#include "accel/blas.h"
#include "accel/tlas.h"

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
		ret = rta_tlas_build(&job, inputs, NULL);
	else
		ret = rta_blas_build(&job, inputs);
	return rta_job_finish(&job, ret);
}

/* An update may leave out ALLOW_UPDATE, which ends the chain, but no other flag may differ. */
static int check_same_flags(uint32_t now, uint32_t was, struct rta_error *error)
{
	static const struct {
		uint32_t flag;
		const char *name;
	} kept[] = {
		{ RTA_BUILD_ALLOW_COMPACTION, "ALLOW_COMPACTION" },
		{ RTA_BUILD_PREFER_FAST_TRACE, "PREFER_FAST_TRACE" },
		{ RTA_BUILD_PREFER_FAST_BUILD, "PREFER_FAST_BUILD" },
		{ RTA_BUILD_MINIMIZE_MEMORY, "MINIMIZE_MEMORY" },
	};
	char changes[ARRAY_SIZE(kept) * sizeof(" and lacks PREFER_FAST_TRACE")];
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if ((now ^ was) & kept[i].flag)
			length += snprintf(changes + length, sizeof(changes) - length, "%s%s %s",
					   length ? " and " : "",
					   now & kept[i].flag ? "adds" : "lacks", kept[i].name);
	if (length)
		return rta_fail(error, -EINVAL,
				"inputs.flags %s, but an update must keep the source's flags",
				changes);
	return 0;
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
	if (now->count != source->count)
		return rta_fail(error, -EINVAL,
				"inputs.count is %u, but an update must keep the source's %u",
				now->count, source->count);
	return check_same_flags(now->flags, source->flags, error);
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
		return rta_tlas_build(&job, inputs, image);
	return rta_blas_update(&job, inputs, image);
}
