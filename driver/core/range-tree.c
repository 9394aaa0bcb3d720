// SPDX-License-Identifier: MIT
#include "core/range-tree.h"

#include "base/util.h"

enum {
	LEFT,
	RIGHT
};

static int height(const struct rta_range *node)
{
	return node ? node->height : 0;
}

static rta_address end_of(const struct rta_range *range)
{
	return range->address + range->size;
}

static void summarize(struct rta_range *node)
{
	const struct rta_range *left = node->children[LEFT], *right = node->children[RIGHT];
	uint64_t left_gap = left ? MAX(left->largest_gap, node->address - left->end) : 0;
	uint64_t right_gap = right ? MAX(right->largest_gap, right->start - end_of(node)) : 0;

	node->start = left ? left->start : node->address;
	node->end = right ? right->end : end_of(node);
	node->largest_gap = MAX(left_gap, right_gap);
	node->height = 1 + MAX(height(left), height(right));
}

/* Lifts the child on @side above @node. Like the next four, it returns the subtree's new root. */
static struct rta_range *rotate(struct rta_range *node, int side)
{
	struct rta_range *child = node->children[side];

	node->children[side] = child->children[!side];
	child->children[!side] = node;
	summarize(node);
	summarize(child);
	return child;
}

static struct rta_range *rebalance(struct rta_range *node)
{
	int side = height(node->children[RIGHT]) > height(node->children[LEFT]);
	struct rta_range *taller = node->children[side];

	if (!taller || taller->height - height(node->children[!side]) < 2) {
		summarize(node);
		return node;
	}
	if (taller->children[!side] &&
	    height(taller->children[!side]) > height(taller->children[side]))
		node->children[side] = rotate(taller, !side);
	return rotate(node, side);
}

static struct rta_range *insert(struct rta_range *node, struct rta_range *range)
{
	int side;

	if (!node)
		return range;
	side = range->address > node->address;
	node->children[side] = insert(node->children[side], range);
	return rebalance(node);
}

static struct rta_range *remove_lowest(struct rta_range *node, struct rta_range **lowest)
{
	if (!node->children[LEFT]) {
		*lowest = node;
		return node->children[RIGHT];
	}
	node->children[LEFT] = remove_lowest(node->children[LEFT], lowest);
	return rebalance(node);
}

static struct rta_range *remove_range(struct rta_range *node, const struct rta_range *range)
{
	struct rta_range *successor, *right;

	if (node != range) {
		int side = range->address > node->address;

		node->children[side] = remove_range(node->children[side], range);
		return rebalance(node);
	}
	if (!node->children[RIGHT])
		return node->children[LEFT];
	right = remove_lowest(node->children[RIGHT], &successor);
	successor->children[LEFT] = node->children[LEFT];
	successor->children[RIGHT] = right;
	return rebalance(successor);
}

void rta_range_insert(struct rta_range_tree *tree, struct rta_range *range)
{
	range->children[LEFT] = range->children[RIGHT] = NULL;
	summarize(range);
	tree->root = insert(tree->root, range);
}

void rta_range_remove(struct rta_range_tree *tree, const struct rta_range *range)
{
	tree->root = remove_range(tree->root, range);
}

struct rta_range *rta_range_first(const struct rta_range_tree *tree, rta_address start,
				  rta_address end)
{
	struct rta_range *first = NULL;

	for (struct rta_range *node = tree->root; node;) {
		bool ends_before = end_of(node) <= start;

		if (!ends_before)
			first = node;
		node = node->children[ends_before ? RIGHT : LEFT];
	}
	return first && first->address < end && start < end ? first : NULL;
}

/* Some gap between the ranges of @node's subtree is large enough. */
static rta_address first_inner_fit(const struct rta_range *node, uint64_t size)
{
	const struct rta_range *left = node->children[LEFT], *right = node->children[RIGHT];

	if (left && left->largest_gap >= size)
		return first_inner_fit(left, size);
	if (left && node->address - left->end >= size)
		return left->end;
	return right->start - end_of(node) >= size ? end_of(node) : first_inner_fit(right, size);
}

rta_address rta_range_first_fit(const struct rta_range_tree *tree, rta_address start,
				rta_address end, uint64_t size, uint64_t *largest)
{
	const struct rta_range *root = tree->root;

	*largest = (root ? root->start : end) - start;
	if (*largest >= size)
		return start;
	if (!root)
		return 0;
	if (root->largest_gap >= size)
		return first_inner_fit(root, size);
	*largest = MAX(*largest, MAX(root->largest_gap, end - root->end));
	return end - root->end >= size ? root->end : 0;
}
