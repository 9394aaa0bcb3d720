// SPDX-License-Identifier: MIT
/* Deserializing a TLAS. Its BLASes need not exist yet. */
#include "accel/load-tlas.h"

#include <inttypes.h>

#include "accel/inputs.h"
#include "accel/tlas.h"

static bool is_summary(const struct rta_blas_summary *summary)
{
	vfloat low = vload3(summary->low), high = vload3(summary->high);

	return !vany3(vout_of_range(low) | vout_of_range(high)) && !vany3(low > high) &&
	       summary->primitives <= RTA_MAX_PRIMITIVES &&
	       summary->geometry_type <= RTA_GEOMETRY_AABBS && summary->has_bounds <= 1 &&
	       !summary->reserved;
}

static int check_blases(const struct rta_instances *instances, struct rta_error *error)
{
	uint64_t seen = 0;

	for (uint32_t i = 0; i < instances->blas_count; i++) {
		rta_address address = instances->blas_addresses[i];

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
		uint64_t blas_number = instances->descs[i].structure;

		if (blas_number > seen + 1)
			return rta_fail(error, -EINVAL, "instances[%u] skips a pointer", i);
		seen = MAX(seen, blas_number);
	}
	if (seen != instances->blas_count)
		return rta_fail(error, -EINVAL,
				"it has %u pointers, but its instances use %" PRIu64,
				instances->blas_count, seen);
	return 0;
}

/* Instances that cannot be hit may have leaves too, left from a time when updates were allowed. */
static int check_leaves(const struct rta_instances *instances, const struct rta_topology *topology,
			struct rta_error *error)
{
	bool *placed = calloc(instances->count + 1, sizeof(*placed));
	int ret = 0;

	if (!placed)
		return rta_fail_memory(error);
	for (uint32_t i = 0; !ret && i < topology->leaf_count; i++) {
		uint32_t index = topology->leaves[i];

		if (index >= instances->count || placed[index])
			ret = rta_fail(error, -EINVAL, "leaf %u has no instance of its own", i);
		else
			placed[index] = true;
	}
	for (uint32_t i = 0; !ret && i < instances->primref_count; i++)
		if (!placed[rta_primref_id(&instances->primrefs[i])])
			ret = rta_fail(error, -EINVAL, "instances[%u] is in no leaf",
				       rta_primref_id(&instances->primrefs[i]));
	free(placed);
	return ret;
}

int rta_load_tlas(struct rta_reader *reader)
{
	const struct rta_contents *contents = reader->contents;
	struct rta_build_inputs inputs = {
		.type = contents->type,
		.flags = contents->flags,
		.count = contents->count,
	};
	struct rta_topology topology = {
		.node_count = contents->node_count,
		.leaf_count = contents->leaf_count,
	};
	uint64_t blases = reader->header->pointer_count;
	struct rta_job *job = &reader->job;
	const void *descs, *summaries;
	struct rta_instances instances;
	int ret = rta_check_inputs(&inputs, &job->header, job->error);

	if (ret)
		return ret;
	if (blases > contents->count)
		return rta_fail(job->error, -EINVAL, "it has more pointers than instances");
	job->header.blas_count = blases;
	descs = rta_reader_take(reader, contents->count, sizeof(*instances.descs));
	summaries = rta_reader_take(reader, blases, sizeof(*instances.summaries));
	topology.leaves =
		(uint32_t *)rta_reader_take(reader, topology.leaf_count, sizeof(*topology.leaves));
	topology.nodes = (struct rta_child_counts *)rta_reader_take(reader, topology.node_count,
								    sizeof(*topology.nodes));
	ret = rta_reader_check_topology(reader, &topology);
	if (ret)
		return ret;

	ret = rta_instances_init(&instances, job, blases);
	if (!ret) {
		instances.blas_count = blases;
		memcpy(instances.descs, descs, instances.count * sizeof(*instances.descs));
		memcpy(instances.blas_addresses, reader->header + 1,
		       blases * sizeof(*instances.blas_addresses));
		memcpy(instances.summaries, summaries, blases * sizeof(*instances.summaries));
		ret = check_blases(&instances, job->error);
	}
	if (!ret)
		ret = rta_instances_check(&instances, job);
	if (!ret)
		ret = check_leaves(&instances, &topology, job->error);
	if (!ret)
		ret = rta_tlas_write(job, &instances, &topology);
	rta_instances_release(&instances);
	return ret;
}
