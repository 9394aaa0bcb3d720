// SPDX-License-Identifier: MIT
#include "core/cmd-postbuild.h"

#include <string.h>

#include "base/error.h"
#include "core/transfer.h"

static size_t result_size(const struct rta_postbuild_desc *desc)
{
	return desc->type == RTA_POSTBUILD_SERIALIZATION ? sizeof(struct rta_serialization_info) :
							   sizeof(uint64_t);
}

int rta_postbuild_check(const struct rta_postbuild_desc *desc, struct rta_error *error)
{
	if (desc->type > RTA_POSTBUILD_CURRENT_SIZE)
		return rta_fail(error, -EINVAL, "type is %u, which is no kind of postbuild info",
				desc->type);
	return rta_check_address("dest", desc->dest, RTA_POSTBUILD_ALIGNMENT, error);
}

int rta_postbuild_find_dest(const struct rta_run *run, const struct rta_postbuild_desc *desc,
			    uint32_t count, struct rta_span *dest, struct rta_error *error)
{
	return rta_run_find(run, "dest", desc->dest, count * result_size(desc), dest, error);
}

static int check_postbuild(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_postbuild_command *postbuild = &command->postbuild;

	if (!postbuild->desc)
		return rta_fail(error, -EINVAL, "desc is NULL");
	if (postbuild->source_count && !postbuild->sources)
		return rta_fail(error, -EINVAL, "sources is NULL");
	return rta_postbuild_check(postbuild->desc, error);
}

static void deep_copy_postbuild(struct rta_command *command, struct rta_deep_copy *deep_copy)
{
	struct rta_postbuild_command *postbuild = &command->postbuild;

	postbuild->desc = rta_deep_copy_bytes(deep_copy, postbuild->desc, sizeof(*postbuild->desc));
	postbuild->sources =
		rta_deep_copy_bytes(deep_copy, postbuild->sources,
				    postbuild->source_count * sizeof(*postbuild->sources));
}

static void reserve_postbuild(const struct rta_command *command,
			      struct rta_reservation *reservation)
{
	const struct rta_postbuild_command *postbuild = &command->postbuild;

	rta_reserve(reservation, postbuild->desc->dest, RTA_WRITE);
	for (uint32_t i = 0; i < postbuild->source_count; i++)
		rta_reserve(reservation, postbuild->sources[i], RTA_READ);
}

static int check_source(const struct rta_run *run, rta_address address, const struct rta_span *dest,
			struct rta_error *error)
{
	struct rta_structure *source;
	int ret = rta_run_find_structure(run, NULL, address, &source, error);

	if (ret)
		return ret;
	if (ranges_overlap(dest->address, dest->size, source->span.address, source->span.size))
		return rta_fail(error, -EINVAL, "dest overlaps the structure");
	return 0;
}

static void describe(const struct rta_structure *source, const struct rta_postbuild_desc *desc,
		     void *result)
{
	struct rta_serialization_info info = { .size = source->info.size };

	if (desc->type == RTA_POSTBUILD_CURRENT_SIZE)
		info.size = source->info.current_size;
	else if (desc->type == RTA_POSTBUILD_DECODED_SIZE)
		info.size = rta_accel_decoded_size(rta_structure_image(source));
	else if (desc->type == RTA_POSTBUILD_SERIALIZATION)
		rta_accel_serialization_info(rta_structure_image(source), &info);
	memcpy(result, &info, result_size(desc));
}

static int issue_postbuild(struct rta_run *run, const struct rta_command *command,
			   struct rta_error *error)
{
	const struct rta_postbuild_command *postbuild = &command->postbuild;
	const struct rta_postbuild_desc *desc = postbuild->desc;
	struct rta_span dest;
	int ret;

	ret = rta_postbuild_find_dest(run, desc, postbuild->source_count, &dest, error);
	for (uint32_t i = 0; i < postbuild->source_count && !ret; i++) {
		ret = check_source(run, postbuild->sources[i], &dest, error);
		if (ret)
			rta_error_prefix(error, "sources[%u]", i);
	}
	if (!ret)
		ret = rta_span_open(run, &dest, error);
	if (!ret)
		ret = rta_run_evict(run, &dest, error);
	if (ret)
		return ret;

	for (uint32_t i = 0; i < postbuild->source_count; i++) {
		struct rta_structure *source;

		rta_run_find_structure(run, NULL, postbuild->sources[i], &source, NULL);
		describe(source, desc, rta_span_bytes(&dest) + i * result_size(desc));
	}
	return rta_span_flush(run, &dest, error);
}

const struct rta_command_ops rta_postbuild_ops = {
	.check = check_postbuild,
	.deep_copy = deep_copy_postbuild,
	.reserve = reserve_postbuild,
	.issue = issue_postbuild,
};
