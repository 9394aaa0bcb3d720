// SPDX-License-Identifier: MIT
/* Reading and checking the instances of a top level. */
#include <inttypes.h>
#include <math.h>

#include "accel/instance.h"
#include "accel/top.h"
#include "accel/work.h"

#define GRAIN 2048
#define NO_LEAF 0x7f000000u /* an id; like any other, it is not a NaN */

#define KNOWN_FLAGS 0xfu
#define MICROMAP_FLAGS 0x30u

int rta_instances_init(struct rta_instances *instances, const struct rta_job *job,
		       uint32_t use_room)
{
	uint32_t count = job->header.count;

	*instances = (struct rta_instances){
		.descs = rta_work_array(count, sizeof(*instances->descs)),
		.uses = rta_work_array(use_room, sizeof(*instances->uses)),
		.summaries = rta_work_array(use_room, sizeof(*instances->summaries)),
		.items = rta_work_array(count, sizeof(*instances->items)),
		.count = count,
	};
	if (!instances->descs || !instances->uses || !instances->summaries || !instances->items)
		return rta_fail_memory(job->error);
	return 0;
}

void rta_instances_release(struct rta_instances *instances)
{
	free(instances->items);
	free(instances->summaries);
	free(instances->uses);
	free(instances->descs);
}

static int copy_descs(struct rta_instances *instances, const struct rta_job *job,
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

static int add_use(struct rta_instances *instances, const struct rta_job *job, rta_address address)
{
	const struct rta_image *bottom;
	const void *image;
	int ret;

	if (address % RTA_STRUCTURE_ALIGNMENT)
		return rta_fail(job->error, -EINVAL,
				"address %#" PRIx64 " is not aligned to %u bytes", address,
				RTA_STRUCTURE_ALIGNMENT);
	ret = job->env->find_bottom(job->env, address, &image, job->error);
	if (ret)
		return ret;
	bottom = image;
	if (ranges_overlap((uintptr_t)bottom, bottom->size, (uintptr_t)job->dest, job->room))
		return rta_fail(job->error, -EINVAL,
				"address %#" PRIx64 " overlaps the destination", address);
	instances->uses[instances->use_count] = address;
	instances->summaries[instances->use_count++] = bottom->summary;
	return 0;
}

/* Uses are numbered as they first appear, so that nothing depends on their addresses. */
static int find_uses(struct rta_instances *instances, const struct rta_job *job)
{
	uint32_t *table = (uint32_t *)instances->items; /* not yet in use */
	uint32_t slots = 2 * instances->count;

	memset(table, 0, slots * sizeof(*table));
	for (uint32_t i = 0; i < instances->count; i++) {
		rta_address address = instances->descs[i].structure;
		uint32_t slot = (address * 0x9e3779b97f4a7c15U >> 32) * slots >> 32;

		if (!address)
			continue;
		while (table[slot] && instances->uses[table[slot] - 1] != address)
			slot = (slot + 1) % slots;
		if (!table[slot]) {
			int ret = add_use(instances, job, address);

			if (ret) {
				rta_error_prefix(job->error, "instances[%u].structure", i);
				return ret;
			}
			table[slot] = instances->use_count;
		}
		instances->descs[i].structure = table[slot];
	}
	return 0;
}

int rta_instances_read(struct rta_instances *instances, const struct rta_job *job,
		       const struct rta_build_inputs *inputs)
{
	int ret = copy_descs(instances, job, inputs);

	return ret ? ret : find_uses(instances, job);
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
				return rta_fail(error, -EINVAL,
						"instances[%u].transform[%d][%d] is not finite",
						index, r, c);
	return 0;
}

/* Where an instance without a box is most likely to be, should an update give it one. */
static struct rta_box origin_of(const struct rta_instance_desc *desc)
{
	vfloat origin = { desc->transform[0][3], desc->transform[1][3], desc->transform[2][3] };

	origin = vselect(vout_of_range(origin), vsplat(0), vflush(origin));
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
		instances->items[i] = rta_make_item(
			box, check->updatable || (placed && desc->mask) ? i : NO_LEAF);
	}
	return 0;
}

int rta_instances_check(struct rta_instances *instances, const struct rta_job *job)
{
	struct check check = { instances, rta_is_updatable(&job->header) };
	int ret = rta_for_chunks(job->env->pool, instances->count, GRAIN, check_chunk, &check,
				 job->error);

	for (uint32_t i = 0; !ret && i < instances->count; i++)
		if (rta_item_id(&instances->items[i]) != NO_LEAF)
			instances->items[instances->item_count++] = instances->items[i];
	return ret;
}
