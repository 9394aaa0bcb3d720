// SPDX-License-Identifier: MIT
#include "easy/compacted.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

/* In the staging buffer, each structure comes this far after its compacted size. */
#define IMAGE_OFFSET RTA_STRUCTURE_ALIGNMENT

struct build {
	struct rta_build_desc desc;
	struct rta_postbuild_desc compacted_size;
	uint64_t offset; /* in the staging buffer */
};

void rta_destroy_buffers(struct rta_buffer **buffers, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		rta_buffer_destroy(buffers[i]);
		buffers[i] = NULL;
	}
}

static int create_staging(struct rta_device *device, const struct rta_build_inputs *inputs,
			  struct build *builds, uint32_t count, struct rta_buffer **staging,
			  struct rta_error *error)
{
	uint64_t size = 0;

	for (uint32_t i = 0; i < count; i++) {
		struct rta_prebuild_info sizes;
		int ret;

		builds[i].desc.inputs = inputs[i];
		builds[i].desc.inputs.flags |= RTA_BUILD_ALLOW_COMPACTION;
		ret = rta_get_prebuild_info(&builds[i].desc.inputs, &sizes, error);
		if (ret)
			return ret;
		builds[i].offset = ROUND_UP(size, RTA_STRUCTURE_ALIGNMENT);
		size = builds[i].offset + IMAGE_OFFSET + sizes.result_size;
	}
	return rta_buffer_create(device, RTA_HEAP_HOST, size, staging, error);
}

static struct rta_command build_command(struct build *build, const struct rta_buffer *staging)
{
	build->compacted_size = (struct rta_postbuild_desc){
		.dest = rta_buffer_address(staging) + build->offset,
		.type = RTA_POSTBUILD_COMPACTED_SIZE,
	};
	build->desc.dest = build->compacted_size.dest + IMAGE_OFFSET;
	return (struct rta_command){ RTA_COMMAND_BUILD,
				     .build = { &build->desc, &build->compacted_size, 1 } };
}

static int compact(struct rta_device *device, const struct build *build,
		   const struct rta_buffer *staging, uint64_t offset, struct rta_buffer **structure,
		   struct rta_error *error)
{
	struct rta_command copy = { RTA_COMMAND_COPY_STRUCTURE,
				    .copy_structure = { .source = build->desc.dest,
							.mode = RTA_COPY_COMPACT } };
	uint64_t size;
	int ret;

	memcpy(&size, (const char *)rta_buffer_map(staging) + build->offset, sizeof(size));
	ret = rta_buffer_create(device, RTA_HEAP_DEVICE, offset + size, structure, error);
	if (ret)
		return ret;
	copy.copy_structure.dest = rta_buffer_address(*structure) + offset;
	return rta_run(device, &copy, 1, error);
}

int rta_build_compacted(struct rta_device *device, const struct rta_build_inputs *inputs,
			uint32_t count, uint64_t offset, struct rta_buffer **structures,
			struct rta_error *error)
{
	struct rta_command *commands = calloc(count, sizeof(*commands));
	struct build *builds = calloc(count, sizeof(*builds));
	struct rta_buffer *staging = NULL;
	int ret;

	memset(structures, 0, count * sizeof(*structures));
	ret = commands && builds ? create_staging(device, inputs, builds, count, &staging, error) :
				   rta_fail_memory(error);
	for (uint32_t i = 0; i < count && !ret; i++)
		commands[i] = build_command(&builds[i], staging);
	if (!ret)
		ret = rta_run(device, commands, count, error);
	for (uint32_t i = 0; i < count && !ret; i++)
		ret = compact(device, &builds[i], staging, offset, &structures[i], error);
	if (ret)
		rta_destroy_buffers(structures, count);
	rta_buffer_destroy(staging);
	free(builds);
	free(commands);
	return ret;
}
