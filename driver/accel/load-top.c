// SPDX-License-Identifier: MIT
/* Reading a serialized top level. Its bottom levels need not exist yet. */
#include <inttypes.h>

#include "accel/load.h"

static bool is_summary(const struct rta_summary *summary)
{
	vfloat low = vload3(summary->low), high = vload3(summary->high);

	return !vany3(vout_of_range(low) | vout_of_range(high)) && !vany3(low > high) &&
	       summary->primitives <= RTA_MAX_PRIMITIVES &&
	       summary->geometry_type <= RTA_GEOMETRY_AABBS && summary->has_bounds <= 1 &&
	       !summary->reserved;
}

static int check_uses(const struct rta_instances *instances, struct rta_error *error)
{
	uint64_t seen = 0;

	for (uint32_t i = 0; i < instances->use_count; i++) {
		rta_address address = instances->uses[i];

		if (!address || address % RTA_STRUCTURE_ALIGNMENT)
			return rta_fail(error, -EINVAL,
					"pointers[%u] is %#" PRIx64
					", where no bottom level can be",
					i, address);
		if (!is_summary(&instances->summaries[i]))
			return rta_fail(error, -EINVAL, "the summary of pointers[%u] is not valid",
					i);
	}
	for (uint32_t i = 0; i < instances->count; i++) {
		uint64_t use = instances->descs[i].structure;

		if (use > seen + 1)
			return rta_fail(error, -EINVAL, "instances[%u] skips a pointer", i);
		seen = MAX(seen, use);
	}
	if (seen != instances->use_count)
		return rta_fail(error, -EINVAL,
				"it has %u pointers, but its instances use %" PRIu64,
				instances->use_count, seen);
	return 0;
}

/* Instances that cannot be hit may have leaves too, left from a time when updates were allowed. */
static int check_leaves(const struct rta_instances *instances, const struct rta_shape *shape,
			struct rta_error *error)
{
	bool *placed = calloc(instances->count + 1, sizeof(*placed));
	int ret = 0;

	if (!placed)
		return rta_fail_memory(error);
	for (uint32_t i = 0; !ret && i < shape->leaf_count; i++) {
		uint32_t index = shape->leaves[i];

		if (index >= instances->count || placed[index])
			ret = rta_fail(error, -EINVAL, "leaf %u has no instance of its own", i);
		else
			placed[index] = true;
	}
	for (uint32_t i = 0; !ret && i < instances->item_count; i++)
		if (!placed[rta_item_id(&instances->items[i])])
			ret = rta_fail(error, -EINVAL, "instances[%u] is in no leaf",
				       rta_item_id(&instances->items[i]));
	free(placed);
	return ret;
}

int rta_load_top(struct rta_loader *loader)
{
	const struct rta_contents *contents = loader->contents;
	struct rta_build_inputs inputs = {
		.type = contents->type,
		.flags = contents->flags,
		.count = contents->count,
	};
	struct rta_shape shape = {
		.node_count = contents->node_count,
		.leaf_count = contents->leaf_count,
	};
	uint64_t uses = loader->header->pointer_count;
	struct rta_job *job = &loader->job;
	const void *descs, *summaries;
	struct rta_instances instances;
	int ret = rta_check_inputs(&inputs, &job->header, job->error);

	if (ret)
		return ret;
	if (uses > contents->count)
		return rta_fail(job->error, -EINVAL, "it has more pointers than instances");
	job->header.use_count = uses;
	descs = rta_loader_take(loader, contents->count, sizeof(*instances.descs));
	summaries = rta_loader_take(loader, uses, sizeof(*instances.summaries));
	shape.leaves = (uint32_t *)rta_loader_take(loader, shape.leaf_count, sizeof(*shape.leaves));
	shape.forks =
		(struct rta_fork *)rta_loader_take(loader, shape.node_count, sizeof(*shape.forks));
	ret = rta_loader_check_shape(loader, &shape);
	if (ret)
		return ret;

	ret = rta_instances_init(&instances, job, uses);
	if (!ret) {
		instances.use_count = uses;
		memcpy(instances.descs, descs, instances.count * sizeof(*instances.descs));
		memcpy(instances.uses, loader->header + 1, uses * sizeof(*instances.uses));
		memcpy(instances.summaries, summaries, uses * sizeof(*instances.summaries));
		ret = check_uses(&instances, job->error);
	}
	if (!ret)
		ret = rta_instances_check(&instances, job);
	if (!ret)
		ret = check_leaves(&instances, &shape, job->error);
	if (!ret)
		ret = rta_begin_write(job, job->header.size);
	if (!ret)
		rta_top_write(job, &instances, &shape);
	rta_instances_release(&instances);
	return ret;
}
