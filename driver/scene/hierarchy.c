// SPDX-License-Identifier: MIT
/* Both passes keep their own stack, since the caller's thread may have a small one. */
#include "scene/hierarchy.h"

/* Sharing lets a few nodes stand for any number, even without instances. */
#define MAX_VISITS (4 * (uint64_t)RTA_MAX_INSTANCES)

/* A node with all that is below it. The counts are zero until it is first met. */
struct subtree {
	uint64_t visits, instances;
	uint32_t height;
	bool is_open; /* the first pass is within it */
};

struct level {
	uint32_t node, next_child;
	struct placement world;
};

struct walk {
	const struct node *nodes;
	struct subtree *subtrees;
	struct level *stack;
};

static int add_subtree(struct subtree *parent, const struct subtree *child, struct rta_error *error)
{
	parent->visits += child->visits;
	parent->instances += child->instances;
	parent->height = MAX(parent->height, child->height + 1);
	if (parent->instances > RTA_MAX_INSTANCES)
		return failure(error, -E2BIG, "the instances exceed the limit of %u",
			       RTA_MAX_INSTANCES);
	if (parent->visits > MAX_VISITS)
		return failure(error, -E2BIG, "the hierarchy unfolds to more than %u nodes",
			       (unsigned int)MAX_VISITS);
	return parent->height > MAX_NODE_DEPTH ? fail_node_depth(error) : 0;
}

static void open_subtree(const struct walk *walk, struct level *level, uint32_t node)
{
	level->node = node;
	level->next_child = 0;
	walk->subtrees[node] = (struct subtree){ .visits = 1,
						 .instances = walk->nodes[node].instance_count,
						 .is_open = true };
}

/* Enters each node only once. */
static int measure(const struct walk *walk, uint32_t root, struct rta_error *error)
{
	int depth = 0, ret = 0;

	open_subtree(walk, walk->stack, root);
	while (depth >= 0 && !ret) {
		struct level *level = &walk->stack[depth];
		const struct node *node = &walk->nodes[level->node];
		uint32_t child;

		if (level->next_child == node->child_count) {
			walk->subtrees[level->node].is_open = false;
			depth--;
			continue;
		}
		child = node->children[level->next_child];
		if (walk->subtrees[child].is_open)
			return fail_node_cycle(error);
		if (walk->nodes[child].is_hidden) {
			level->next_child++;
		} else if (walk->subtrees[child].visits) {
			ret = add_subtree(&walk->subtrees[level->node], &walk->subtrees[child],
					  error);
			level->next_child++;
		} else if (depth == MAX_NODE_DEPTH) {
			ret = fail_node_depth(error);
		} else {
			open_subtree(walk, &walk->stack[++depth], child);
		}
	}
	return ret;
}

static int visit_all(const struct walk *walk, uint32_t root, node_visitor *visit, void *context,
		     struct rta_error *error)
{
	int depth = 0, ret = 0;

	walk->stack[0] = (struct level){ .node = root, .world = walk->nodes[root].local };
	while (depth >= 0 && !ret) {
		struct level *level = &walk->stack[depth];
		const struct node *node = &walk->nodes[level->node];
		uint32_t child;

		if (level->next_child == node->child_count) {
			depth--;
			continue;
		}
		child = node->children[level->next_child++];
		if (!walk->subtrees[child].instances)
			continue;
		walk->stack[++depth] = (struct level){
			.node = child,
			.world = placement_compose(&level->world, &walk->nodes[child].local),
		};
		if (walk->nodes[child].instance_count)
			ret = visit(context, child, &walk->stack[depth].world, error);
	}
	return ret;
}

int hierarchy_walk(const struct node *nodes, uint32_t count, uint32_t root, node_visitor *visit,
		   void *context, struct rta_error *error)
{
	const struct walk walk = { nodes, new_array(count, sizeof(struct subtree)),
				   new_array(MIN(count, MAX_NODE_DEPTH + 1),
					     sizeof(struct level)) };
	int ret;

	ret = walk.subtrees && walk.stack ? measure(&walk, root, error) : fail_memory(error);
	if (!ret)
		ret = visit_all(&walk, root, visit, context, error);
	free(walk.stack);
	free(walk.subtrees);
	return ret;
}
