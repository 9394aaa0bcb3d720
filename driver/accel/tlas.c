// SPDX-License-Identifier: MIT
/* Building and updating a TLAS, and answering questions about one. */
#include "accel/tlas.h"

#include <inttypes.h>

#include "accel/bvh.h"
#include "accel/instance-transform.h"
#include "accel/refit.h"

static void prefetch_leaves(const void *context, const void *blocks, unsigned int count)
{
	const struct rta_instances *instances = context;
	const struct rta_instance_leaf *leaves = blocks;

	for (unsigned int i = 0; i < count; i++)
		__builtin_prefetch(&instances->descs[leaves[i].index]);
}

static void write_leaves(const void *context, void *leaves, unsigned int count,
			 struct rta_box *boxes)
{
	const struct rta_instances *instances = context;
	struct rta_instance_leaf *leaf = leaves;

	for (unsigned int i = 0; i < count; i++, leaf++) {
		uint32_t index = leaf->index;
		const struct rta_instance_desc *desc = &instances->descs[index];
		uint64_t blas_number = desc->structure;

		if (blas_number && desc->mask &&
		    rta_instance_place(desc, &instances->summaries[blas_number - 1], leaf) ==
			    RTA_PLACED) {
			leaf->root = instances->blas_addresses[blas_number - 1] + RTA_ROOT_OFFSET;
			boxes[i] = (struct rta_box){ vload3(leaf->low), vload3(leaf->high) };
		} else {
			memset(leaf, 0, sizeof(*leaf));
			boxes[i] = box_empty();
		}
		leaf->index = index;
	}
}

/*
 * This goes by the count of primitives, so that it holds for any BVH over them that is later
 * deserialized at the same address.
 */
static uint64_t most_steps(const struct rta_blas_summary *blas)
{
	return blas->primitives + rta_node_budget(blas->primitives, 0);
}

static int store(struct rta_job *job, const struct rta_instances *instances)
{
	struct rta_image *image = job->output;
	struct rta_sections at = rta_image_sections(image);
	int ret;

	image->blas_count = instances->blas_count;
	ret = rta_job_copy(job, rta_image_at(image, at.instances), instances->descs,
			   at.blas_addresses - at.instances);
	if (ret)
		return ret;
	memset(rta_image_at(image, at.blas_addresses), 0, at.end - at.blas_addresses);
	memcpy(rta_image_at(image, at.blas_addresses), instances->blas_addresses,
	       instances->blas_count * sizeof(*instances->blas_addresses));
	memcpy(rta_image_at(image, at.summaries), instances->summaries,
	       instances->blas_count * sizeof(*instances->summaries));
	for (uint32_t i = 0; i < instances->count; i++)
		if (instances->descs[i].structure)
			image->steps += most_steps(
				&instances->summaries[instances->descs[i].structure - 1]);
	return rta_refit(job, (struct rta_leaf_writer){ prefetch_leaves, write_leaves, instances });
}

int rta_tlas_write(struct rta_job *job, const struct rta_instances *instances,
		   const struct rta_topology *topology)
{
	int ret;

	job->header.blas_count = instances->blas_count;
	ret = rta_topology_lay_out(topology, job, NULL);
	return ret ? ret : store(job, instances);
}

static int build(struct rta_job *job, const struct rta_instances *instances)
{
	struct rta_topology topology;
	int ret = rta_bvh_build(&topology, job, instances->primrefs, instances->primref_count);

	if (!ret)
		ret = rta_tlas_write(job, instances, &topology);
	rta_topology_release(&topology);
	return ret;
}

static int update(struct rta_job *job, const struct rta_instances *instances,
		  const struct rta_image *source)
{
	int ret = rta_job_open_dest(job, source->size);

	if (ret)
		return ret;
	rta_image_start_update(job->output, source, job->header.flags);
	return store(job, instances);
}

int rta_tlas_build(struct rta_job *job, const struct rta_build_inputs *inputs,
		   const struct rta_image *source)
{
	struct rta_instances instances;
	int ret = rta_instances_init(&instances, job, inputs->count);

	if (!ret)
		ret = rta_instances_read(&instances, job, inputs);
	if (!ret)
		ret = rta_instances_check(&instances, job);
	if (!ret)
		ret = source ? update(job, &instances, source) : build(job, &instances);
	rta_instances_release(&instances);
	return ret;
}

struct rta_instance_desc rta_tlas_instance(const struct rta_image *tlas, uint32_t index)
{
	struct rta_sections at = rta_image_sections(tlas);
	const struct rta_instance_desc *descs = rta_image_at(tlas, at.instances);
	const rta_address *blas_addresses = rta_image_at(tlas, at.blas_addresses);
	struct rta_instance_desc desc = descs[index];

	if (desc.structure)
		desc.structure = blas_addresses[desc.structure - 1];
	return desc;
}

void rta_accel_get_instance(const void *tlas, uint32_t index, struct rta_instance_info *info)
{
	info->desc = rta_tlas_instance(tlas, index);
	rta_instance_inverse(&info->desc, info->inverse);
}

int rta_accel_check_blases(const struct rta_accel_env *env, const void *tlas,
			   struct rta_error *error)
{
	const struct rta_image *image = tlas;
	const struct rta_blas_summary *summaries = rta_image_section(image, summaries);
	const rta_address *blas_addresses = rta_image_section(image, blas_addresses);

	for (uint32_t i = 0; i < image->blas_count; i++) {
		union rta_image_header blas;
		int ret = env->read_blas_header(env, blas_addresses[i], &blas, error);

		if (ret) {
			rta_error_prefix(error, "pointers[%u] of the serialized top level", i);
			return ret;
		}
		if (memcmp(&blas.image.summary, &summaries[i], sizeof(*summaries)) != 0)
			return rta_fail(
				error, -EINVAL,
				"pointers[%u] of the serialized top level: the bottom level at %#" PRIx64
				" is not the one that it was built on",
				i, blas_addresses[i]);
	}
	return 0;
}
