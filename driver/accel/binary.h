/* SPDX-License-Identifier: MIT */
/* The binary tree that a build grows over its items, and then collapses into a shape. */
#ifndef RTA_ACCEL_BINARY_H
#define RTA_ACCEL_BINARY_H

#include "accel/shape.h"
#include "accel/work.h"

/* A reference is the index of a branch, or this with the index of an item. */
#define RTA_ITEM 0x80000000u

/* No path has more branches, so the passes over a tree may recurse. */
#define RTA_MAX_HEIGHT 128

struct rta_branch {
	uint32_t children[2];
	uint32_t count;	 /* of the items below */
	uint32_t shares; /* this and the longest side are the collapse's */
	float side;
};

struct rta_binary {
	struct rta_pool *pool;
	void *dest; /* will get a block for each item, and more */
	struct rta_box *items;
	struct rta_branch *branches; /* one fewer than the items */

	uint32_t count, root;
	vfloat scale; /* for box_area() */
};

static inline uint32_t rta_count_below(const struct rta_binary *tree, uint32_t ref)
{
	return ref & RTA_ITEM ? 1 : tree->branches[ref].count;
}

/* Twice an item's centre, and its size. */
static inline vfloat rta_item_key(const struct rta_box *item)
{
	return vxyz(item->low) + item->high;
}

/* How to divide the items from the top down. */
struct rta_splitter {
	/* Reorders a range of three or more. Returns where its second part starts, or @begin. */
	uint32_t (*split)(const struct rta_splitter *splitter, uint32_t begin, uint32_t end);
	struct rta_box *items;
	const uint64_t *order; /* the low halves name the items, if those do not move */
};

/* These set the root and each branch's children and count. The last fails for want of memory. */
void rta_binary_grow(struct rta_binary *tree, const struct rta_splitter *splitter);
void rta_binary_grow_sah(struct rta_binary *tree);
int rta_binary_grow_morton(struct rta_binary *tree);

/* Fills in a shape with no binary tree on the way, or gives -ENOSPC if that breaks a limit. */
int rta_shape_along_curve(struct rta_shape *shape, struct rta_box *items, uint32_t count,
			  unsigned int max_depth, uint32_t budget);

#define RTA_MAX_SUBTREES 256

/* Subtrees for threads to work on, from left to right. They need not cover the tree. */
struct rta_frontier {
	uint32_t roots[RTA_MAX_SUBTREES];
	uint32_t count, passed;
};

void rta_binary_frontier(const struct rta_binary *tree, struct rta_frontier *frontier);

/* For a pass over the rest of the tree: whether @ref is the next subtree, which is then passed. */
static inline bool rta_frontier_reached(struct rta_frontier *frontier, uint32_t ref)
{
	if (!frontier || frontier->passed == frontier->count ||
	    frontier->roots[frontier->passed] != ref)
		return false;
	frontier->passed++;
	return true;
}

/* Tries to move this many subtrees to better places, and a third fewer in each later round. */
int rta_binary_reinsert(struct rta_binary *tree, unsigned int rounds, uint32_t moves);

/* Fills in a shape that has room for @budget nodes, which is at least a quarter of the items. */
void rta_binary_collapse(struct rta_binary *tree, struct rta_shape *shape, unsigned int max_depth,
			 uint32_t budget, bool thrifty);

#endif
