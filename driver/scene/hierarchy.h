/* SPDX-License-Identifier: MIT */
/* Walking a hierarchy of nodes, in which a node may have several parents. */
#ifndef SCENE_HIERARCHY_H
#define SCENE_HIERARCHY_H

#include "scene/transform.h"
#include "scene/util.h"

#define MAX_NODE_DEPTH 10000

#define fail_node_cycle(error) \
	failure(error, -EINVAL, "the hierarchy has a cycle: a node contains itself")
#define fail_node_depth(error) \
	failure(error, -E2BIG, "the nodes are nested more than %d deep", MAX_NODE_DEPTH)

struct node {
	struct placement local;
	const uint32_t *children; /* which the reader has checked to exist */
	uint32_t child_count;
	uint64_t instance_count; /* that one visit of this node alone adds */
	bool is_hidden;		 /* with all that is below it */
};

typedef int node_visitor(void *context, uint32_t index, const struct placement *world,
			 struct rta_error *error);

/*
 * Visits the nodes below @root that have instances, depth first. Before that, it
 * refuses a hierarchy that has a cycle or is beyond the limits.
 */
int hierarchy_walk(const struct node *nodes, uint32_t count, uint32_t root, node_visitor *visit,
		   void *context, struct rta_error *error);

#endif
