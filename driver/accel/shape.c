// SPDX-License-Identifier: MIT
/* The steps from boxes to a shape, as the build flags choose them. */
#include "accel/binary.h"

static int grow(struct rta_binary *tree, uint32_t flags)
{
	struct rta_box all = box_empty();

	for (uint32_t i = 0; i < tree->count; i++)
		all = box_union(all, tree->items[i]);
	tree->scale = box_scale(all);
	if (flags & RTA_BUILD_PREFER_FAST_BUILD)
		return rta_binary_grow_morton(tree);
	rta_binary_grow_sah(tree);
	if (flags & RTA_BUILD_PREFER_FAST_TRACE)
		return rta_binary_reinsert(tree, 10, DIV_ROUND_UP(tree->count, 2));

	/* Nearly all that can be gained is gained among the largest subtrees. */
	return rta_binary_reinsert(tree, 6, MAX(tree->count / 32, MIN(tree->count / 4, 64)));
}

static int shape_by_collapse(struct rta_shape *shape, const struct rta_job *job,
			     struct rta_box *items, uint32_t count)
{
	uint32_t flags = job->header.flags;
	struct rta_binary tree = {
		.pool = job->env->pool,
		.dest = job->dest,
		.items = items,
		.branches = rta_work_array(count - 1, sizeof(*tree.branches)),

		.count = count,
	};
	int ret = tree.branches ? grow(&tree, flags) : -ENOMEM;

	if (!ret)
		rta_binary_collapse(&tree, shape, rta_max_depth(&job->header),
				    rta_node_budget(count, flags),
				    flags & RTA_BUILD_MINIMIZE_MEMORY);

	free(tree.branches);
	return ret;
}

static int shape_many(struct rta_shape *shape, const struct rta_job *job, struct rta_box *items,
		      uint32_t count)
{
	uint32_t flags = job->header.flags;
	int ret = -ENOSPC;

	if (flags & RTA_BUILD_PREFER_FAST_BUILD && !(flags & RTA_BUILD_MINIMIZE_MEMORY))
		ret = rta_shape_along_curve(shape, items, count, rta_max_depth(&job->header),
					    rta_node_budget(count, flags));
	return ret == -ENOSPC ? shape_by_collapse(shape, job, items, count) : ret;
}

int rta_shape_build(struct rta_shape *shape, const struct rta_job *job, struct rta_box *items,
		    uint32_t count)
{
	*shape = (struct rta_shape){
		.forks = rta_work_array(rta_node_budget(count, job->header.flags),
					sizeof(*shape->forks)),
		.leaves = rta_work_array(count, sizeof(*shape->leaves)),
		.leaf_count = count,
	};
	if (!shape->forks || !shape->leaves)
		return rta_fail_memory(job->error);
	if (count > 1)
		return shape_many(shape, job, items, count) ? rta_fail_memory(job->error) : 0;
	if (count) {
		shape->leaves[0] = rta_item_id(items);
		shape->forks[0] = (struct rta_fork){ .leaves = 1 };
		shape->node_count = count >= rta_least_leaves(&job->header);
	}
	return 0;
}

void rta_shape_release(struct rta_shape *shape)
{
	free(shape->leaves);
	free(shape->forks);
}
