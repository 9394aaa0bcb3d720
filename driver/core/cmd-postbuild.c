// SPDX-License-Identifier: MIT
#include "core/cmd-postbuild.h"

#include <string.h>

#include "base/error.h"
#include "base/util.h"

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

int rta_postbuild_check_flags(const struct rta_postbuild_desc *desc, uint32_t build_flags,
			      struct rta_error *error)
{
	if (desc->type == RTA_POSTBUILD_COMPACTED_SIZE &&
	    !(build_flags & RTA_BUILD_ALLOW_COMPACTION))
		return rta_fail(error, -EINVAL,
				"a compacted size needs a build with ALLOW_COMPACTION");
	return 0;
}

int rta_postbuild_find_dest(struct rta_engine *engine, const struct rta_postbuild_desc *desc,
			    uint32_t count, struct rta_span *dest, struct rta_error *error)
{
	return rta_heaps_find(&engine->heaps, "dest", desc->dest, count * result_size(desc), dest,
			      error);
}

static int check_command(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_postbuild_command *postbuild = &command->postbuild;

	if (!postbuild->desc)
		return rta_fail(error, -EINVAL, "desc is NULL");
	if (postbuild->source_count && !postbuild->sources)
		return rta_fail(error, -EINVAL, "sources is NULL");
	return rta_postbuild_check(postbuild->desc, error);
}

static void keep_command(struct rta_command *command, struct rta_keep *keep)
{
	struct rta_postbuild_command *postbuild = &command->postbuild;

	postbuild->desc = rta_keep_copy(keep, postbuild->desc, sizeof(*postbuild->desc));
	postbuild->sources = rta_keep_copy(keep, postbuild->sources,
					   postbuild->source_count * sizeof(*postbuild->sources));
}

static int check_source(struct rta_engine *engine, const struct rta_postbuild_desc *desc,
			rta_address address, const struct rta_span *dest, struct rta_error *error)
{
	struct rta_structure *source;
	int ret = rta_registry_find(&engine->registry, NULL, address, &source, error);

	if (ret)
		return ret;
	if (ranges_overlap(dest->address, dest->size, source->span.address, source->span.size))
		return rta_fail(error, -EINVAL, "dest overlaps the structure");
	return rta_postbuild_check_flags(desc, source->info.flags, error);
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

static int run_command(struct rta_engine *engine, const struct rta_command *command,
		       struct rta_error *error)
{
	const struct rta_postbuild_command *postbuild = &command->postbuild;
	const struct rta_postbuild_desc *desc = postbuild->desc;
	struct rta_span dest;
	int ret;

	ret = rta_postbuild_find_dest(engine, desc, postbuild->source_count, &dest, error);
	for (uint32_t i = 0; i < postbuild->source_count && !ret; i++) {
		ret = check_source(engine, desc, postbuild->sources[i], &dest, error);
		if (ret)
			rta_error_prefix(error, "sources[%u]", i);
	}
	if (!ret)
		ret = rta_span_open(&engine->port, &dest, error);
	if (ret)
		return ret;

	rta_registry_forget(&engine->registry, &dest);
	for (uint32_t i = 0; i < postbuild->source_count; i++) {
		struct rta_structure *source;

		rta_registry_find(&engine->registry, NULL, postbuild->sources[i], &source, NULL);
		describe(source, desc, rta_span_bytes(&dest) + i * result_size(desc));
	}
	return rta_span_flush(&engine->port, &dest, error);
}

const struct rta_command_ops rta_postbuild_ops = { check_command, keep_command, run_command };
