// SPDX-License-Identifier: MIT
/* Building the topology of a BVH over primitive references, as the build flags ask. */
#include "accel/bvh.h"

#include "accel/collapse.h"
#include "accel/morton.h"
#include "accel/reinsert.h"
#include "accel/sah.h"

static int build_binary(struct rta_bvh2 *tree, uint32_t flags)
{
	struct rta_box all = box_empty();
	int ret;

	for (uint32_t i = 0; i < tree->count; i++)
		all = box_union(all, tree->primrefs[i]);
	tree->scale = box_scale(all);
	if (flags & RTA_BUILD_PREFER_FAST_BUILD)
		return rta_bvh2_build_morton(tree);
	ret = rta_bvh2_build_sah(tree);
	if (ret)
		return ret;
	if (flags & RTA_BUILD_PREFER_FAST_TRACE)
		return rta_bvh2_reinsert(tree, 10, DIV_ROUND_UP(tree->count, 2));

	/* Nearly all that can be gained is gained among the largest subtrees. */
	return rta_bvh2_reinsert(tree, 6, MAX(tree->count / 32, MIN(tree->count / 4, 64)));
}

static int build_and_collapse(struct rta_topology *topology, struct rta_job *job,
			      struct rta_box *primrefs, uint32_t count)
{
	struct rta_bvh2 tree = {
		.job = job,
		.primrefs = primrefs,
		.nodes = rta_work_array(count - 1, sizeof(*tree.nodes)),
		.count = count,
	};
	int ret = tree.nodes ? build_binary(&tree, job->header.flags) : rta_fail_memory(job->error);

	if (!ret)
		ret = rta_bvh2_collapse(&tree, topology);
	free(tree.nodes);
	return ret;
}

static int build_many(struct rta_topology *topology, struct rta_job *job, struct rta_box *primrefs,
		      uint32_t count)
{
	uint32_t flags = job->header.flags;
	int ret = -ENOSPC;

	if (flags & RTA_BUILD_PREFER_FAST_BUILD && !(flags & RTA_BUILD_MINIMIZE_MEMORY))
		ret = rta_morton_build_wide(topology, job, primrefs, count);
	return ret == -ENOSPC ? build_and_collapse(topology, job, primrefs, count) : ret;
}

int rta_bvh_build(struct rta_topology *topology, struct rta_job *job, struct rta_box *primrefs,
		  uint32_t count)
{
	*topology = (struct rta_topology){
		.nodes = rta_work_array(rta_node_budget(count, job->header.flags),
					sizeof(*topology->nodes)),
		.leaves = rta_work_array(count, sizeof(*topology->leaves)),
		.leaf_count = count,
	};
	if (!topology->nodes || !topology->leaves)
		return rta_fail_memory(job->error);
	if (count > 1)
		return build_many(topology, job, primrefs, count);
	if (count) {
		topology->leaves[0] = rta_primref_id(primrefs);
		topology->nodes[0] = (struct rta_child_counts){ .leaves = 1 };
		topology->node_count = count >= rta_least_leaves(&job->header);
	}
	return 0;
}

void rta_topology_release(struct rta_topology *topology)
{
	free(topology->leaves);
	free(topology->nodes);
}
