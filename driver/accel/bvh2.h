/* SPDX-License-Identifier: MIT */
/* The binary BVH that a build makes first, and then collapses into an 8-wide one. */
#ifndef RTA_ACCEL_BVH2_H
#define RTA_ACCEL_BVH2_H

#include "accel/job.h"
#include "accel/primref.h"

/* A child is named by a ref: the index of a node, or this with the index of a primref. */
#define RTA_BVH2_LEAF 0x80000000u

/* No path has more nodes, so that passes over the tree may recurse on a small stack. */
#define RTA_MAX_HEIGHT 96

struct rta_bvh2_node {
	uint32_t children[2];
	uint32_t count;	 /* of the leaves below */
	uint32_t shares; /* for the collapse: how slots are divided between the children */
	float side;	 /* for the collapse: the longest side of the box */
};

struct rta_bvh2 {
	struct rta_job *job;
	struct rta_box *primrefs;
	struct rta_bvh2_node *nodes; /* one fewer than the primrefs */
	uint32_t count, root;
	vfloat scale; /* for box_area() */
};

static inline uint32_t rta_count_below(const struct rta_bvh2 *tree, uint32_t ref)
{
	return ref & RTA_BVH2_LEAF ? 1 : tree->nodes[ref].count;
}

/* How a top-down build divides the primrefs. */
struct rta_splitter {
	/* Reorders a range of three or more. Returns where its second part starts, or @begin. */
	uint32_t (*split)(const struct rta_splitter *splitter, uint32_t begin, uint32_t end);
	struct rta_box *primrefs;
	const uint64_t *order; /* if the primrefs do not move: their indices, in the low halves */
};

/* Sets the root, and each node's children and count. */
int rta_bvh2_build(struct rta_bvh2 *tree, const struct rta_splitter *splitter);

#define RTA_MAX_SUBTREES 256

/* Subtrees for threads to work on, from left to right. They need not cover the tree. */
struct rta_frontier {
	uint32_t roots[RTA_MAX_SUBTREES];
	uint32_t count, passed;
};

void rta_bvh2_frontier(const struct rta_bvh2 *tree, struct rta_frontier *frontier);

/* For a pass over the rest of the tree: if @ref is the next subtree, steps past it. */
static inline bool rta_frontier_reached(struct rta_frontier *frontier, uint32_t ref)
{
	if (!frontier || frontier->passed == frontier->count ||
	    frontier->roots[frontier->passed] != ref)
		return false;
	frontier->passed++;
	return true;
}

#endif
