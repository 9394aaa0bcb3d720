// SPDX-License-Identifier: MIT
/* Reading and checking the instances of a TLAS. */
#include "accel/instances.h"

#include <inttypes.h>
#include <math.h>

#include "accel/instance-transform.h"

#define GRAIN 2048
#define NO_LEAF 0x7f000000u /* a primref's id, which must not read as a NaN */

#define KNOWN_FLAGS 0xfu
#define MICROMAP_FLAGS 0x30u

int rta_instances_init(struct rta_instances *instances, struct rta_job *job, uint32_t blas_room)
{
	uint32_t count = job->header.count;

	*instances = (struct rta_instances){
		.descs = rta_work_array(count, sizeof(*instances->descs)),
		.blas_addresses = rta_work_array(blas_room, sizeof(*instances->blas_addresses)),
		.summaries = rta_work_array(blas_room, sizeof(*instances->summaries)),
		.primrefs = rta_work_array(count, sizeof(*instances->primrefs)),
		.count = count,
	};
	if (!instances->descs || !instances->blas_addresses || !instances->summaries ||
	    !instances->primrefs)
		return rta_fail_memory(job->error);
	return 0;
}

void rta_instances_release(struct rta_instances *instances)
{
	free(instances->primrefs);
	free(instances->summaries);
	free(instances->blas_addresses);
	free(instances->descs);
}

static int copy_descs(struct rta_instances *instances, struct rta_job *job,
		      const struct rta_build_inputs *inputs)
{
	bool direct = inputs->layout == RTA_LAYOUT_ARRAY;
	size_t each = direct ? sizeof(struct rta_instance_desc) : sizeof(rta_address);
	const void *array, *desc;
	int ret = rta_fetch_input(job, inputs->instances, (uint64_t)each * inputs->count,
				  direct ? RTA_INSTANCE_ALIGNMENT : sizeof(rta_address), &array);

	if (ret) {
		rta_error_prefix(job->error, "inputs.instances");
		return ret;
	}
	for (uint32_t i = 0; i < inputs->count; i++) {
		if (rta_job_cancelled(job))
			return rta_job_poll(job);
		desc = (const char *)array + i * each;
		if (!direct) {
			rta_address address;

			memcpy(&address, desc, sizeof(address));
			ret = rta_fetch_input(job, address, sizeof(*instances->descs),
					      RTA_INSTANCE_ALIGNMENT, &desc);
		}
		if (ret) {
			rta_error_prefix(job->error, "instances[%u]", i);
			return ret;
		}
		memcpy(&instances->descs[i], desc, sizeof(*instances->descs));
	}
	return 0;
}

static int add_blas(struct rta_instances *instances, struct rta_job *job, rta_address address)
{
	union rta_image_header blas;
	int ret;

	if (address % RTA_STRUCTURE_ALIGNMENT)
		return rta_fail(job->error, -EINVAL,
				"address %#" PRIx64 " is not aligned to %u bytes", address,
				RTA_STRUCTURE_ALIGNMENT);
	ret = job->env->read_blas_header(job->env, address, &blas, job->error);
	if (ret)
		return ret;
	instances->blas_addresses[instances->blas_count] = address;
	instances->summaries[instances->blas_count++] = blas.image.summary;
	return 0;
}

/* BLASes are numbered as they first appear, so that nothing depends on their addresses. */
static int find_blases(struct rta_instances *instances, struct rta_job *job)
{
	uint32_t *table =
		(uint32_t *)instances->primrefs; /* borrowed until rta_instances_check() */
	uint32_t slots = 2 * instances->count;

	memset(table, 0, slots * sizeof(*table));
	for (uint32_t i = 0; i < instances->count; i++) {
		rta_address address = instances->descs[i].structure;
		uint32_t slot = (address * 0x9e3779b97f4a7c15U >> 32) * slots >> 32;

		if (rta_job_cancelled(job))
			return rta_job_poll(job);
		if (!address)
			continue;
		while (table[slot] && instances->blas_addresses[table[slot] - 1] != address)
			slot = (slot + 1) % slots;
		if (!table[slot]) {
			int ret = add_blas(instances, job, address);

			if (ret) {
				rta_error_prefix(job->error, "instances[%u].structure", i);
				return ret;
			}
			table[slot] = instances->blas_count;
		}
		instances->descs[i].structure = table[slot];
	}
	return 0;
}

int rta_instances_read(struct rta_instances *instances, struct rta_job *job,
		       const struct rta_build_inputs *inputs)
{
	int ret = copy_descs(instances, job, inputs);

	return ret ? ret : find_blases(instances, job);
}

static int check_desc(const struct rta_instance_desc *desc, uint32_t index, struct rta_error *error)
{
	const uint32_t forces = RTA_INSTANCE_FORCE_OPAQUE | RTA_INSTANCE_FORCE_NON_OPAQUE;

	if (desc->flags & MICROMAP_FLAGS)
		return rta_fail(
			error, -EOPNOTSUPP,
			"instances[%u].flags asks for opacity micromaps, which are newer than DXR 1.1",
			index);
	if (desc->flags & ~KNOWN_FLAGS)
		return rta_fail(error, -EINVAL, "instances[%u].flags has the unknown bits %#x",
				index, desc->flags & ~KNOWN_FLAGS);
	if ((desc->flags & forces) == forces)
		return rta_fail(error, -EINVAL,
				"instances[%u].flags has both FORCE_OPAQUE and FORCE_NON_OPAQUE",
				index);
	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 4; c++)
			if (!isfinite(desc->transform[r][c]))
				return rta_fail(
					error, -EINVAL,
					"instances[%u].transform[%d][%d] is not finite; to leave an instance out, make its structure null",
					index, r, c);
	return 0;
}

/* Where an instance without a box is most likely to be, should an update give it one. */
static struct rta_box origin_of(const struct rta_instance_desc *desc)
{
	vfloat origin = { desc->transform[0][3], desc->transform[1][3], desc->transform[2][3] };

	origin = vselect(vout_of_range(origin), vsplat(0), rta_flush_vector(origin));
	return (struct rta_box){ origin, origin };
}

struct check {
	struct rta_instances *instances;
	bool updatable;
};

static int check_chunk(void *context, const struct rta_chunk *chunk)
{
	const struct check *check = context;
	struct rta_instances *instances = check->instances;

	for (uint32_t i = chunk->begin; i < chunk->end; i++) {
		const struct rta_instance_desc *desc = &instances->descs[i];
		enum rta_placement placement = RTA_PLACED_NOWHERE;
		struct rta_instance_leaf leaf;
		struct rta_box box;
		bool placed;

		if (desc->structure) {
			int ret = check_desc(desc, i, chunk->error);

			if (ret)
				return ret;
			placement = rta_instance_place(
				desc, &instances->summaries[desc->structure - 1], &leaf);
		}
		if (placement == RTA_PLACED_TOO_FAR)
			return rta_fail(chunk->error, -EINVAL,
					"instances[%u].transform takes its structure beyond 2^125",
					i);
		placed = placement == RTA_PLACED;
		box = placed ? (struct rta_box){ vload3(leaf.low), vload3(leaf.high) } :
			       origin_of(desc);
		instances->primrefs[i] = rta_make_primref(
			box, check->updatable || (placed && desc->mask) ? i : NO_LEAF);
	}
	return 0;
}

int rta_instances_check(struct rta_instances *instances, struct rta_job *job)
{
	struct check check = { instances, rta_is_updatable(&job->header) };
	int ret = rta_job_for_chunks(job, instances->count, GRAIN, check_chunk, &check);

	for (uint32_t i = 0; !ret && i < instances->count; i++)
		if (rta_primref_id(&instances->primrefs[i]) != NO_LEAF)
			instances->primrefs[instances->primref_count++] = instances->primrefs[i];
	return ret;
}
