// SPDX-License-Identifier: MIT
/*
 * Collapsing a binary tree to an 8-wide one. A pass from the bottom up decides,
 * for each branch and each number of a node's slots that it might be given, how
 * many go to its first child. Four bits of its shares hold each answer; zero
 * means that it stays one child. A pass from the top down then follows them.
 */
#include "accel/binary.h"

#define WIDTH RTA_NODE_WIDTH
#define LOOK_AHEAD 16

/* Within a node, a branch this many times smaller is too small for the grid to resolve. */
#define BLURRED 48

static unsigned int share_of(const struct rta_branch *branch, unsigned int slots)
{
	return branch->shares >> 4 * (slots - 1) & 15;
}

/*
 * The least total area of nodes for a subtree in one to eight slots (Ylitie,
 * Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed
 * Wide BVHs", 2017).
 */
struct costs {
	vfloat in[2];
	struct rta_box box;
};

struct pricing {
	struct rta_binary *tree;
	float toll; /* what a node costs beyond its area */
	struct rta_frontier frontier;
	struct costs costs[RTA_MAX_SUBTREES];
};

/* Each sum carries the share that gave it in its last three bits. */
static vfloat cheaper(vfloat least, vfloat sum, int share)
{
	return vmin(least, (vfloat)(((vint)sum & ~7) | share));
}

/* Branches lie in about the order in which they are visited, but items need not. */
static inline void prefetch_items(const struct rta_binary *tree, uint32_t ref)
{
	const uint32_t *children = tree->branches[MIN(ref, tree->count - 2)].children;

	__builtin_prefetch(&tree->items[children[0] & ~RTA_ITEM]);
	__builtin_prefetch(&tree->items[children[1] & ~RTA_ITEM]);
}

static struct costs price_branch(struct pricing *pricing, uint32_t ref,
				 struct rta_frontier *frontier);

static inline struct costs price(struct pricing *pricing, uint32_t ref,
				 struct rta_frontier *frontier)
{
	const vfloat item = vsplat(0x1p-100f);

	if (ref & RTA_ITEM)
		return (struct costs){ { item, item }, pricing->tree->items[ref & ~RTA_ITEM] };
	if (rta_frontier_reached(frontier, ref))
		return pricing->costs[frontier->passed - 1];
	return price_branch(pricing, ref, frontier);
}

static struct costs price_branch(struct pricing *pricing, uint32_t ref,
				 struct rta_frontier *frontier)
{
	const vfloat never = vsplat(0x1p100f);
	struct rta_branch *branch = &pricing->tree->branches[ref];
	vfloat few = never, many = never, whole;
	struct costs first, second;
	struct rta_box box;
	vuint shares;

	prefetch_items(pricing->tree, ref + LOOK_AHEAD);
	first = price(pricing, branch->children[0], frontier);
	second = price(pricing, branch->children[1], frontier);
	box = box_union(first.box, second.box);

#pragma GCC unroll 7
	for (int share = 1; share < WIDTH; share++) {
		float cost = first.in[(share - 1) / 4][(share - 1) % 4];

		second.in[1] = __builtin_shufflevector(second.in[0], second.in[1], 3, 4, 5, 6);
		second.in[0] = __builtin_shufflevector(never, second.in[0], 3, 4, 5, 6);
		if (share < 4)
			few = cheaper(few, second.in[0] + cost, share);
		many = cheaper(many, second.in[1] + cost, share);
	}
	whole = vsplat(many[3] + (box_area(box, pricing->tree->scale) + pricing->toll));
	shares = (vuint)((vint)few & 7 & (few <= whole)) | (vuint)((vint)many & 7 & (many <= whole))
								   << 16;
	branch->shares = shares[0] | shares[1] << 4 | shares[2] << 8 | shares[3] << 12;
	branch->side = box_longest_side(box);
	return (struct costs){ { vmin(few, whole), vmin(many, whole) }, box };
}

static int price_subtree(void *context, const struct rta_chunk *chunk)
{
	struct pricing *pricing = context;

	pricing->costs[chunk->index] = price(pricing, pricing->frontier.roots[chunk->index], NULL);
	return 0;
}

static void share_for_least_area(struct rta_binary *tree, float toll)
{
	struct pricing pricing;

	pricing.tree = tree;
	pricing.toll = toll;
	rta_binary_frontier(tree, &pricing.frontier);
	rta_for_chunks(tree->pool, pricing.frontier.count, 1, price_subtree, &pricing, NULL);
	price(&pricing, tree->root, &pricing.frontier);
}

/*
 * A branch becomes a node only when it and its sibling do not fit in one, so
 * every node but the root has five children or more. Returns the slots it needs.
 */
static unsigned int share_for_fewest_nodes(struct rta_binary *tree, uint32_t ref)
{
	const uint32_t *children;
	unsigned int slots[2];

	if (ref & RTA_ITEM)
		return 1;
	children = tree->branches[ref].children;
	slots[0] = share_for_fewest_nodes(tree, children[0]);
	slots[1] = share_for_fewest_nodes(tree, children[1]);
	while (slots[0] + slots[1] > WIDTH) {
		int larger = slots[1] > slots[0];

		tree->branches[children[larger]].shares &= 15U << 4 * (WIDTH - 1);
		slots[larger] = 1;
	}
	tree->branches[ref].shares = slots[0] * 0x11111110U;
	return slots[0] + slots[1];
}

struct plan {
	const struct rta_binary *tree;
	struct rta_shape *shape;
	uint32_t budget;
	float blur; /* 1 / BLURRED, or 0 to follow the shares whatever the sizes */
};

struct children {
	uint32_t inner[WIDTH];
	unsigned int inner_count;
	float least_side;
};

/* For now it is the index of an item. */
static void add_leaf(const struct plan *plan, uint32_t ref)
{
	plan->shape->leaves[plan->shape->leaf_count++] = ref & ~RTA_ITEM;
}

/* Nodes beyond the budget are only counted. */
static void add_node(const struct plan *plan, unsigned int inner, unsigned int leaves)
{
	if (plan->shape->node_count < plan->budget)
		plan->shape->forks[plan->shape->node_count] = (struct rta_fork){ inner, leaves };
	plan->shape->node_count++;
}

static void add_all_leaves(const struct plan *plan, uint32_t ref)
{
	for (; !(ref & RTA_ITEM); ref = plan->tree->branches[ref].children[1])
		add_all_leaves(plan, plan->tree->branches[ref].children[0]);
	add_leaf(plan, ref);
}

/* The shallowest tree over @count leaves as they lie, with the fewest nodes. */
static void add_full_nodes(const struct plan *plan, uint32_t count)
{
	uint32_t sizes[WIDTH], most = 1;
	unsigned int inner = 0;

	while (most * WIDTH < count)
		most *= WIDTH;
	for (; count > WIDTH - inner; inner++) {
		sizes[inner] = MIN(most, count - (WIDTH - inner - 1));
		count -= sizes[inner];
	}
	add_node(plan, inner, count);
	for (unsigned int i = 0; i < inner; i++)
		add_full_nodes(plan, sizes[i]);
}

static void gather(const struct plan *plan, struct children *children, uint32_t ref,
		   unsigned int slots)
{
	while (!(ref & RTA_ITEM)) {
		const struct rta_branch *branch = &plan->tree->branches[ref];
		unsigned int share = share_of(branch, slots);

		if (!share || branch->side < children->least_side) {
			children->inner[children->inner_count++] = ref;
			return;
		}
		gather(plan, children, branch->children[0], share);
		ref = branch->children[1];
		slots -= share;
	}
	add_leaf(plan, ref);
}

/* The items below @ref are no more than @levels of full nodes can hold. */
static void add_subtree(const struct plan *plan, uint32_t ref, unsigned int levels)
{
	const struct rta_binary *tree = plan->tree;
	uint64_t child_room = 1ULL << 3 * (levels - 1);
	uint32_t first_leaf = plan->shape->leaf_count;
	struct children children = { .least_side = tree->branches[ref].side * plan->blur };

	gather(plan, &children, ref, WIDTH);
	for (unsigned int i = 0; i < children.inner_count; i++) {
		if (tree->branches[children.inner[i]].count > child_room) {
			plan->shape->leaf_count = first_leaf;
			add_all_leaves(plan, ref);
			add_full_nodes(plan, tree->branches[ref].count);
			return;
		}
	}
	add_node(plan, children.inner_count, plan->shape->leaf_count - first_leaf);
	for (unsigned int i = 0; i < children.inner_count; i++)
		add_subtree(plan, children.inner[i], levels - 1);
}

static void follow_shares(const struct plan *plan, unsigned int max_depth)
{
	plan->shape->node_count = 0;
	plan->shape->leaf_count = 0;
	add_subtree(plan, plan->tree->root, max_depth);
}

void rta_binary_collapse(struct rta_binary *tree, struct rta_shape *shape, unsigned int max_depth,
			 uint32_t budget, bool thrifty)
{
	struct plan plan = { tree, shape, budget, 1.0f / BLURRED };

	/* Scaled, the whole tree's area is some tens. Without any toll, ties would waste nodes. */
	share_for_least_area(tree, thrifty ? 256.0f / (float)tree->count : 0x1p-80f);
	follow_shares(&plan, max_depth);
	if (shape->node_count > budget) {
		share_for_fewest_nodes(tree, tree->root);
		plan.blur = 0;
		follow_shares(&plan, max_depth);
	}
	for (uint32_t i = 0; i < shape->leaf_count; i++)
		shape->leaves[i] = rta_item_id(&tree->items[shape->leaves[i]]);
}
