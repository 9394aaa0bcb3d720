// SPDX-License-Identifier: MIT
/* Building and updating top levels, and questions about them. */
#include "accel/top.h"

#include <inttypes.h>

#include "accel/instance.h"
#include "base/error.h"

static void announce_leaves(const void *context, const void *blocks, unsigned int count)
{
	const struct rta_instances *instances = context;
	const struct rta_instance_leaf *leaves = blocks;

	for (unsigned int i = 0; i < count; i++)
		__builtin_prefetch(&instances->descs[leaves[i].index]);
}

static void fill_leaves(const void *context, void *leaves, unsigned int count,
			struct rta_box *boxes)
{
	const struct rta_instances *instances = context;
	struct rta_instance_leaf *leaf = leaves;

	for (unsigned int i = 0; i < count; i++, leaf++) {
		uint32_t index = leaf->index;
		const struct rta_instance_desc *desc = &instances->descs[index];
		uint64_t use = desc->structure;

		if (use && desc->mask &&
		    rta_instance_place(desc, &instances->summaries[use - 1], leaf) == RTA_PLACED) {
			leaf->root = instances->uses[use - 1] + RTA_ROOT_OFFSET;
			boxes[i] = (struct rta_box){ vload3(leaf->low), vload3(leaf->high) };
		} else {
			memset(leaf, 0, sizeof(*leaf));
			boxes[i] = box_empty();
		}
		leaf->index = index;
	}
}

/* By its primitives, so that this holds for any tree that is loaded in its place. */
static uint64_t most_steps(const struct rta_summary *bottom)
{
	return bottom->primitives + rta_node_budget(bottom->primitives, 0);
}

static void store(struct rta_image *image, struct rta_pool *pool,
		  const struct rta_instances *instances)
{
	struct rta_sections at = rta_image_sections(image);

	image->use_count = instances->use_count;
	memcpy(rta_image_at(image, at.instances), instances->descs, at.uses - at.instances);
	memset(rta_image_at(image, at.uses), 0, at.end - at.uses);
	memcpy(rta_image_at(image, at.uses), instances->uses,
	       instances->use_count * sizeof(*instances->uses));
	memcpy(rta_image_at(image, at.summaries), instances->summaries,
	       instances->use_count * sizeof(*instances->summaries));
	for (uint32_t i = 0; i < instances->count; i++)
		if (instances->descs[i].structure)
			image->steps += most_steps(
				&instances->summaries[instances->descs[i].structure - 1]);
	rta_fit(image, pool, (struct rta_filler){ announce_leaves, fill_leaves, instances });
}

void rta_top_write(struct rta_job *job, const struct rta_instances *instances,
		   const struct rta_shape *shape)
{
	job->header.use_count = instances->use_count;
	store(rta_shape_lay_out(shape, job, NULL), job->env->pool, instances);
}

int rta_top_build(struct rta_job *job, const struct rta_build_inputs *inputs,
		  const struct rta_image *source)
{
	struct rta_instances instances;
	struct rta_shape shape = { 0 };
	int ret = rta_instances_init(&instances, job, inputs->count);

	if (!ret)
		ret = rta_instances_read(&instances, job, inputs);
	if (!ret)
		ret = rta_instances_check(&instances, job);
	if (!ret && source)
		ret = rta_begin_write(job, source->size);
	if (ret)
		goto out;
	if (source) {
		store(rta_image_start_update(job->dest, source, inputs->flags), job->env->pool,
		      &instances);
		goto out;
	}
	ret = rta_shape_build(&shape, job, instances.items, instances.item_count);
	job->header.use_count = instances.use_count;
	if (!ret)
		ret = rta_begin_new_image(job, shape.node_count, shape.leaf_count);
	if (!ret)
		rta_top_write(job, &instances, &shape);
out:
	rta_shape_release(&shape);
	rta_instances_release(&instances);
	return ret;
}

struct rta_instance_desc rta_top_instance(const struct rta_image *top, uint32_t index)
{
	struct rta_sections at = rta_image_sections(top);
	const struct rta_instance_desc *descs = rta_image_at(top, at.instances);
	const rta_address *uses = rta_image_at(top, at.uses);
	struct rta_instance_desc desc = descs[index];

	if (desc.structure)
		desc.structure = uses[desc.structure - 1];
	return desc;
}

void rta_accel_get_instance(const void *top, uint32_t index, struct rta_instance_info *info)
{
	info->desc = rta_top_instance(top, index);
	rta_instance_inverse(&info->desc, info->inverse);
}

int rta_accel_check_bottoms(const struct rta_accel_env *env, const void *top,
			    struct rta_error *error)
{
	const struct rta_image *image = top;
	const struct rta_summary *summaries = rta_image_section(image, summaries);
	const rta_address *uses = rta_image_section(image, uses);

	for (uint32_t i = 0; i < image->use_count; i++) {
		const struct rta_image *bottom;
		const void *found;
		int ret = env->find_bottom(env, uses[i], &found, error);

		if (ret) {
			rta_error_prefix(error, "pointers[%u] of the serialized top level", i);
			return ret;
		}
		bottom = found;
		if (memcmp(&bottom->summary, &summaries[i], sizeof(*summaries)) != 0)
			return rta_fail(
				error, -EINVAL,
				"pointers[%u] of the serialized top level: the bottom level at %#" PRIx64
				" is not the one that it was built on",
				i, uses[i]);
	}
	return 0;
}
