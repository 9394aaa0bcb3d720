/* SPDX-License-Identifier: MIT */
/*
 * Address ranges that do not overlap, in an intrusive AVL tree. Each node knows the
 * largest gap below it, so that a first fit takes logarithmic time like all the rest.
 */
#ifndef RTA_CORE_RANGE_TREE_H
#define RTA_CORE_RANGE_TREE_H

#include <rtaccel/abi.h>

struct rta_range {
	rta_address address;
	uint64_t size; /* not zero */

	/* The tree keeps these. They describe the subtree of which this is the root. */
	struct rta_range *children[2];
	rta_address start, end;
	uint64_t largest_gap;
	int height;
};

/* All zeros is empty. */
struct rta_range_tree {
	struct rta_range *root;
};

void rta_range_insert(struct rta_range_tree *tree, struct rta_range *range);
void rta_range_remove(struct rta_range_tree *tree, const struct rta_range *range);

/* The lowest range that overlaps the addresses from @start to before @end, or NULL. */
struct rta_range *rta_range_first(const struct rta_range_tree *tree, rta_address start,
				  rta_address end);

/* The body may remove and free @range. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @range is declared here. */
#define rta_for_each_range(range, tree, from, to)                                                 \
	for (struct rta_range *range = rta_range_first(tree, from, to), *next_ = NULL;            \
	     (range) && (next_ = rta_range_first(tree, (range)->address + (range)->size, to), 1); \
	     (range) = next_)
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * The lowest address from @start on at which @size bytes are free before @end, which
 * enclose all ranges. If there is none, it returns null and the @largest free size.
 */
rta_address rta_range_first_fit(const struct rta_range_tree *tree, rta_address start,
				rta_address end, uint64_t size, uint64_t *largest);

#endif
