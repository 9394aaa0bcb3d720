// SPDX-License-Identifier: MIT
/*
 * Improving a binary tree by moving its largest subtrees to wherever they add the
 * least area (Meister and Bittner, "Parallel Reinsertion for Bounding Volume
 * Hierarchy Optimization", 2018). All threads search a tree that stands still;
 * one then makes the moves that still pay, in a fixed order.
 */
#include "accel/binary.h"

#define NONE UINT32_MAX
#define GRAIN 128
#define RANK_SHIFT 20
#define RANKS (1 << (31 - RANK_SHIFT))

/* Among boxes that all overlap, a search would otherwise visit the whole tree. */
#define MAX_VISITS 256

struct move {
	uint32_t from, to; /* @from becomes the sibling of @to */
};

struct mover {
	struct rta_binary *tree;
	struct rta_box *boxes; /* these three by branch */
	uint32_t *parents;
	uint8_t *heights;
	uint32_t *item_parents;
	struct move *moves;
	uint32_t move_count;
	struct rta_frontier frontier;
};

static const struct rta_box *box_of(const struct mover *m, uint32_t ref)
{
	return (ref & RTA_ITEM ? m->tree->items : m->boxes) + (ref & ~RTA_ITEM);
}

static uint32_t *parent_of(const struct mover *m, uint32_t ref)
{
	return (ref & RTA_ITEM ? m->item_parents : m->parents) + (ref & ~RTA_ITEM);
}

static unsigned int height_of(const struct mover *m, uint32_t ref)
{
	return ref & RTA_ITEM ? 0 : m->heights[ref];
}

static uint32_t other_child(const struct mover *m, uint32_t branch, uint32_t child)
{
	const uint32_t *children = m->tree->branches[branch].children;

	return children[0] ^ children[1] ^ child;
}

static float area(const struct mover *m, struct rta_box box)
{
	return box_area(box, m->tree->scale);
}

static void refit(const struct mover *m, uint32_t ref)
{
	struct rta_branch *branch = &m->tree->branches[ref];
	uint32_t a = branch->children[0], b = branch->children[1];

	m->boxes[ref] = box_union(*box_of(m, a), *box_of(m, b));
	m->heights[ref] = 1 + MAX(height_of(m, a), height_of(m, b));
	branch->count = rta_count_below(m->tree, a) + rta_count_below(m->tree, b);
}

static void survey(const struct mover *m, uint32_t ref, struct rta_frontier *frontier)
{
	if (rta_frontier_reached(frontier, ref))
		return;
	for (int i = 0; i < 2; i++) {
		uint32_t child = m->tree->branches[ref].children[i];

		*parent_of(m, child) = ref;
		if (!(child & RTA_ITEM))
			survey(m, child, frontier);
	}
	refit(m, ref);
}

static int survey_subtree(void *context, const struct rta_chunk *chunk)
{
	const struct mover *m = context;

	survey(m, m->frontier.roots[chunk->index], NULL);
	return 0;
}

struct search {
	struct rta_box box;
	float area, gain;
	uint32_t best;
	unsigned int visits;
};

/* @saved is the area that the move saves above @ref. */
static void search_below(const struct mover *m, struct search *search, uint32_t ref, float saved)
{
	while (search->visits++ < MAX_VISITS) {
		struct rta_box box = *box_of(m, ref);
		float gain = saved - area(m, box_union(box, search->box));

		if (gain > search->gain) {
			search->gain = gain;
			search->best = ref;
		}
		saved = gain + area(m, box);
		if (ref & RTA_ITEM || saved - search->area <= search->gain)
			return;
		search_below(m, search, m->tree->branches[ref].children[0], saved);
		ref = m->tree->branches[ref].children[1];
	}
}

/* Taking @from out frees its parent and shrinks the branches above, up to where it returns. */
static uint32_t find_place(const struct mover *m, uint32_t from)
{
	uint32_t below = *parent_of(m, from), sibling;
	struct search search = { .box = *box_of(m, from), .best = NONE };
	struct rta_box rest;
	float saved;

	if (below == NONE)
		return NONE;
	sibling = other_child(m, below, from);
	rest = *box_of(m, sibling);
	saved = area(m, m->boxes[below]);
	search.area = area(m, search.box);
	search.gain = saved * 0x1p-8f;
	search_below(m, &search, sibling, saved);
	for (uint32_t above; (above = m->parents[below]) != NONE; below = above) {
		float without;

		sibling = other_child(m, above, below);
		search_below(m, &search, sibling, saved);
		rest = box_union(rest, *box_of(m, sibling));
		without = area(m, rest);
		if (saved - without > search.gain) {
			search.gain = saved - without;
			search.best = above;
		}
		saved += area(m, m->boxes[above]) - without;
	}
	return search.best;
}

static int find_places(void *context, const struct rta_chunk *chunk)
{
	const struct mover *m = context;

	for (uint32_t i = chunk->begin; i < chunk->end; i++)
		m->moves[i].to = find_place(m, m->moves[i].from);
	return 0;
}

/* Puts @now where @was hangs, and refits from there up. Returns the area that this adds. */
static float replace(const struct mover *m, uint32_t parent, uint32_t was, uint32_t now)
{
	float added = 0;

	*parent_of(m, now) = parent;
	if (parent == NONE) {
		m->tree->root = now;
	} else {
		uint32_t *children = m->tree->branches[parent].children;

		children[children[1] == was] = now;
	}
	for (; parent != NONE; parent = m->parents[parent]) {
		float before = area(m, m->boxes[parent]);

		refit(m, parent);
		added += area(m, m->boxes[parent]) - before;
	}
	return added;
}

/* The parent of @from goes with it. Returns the area that this adds. */
static float relink(const struct mover *m, uint32_t from, uint32_t to)
{
	uint32_t joint = *parent_of(m, from), above;
	uint32_t *children = m->tree->branches[joint].children;
	float added = replace(m, m->parents[joint], joint, other_child(m, joint, from));

	added -= area(m, m->boxes[joint]);
	above = *parent_of(m, to);
	children[children[0] == from] = to;
	*parent_of(m, to) = joint;
	refit(m, joint);
	return added + area(m, m->boxes[joint]) + replace(m, above, to, joint);
}

/* Earlier moves may have made this one useless or impossible. */
static void try_move(const struct mover *m, struct move move)
{
	uint32_t joint = *parent_of(m, move.from), sibling;

	if (move.to == NONE || joint == NONE || joint == move.to)
		return;
	for (uint32_t ref = move.to; ref != NONE; ref = *parent_of(m, ref))
		if (ref == move.from)
			return;
	sibling = other_child(m, joint, move.from);
	if (relink(m, move.from, move.to) > 0 || m->heights[m->tree->root] > RTA_MAX_HEIGHT)
		relink(m, move.from, sibling);
}

static unsigned int rank_of(const struct mover *m, uint32_t branch)
{
	return ((vuint)vabs(vsplat(area(m, m->boxes[branch]))))[0] >> RANK_SHIFT;
}

/* Lists the children of the largest branches, largest first, by a counting sort. */
static void choose_moves(struct mover *m, uint32_t room)
{
	uint32_t starts[RANKS] = { 0 }, branches = m->tree->count - 1;
	unsigned int least = RANKS;

	for (uint32_t i = 0; i < branches; i++)
		starts[rank_of(m, i)] += 2;
	for (m->move_count = 0; least && m->move_count < room; least--) {
		m->move_count += starts[least - 1];
		starts[least - 1] = m->move_count - starts[least - 1];
	}
	m->move_count = MIN(m->move_count, room);
	for (uint32_t i = 0; i < branches; i++) {
		unsigned int rank = rank_of(m, i);

		for (int k = 0; k < 2 && rank >= least && starts[rank] < room; k++)
			m->moves[starts[rank]++].from = m->tree->branches[i].children[k];
	}
}

int rta_binary_reinsert(struct rta_binary *tree, unsigned int rounds, uint32_t moves)
{
	struct mover m = {
		.tree = tree,
		.boxes = rta_work_array(tree->count, sizeof(*m.boxes)),
		.parents = rta_work_array(tree->count, 2 * sizeof(*m.parents)),
		.heights = rta_work_array(tree->count, sizeof(*m.heights)),
		.moves = rta_work_array(moves, sizeof(*m.moves)),
	};
	int ret = -ENOMEM;

	if (!m.boxes || !m.parents || !m.heights || !m.moves)
		goto out;
	m.item_parents = m.parents + tree->count;
	m.parents[tree->root] = NONE;
	rta_binary_frontier(tree, &m.frontier);
	rta_for_chunks(tree->pool, m.frontier.count, 1, survey_subtree, &m, NULL);
	survey(&m, tree->root, &m.frontier);
	choose_moves(&m, moves);
	for (; rounds; rounds--, m.move_count -= m.move_count / 3) {
		rta_for_chunks(tree->pool, m.move_count, GRAIN, find_places, &m, NULL);
		for (uint32_t i = 0; i < m.move_count; i++)
			try_move(&m, m.moves[i]);
	}
	ret = 0;
out:
	free(m.moves);
	free(m.heights);
	free(m.parents);
	free(m.boxes);
	return ret;
}
