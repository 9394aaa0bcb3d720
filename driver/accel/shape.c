// SPDX-License-Identifier: MIT
/* The steps from boxes to a shape, as the build flags choose them. */
#include "accel/binary.h"

static int grow(struct rta_binary *tree, uint32_t flags)
{
	int ret = flags & RTA_BUILD_PREFER_FAST_BUILD ? rta_binary_grow_morton(tree) :
							rta_binary_grow_sah(tree);

	if (ret)
		return ret;
	rta_binary_fit(tree);
	return 0;
}

static int shape_many(struct rta_shape *shape, const struct rta_job *job, struct rta_box *items,
		      uint32_t count)
{
	uint32_t flags = job->header.flags;
	struct rta_binary tree = {
		.pool = job->env->pool,
		.items = items,
		.branches = rta_work_array(count - 1, sizeof(*tree.branches)),
		.boxes = rta_work_array(count - 1, sizeof(*tree.boxes)),
		.count = count,
	};
	int ret = tree.branches && tree.boxes ? grow(&tree, flags) : -ENOMEM;

	if (!ret)
		rta_binary_collapse(&tree, shape, rta_max_depth(&job->header),
				    rta_node_budget(count, flags),
				    flags & RTA_BUILD_MINIMIZE_MEMORY);
	free(tree.boxes);
	free(tree.branches);
	return ret ? rta_fail_memory(job->error) : 0;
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
		return shape_many(shape, job, items, count);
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
