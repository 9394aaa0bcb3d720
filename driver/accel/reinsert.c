// SPDX-License-Identifier: MIT
/*
 * Improving a binary BVH by moving its largest subtrees to wherever they add the least area
 * (Meister and Bittner, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization",
 * 2018). In each round, all threads search the unchanging tree for places. One thread then
 * makes those moves that still pay, in a fixed order.
 */
#include "accel/reinsert.h"

#define NONE UINT32_MAX
#define GRAIN 128
#define RANK_SHIFT 20
#define RANKS (1 << (31 - RANK_SHIFT))

/* Among boxes that all overlap, a search would otherwise visit the whole tree. */
#define MAX_VISITS 256

struct move {
	uint32_t from, to; /* @from becomes the sibling of @to */
};

struct optimizer {
	struct rta_bvh2 *tree;
	struct rta_box *boxes; /* these three by node */
	uint32_t *parents;
	uint8_t *heights;
	uint32_t *leaf_parents;
	struct move *moves;
	uint32_t move_count;
	struct rta_frontier frontier;
};

static const struct rta_box *box_of(const struct optimizer *o, uint32_t ref)
{
	return (ref & RTA_BVH2_LEAF ? o->tree->primrefs : o->boxes) + (ref & ~RTA_BVH2_LEAF);
}

static uint32_t *parent_of(const struct optimizer *o, uint32_t ref)
{
	return (ref & RTA_BVH2_LEAF ? o->leaf_parents : o->parents) + (ref & ~RTA_BVH2_LEAF);
}

static unsigned int height_of(const struct optimizer *o, uint32_t ref)
{
	return ref & RTA_BVH2_LEAF ? 0 : o->heights[ref];
}

static uint32_t other_child(const struct optimizer *o, uint32_t node, uint32_t child)
{
	const uint32_t *children = o->tree->nodes[node].children;

	return children[0] ^ children[1] ^ child;
}

static float area(const struct optimizer *o, struct rta_box box)
{
	return box_area(box, o->tree->scale);
}

static void refit(const struct optimizer *o, uint32_t ref)
{
	struct rta_bvh2_node *node = &o->tree->nodes[ref];
	uint32_t a = node->children[0], b = node->children[1];

	o->boxes[ref] = box_union(*box_of(o, a), *box_of(o, b));
	o->heights[ref] = 1 + MAX(height_of(o, a), height_of(o, b));
	node->count = rta_count_below(o->tree, a) + rta_count_below(o->tree, b);
}

static void link_and_refit(const struct optimizer *o, uint32_t ref, struct rta_frontier *frontier)
{
	if (rta_frontier_reached(frontier, ref))
		return;
	for (int i = 0; i < 2; i++) {
		uint32_t child = o->tree->nodes[ref].children[i];

		*parent_of(o, child) = ref;
		if (!(child & RTA_BVH2_LEAF))
			link_and_refit(o, child, frontier);
	}
	refit(o, ref);
}

static int prepare_subtree(void *context, const struct rta_chunk *chunk)
{
	const struct optimizer *o = context;

	link_and_refit(o, o->frontier.roots[chunk->index], NULL);
	return 0;
}

struct search {
	struct rta_box box;
	float area, gain;
	uint32_t best;
	unsigned int visits;
};

/* A branch-and-bound search. @saved is the area that the move saves above @ref. */
static void search_below(const struct optimizer *o, struct search *search, uint32_t ref,
			 float saved)
{
	while (search->visits++ < MAX_VISITS) {
		struct rta_box box = *box_of(o, ref);
		float gain = saved - area(o, box_union(box, search->box));

		if (gain > search->gain) {
			search->gain = gain;
			search->best = ref;
		}
		saved = gain + area(o, box);
		if (ref & RTA_BVH2_LEAF || saved - search->area <= search->gain)
			return;
		search_below(o, search, o->tree->nodes[ref].children[0], saved);
		ref = o->tree->nodes[ref].children[1];
	}
}

/*
 * Returns the best new sibling for @from, or NONE. Taking @from out removes its parent and
 * shrinks the nodes above, up to the common ancestor of its old place and its new one.
 */
static uint32_t find_place(const struct optimizer *o, uint32_t from)
{
	uint32_t below = *parent_of(o, from), sibling;
	struct search search = { .box = *box_of(o, from), .best = NONE };
	struct rta_box rest;
	float saved;

	if (below == NONE)
		return NONE;
	sibling = other_child(o, below, from);
	rest = *box_of(o, sibling);
	saved = area(o, o->boxes[below]);
	search.area = area(o, search.box);
	search.gain = saved * 0x1p-8f;
	search_below(o, &search, sibling, saved);
	for (uint32_t above; (above = o->parents[below]) != NONE; below = above) {
		float without;

		sibling = other_child(o, above, below);
		search_below(o, &search, sibling, saved);
		rest = box_union(rest, *box_of(o, sibling));
		without = area(o, rest);
		if (saved - without > search.gain) {
			search.gain = saved - without;
			search.best = above;
		}
		saved += area(o, o->boxes[above]) - without;
	}
	return search.best;
}

static int find_places(void *context, const struct rta_chunk *chunk)
{
	const struct optimizer *o = context;

	for (uint32_t i = chunk->begin; i < chunk->end; i++)
		o->moves[i].to = find_place(o, o->moves[i].from);
	return 0;
}

/*
 * Makes @now a child of @parent in place of @was, and refits from there up. Returns the area
 * that this adds.
 */
static float replace(const struct optimizer *o, uint32_t parent, uint32_t was, uint32_t now)
{
	float added = 0;

	*parent_of(o, now) = parent;
	if (parent == NONE) {
		o->tree->root = now;
	} else {
		uint32_t *children = o->tree->nodes[parent].children;

		children[children[1] == was] = now;
	}
	for (; parent != NONE; parent = o->parents[parent]) {
		float before = area(o, o->boxes[parent]);

		refit(o, parent);
		added += area(o, o->boxes[parent]) - before;
	}
	return added;
}

/* Moves @from, with its parent node, beside @to. Returns the area that this adds. */
static float relink(const struct optimizer *o, uint32_t from, uint32_t to)
{
	uint32_t parent = *parent_of(o, from), above;
	uint32_t *children = o->tree->nodes[parent].children;
	float added = replace(o, o->parents[parent], parent, other_child(o, parent, from));

	added -= area(o, o->boxes[parent]);
	above = *parent_of(o, to);
	children[children[0] == from] = to;
	*parent_of(o, to) = parent;
	refit(o, parent);
	return added + area(o, o->boxes[parent]) + replace(o, above, to, parent);
}

/* Earlier moves may have made this one useless or impossible. */
static void try_move(const struct optimizer *o, struct move move)
{
	uint32_t parent = *parent_of(o, move.from), sibling;

	if (move.to == NONE || parent == NONE || parent == move.to)
		return;
	for (uint32_t ref = move.to; ref != NONE; ref = *parent_of(o, ref))
		if (ref == move.from)
			return;
	sibling = other_child(o, parent, move.from);
	if (relink(o, move.from, move.to) > 0 || o->heights[o->tree->root] > RTA_MAX_HEIGHT)
		relink(o, move.from, sibling);
}

static unsigned int rank_of(const struct optimizer *o, uint32_t node)
{
	return ((vuint)vabs(vsplat(area(o, o->boxes[node]))))[0] >> RANK_SHIFT;
}

/*
 * Lists the children of the largest nodes, largest first, by a counting sort. It is not
 * inlined, so that its table is off the stack while other passes recurse.
 */
static __attribute__((noinline)) void choose_moves(struct optimizer *o, uint32_t room)
{
	uint32_t starts[RANKS] = { 0 }, nodes = o->tree->count - 1;
	unsigned int least = RANKS;

	for (uint32_t i = 0; i < nodes; i++)
		starts[rank_of(o, i)] += 2;
	for (o->move_count = 0; least && o->move_count < room; least--) {
		o->move_count += starts[least - 1];
		starts[least - 1] = o->move_count - starts[least - 1];
	}
	o->move_count = MIN(o->move_count, room);
	for (uint32_t i = 0; i < nodes; i++) {
		unsigned int rank = rank_of(o, i);

		for (int k = 0; k < 2 && rank >= least && starts[rank] < room; k++)
			o->moves[starts[rank]++].from = o->tree->nodes[i].children[k];
	}
}

static int run_round(struct optimizer *o)
{
	struct rta_job *job = o->tree->job;
	int ret = rta_job_for_chunks(job, o->move_count, GRAIN, find_places, o);

	for (uint32_t i = 0; !ret && i < o->move_count; i++) {
		try_move(o, o->moves[i]);
		if (rta_job_cancelled(job))
			ret = rta_job_poll(job);
	}
	return ret;
}

static int optimize(struct optimizer *o, unsigned int rounds, uint32_t moves)
{
	struct rta_bvh2 *tree = o->tree;
	int ret;

	o->leaf_parents = o->parents + tree->count;
	o->parents[tree->root] = NONE;
	rta_bvh2_frontier(tree, &o->frontier);
	ret = rta_job_for_chunks(tree->job, o->frontier.count, 1, prepare_subtree, o);
	if (ret)
		return ret;
	link_and_refit(o, tree->root, &o->frontier);
	choose_moves(o, moves);
	for (; !ret && rounds; rounds--, o->move_count -= o->move_count / 3)
		ret = run_round(o);
	return ret;
}

int rta_bvh2_reinsert(struct rta_bvh2 *tree, unsigned int rounds, uint32_t moves)
{
	struct optimizer o = {
		.tree = tree,
		.boxes = rta_work_array(tree->count, sizeof(*o.boxes)),
		.parents = rta_work_array(tree->count, 2 * sizeof(*o.parents)),
		.heights = rta_work_array(tree->count, sizeof(*o.heights)),
		.moves = rta_work_array(moves, sizeof(*o.moves)),
	};
	int ret = o.boxes && o.parents && o.heights && o.moves ? optimize(&o, rounds, moves) :
								 rta_fail_memory(tree->job->error);

	free(o.moves);
	free(o.heights);
	free(o.parents);
	free(o.boxes);
	return ret;
}
