// SPDX-License-Identifier: MIT
/*
 * Building a BLAS: validating its primitives, grouping them into leaves, building a BVH over
 * those, and writing the image.
 */
#include "accel/blas.h"

#include "accel/bvh.h"
#include "accel/split.h"
#include "accel/validate.h"

int rta_blas_write(struct rta_job *job, const struct rta_primitives *primitives,
		   const struct rta_topology *topology, const struct rta_leaf_desc *descs)
{
	int ret = rta_topology_lay_out(topology, job, descs);
	struct rta_geometry_record *records;

	if (ret)
		return ret;
	records = rta_image_section(job->output, records);
	for (uint32_t i = 0; i < primitives->geometry_count; i++)
		records[i] = primitives->geometries[i].record;
	ret = rta_refit(job, rta_blas_leaf_writer(primitives));

	/* The boxes of pieces have margins, but a BLAS's bounds must be exact. */
	if (job->header.has_splits)
		rta_image_set_bounds(job->output, primitives->bounds);
	return ret;
}

static int remember_for_updates(struct rta_job *job, const struct rta_primitives *primitives)
{
	uint8_t *activity = rta_image_section(job->output, activity);
	uint8_t *indices = rta_image_section(job->output, indices);
	int ret = 0;

	for (uint32_t first = 0; first < primitives->count && !rta_job_cancelled(job); first += 8) {
		unsigned int bits = 0;

		for (uint32_t i = first; i < MIN(first + 8, primitives->count); i++)
			bits |= (primitives->states[i] != RTA_PRIMITIVE_INACTIVE) << i % 8;
		activity[first / 8] = bits;
	}
	for (uint32_t i = 0; !ret && i < primitives->geometry_count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[i];

		ret = rta_job_copy(job, indices, geometry->indices, rta_index_bytes(geometry));
		indices += rta_index_bytes(geometry);
	}
	return ret;
}

static int build_on_leaves(struct rta_job *job, const struct rta_primitives *primitives,
			   struct rta_leaf_list *leaves)
{
	struct rta_box *primrefs = rta_work_array(primitives->count, sizeof(*primrefs));
	struct rta_topology topology = { 0 };
	int ret;

	if (!primrefs)
		return rta_fail_memory(job->error);
	ret = rta_make_primrefs(job, primitives, leaves, primrefs);
	if (!ret)
		ret = rta_bvh_build(&topology, job, primrefs, leaves->count);
	free(primrefs);
	if (!ret)
		ret = rta_blas_write(job, primitives, &topology, leaves->descs);
	if (!ret && rta_is_updatable(job->output))
		ret = remember_for_updates(job, primitives);
	rta_topology_release(&topology);
	return ret;
}

int rta_blas_build(struct rta_job *job, const struct rta_build_inputs *inputs)
{
	struct rta_primitives primitives;
	struct rta_leaf_list leaves = { 0 };
	int ret = rta_primitives_init(&primitives, job);

	if (!ret)
		ret = rta_primitives_open(&primitives, job, inputs);
	if (!ret)
		ret = rta_primitives_validate(&primitives, job, NULL);
	if (!ret)
		ret = rta_make_leaves(&primitives, job, &leaves);
	if (!ret)
		ret = build_on_leaves(job, &primitives, &leaves);
	free(leaves.descs);
	rta_primitives_release(&primitives);
	return ret;
}
