// SPDX-License-Identifier: MIT
/* Growing a binary tree from the top down on all threads. */
#include "accel/binary.h"

/* The fewest items that are worth another thread. */
#define LEAST_GRAIN 32

/* Memory that is taken early adds to the peak. */
#define MAX_PREFAULT (4 << 20)

/* Below this depth ranges are halved, which bounds both the height and the time. */
#define MAX_FREE_DEPTH 64

struct range {
	uint32_t begin, end, depth;
	uint32_t *ref; /* receives the subtree */
};

/* A range for whichever thread claims it first. */
struct offer {
	struct range range;
	atomic_bool made, claimed;
};

/* Idle threads take the oldest offers, which are the largest. The rest stay with their makers. */
struct growth {
	struct rta_binary *tree;
	const struct rta_splitter *splitter;
	uint32_t grain; /* a split with this many on each side offers its second part */
	struct offer offers[RTA_MAX_SUBTREES];
	atomic_uint offer_count, oldest, unfinished;
	struct rta_watch news;
};

static void announce(struct growth *growth)
{
	growth->news.value++;
	rta_watch_wake(&growth->news);
}

static struct offer *make_offer(struct growth *growth, struct range range)
{
	struct offer *offer = &growth->offers[growth->offer_count++];

	growth->unfinished++;
	offer->range = range;
	offer->made = true;
	announce(growth);
	return offer;
}

static void grow(struct growth *growth, struct range range);

static void claim(struct growth *growth, struct offer *offer)
{
	if (atomic_exchange(&offer->claimed, true))
		return;
	grow(growth, offer->range);
	if (!--growth->unfinished)
		announce(growth);
}

/* A branch takes the index of the gap that it splits at, whichever thread makes it. */
static void grow(struct growth *growth, struct range range)
{
	const struct rta_splitter *splitter = growth->splitter;

	while (range.end - range.begin > 1) {
		uint32_t count = range.end - range.begin, middle = range.begin;
		struct rta_branch *branch;
		struct range first;

		if (count > 2 && range.depth < MAX_FREE_DEPTH)
			middle = splitter->split(splitter, range.begin, range.end);
		if (middle == range.begin)
			middle += count / 2;
		*range.ref = middle - 1;
		branch = &growth->tree->branches[middle - 1];
		branch->count = count;
		first = (struct range){ range.begin, middle, range.depth + 1,
					&branch->children[0] };
		range = (struct range){ middle, range.end, first.depth, &branch->children[1] };
		if (MIN(middle - first.begin, range.end - middle) >= growth->grain) {
			struct offer *offer = make_offer(growth, range);

			grow(growth, first);
			claim(growth, offer);
			return;
		}
		grow(growth, first);
	}
	*range.ref =
		RTA_ITEM | (splitter->order ? (uint32_t)splitter->order[range.begin] : range.begin);
}

static void serve(void *context, unsigned int thread)
{
	struct growth *growth = context;

	/* While the root is split, the other threads have nothing better to do. */
	if (thread == 1)
		rta_prefault(growth->tree->dest,
			     MIN((size_t)growth->tree->count * RTA_BLOCK_SIZE, MAX_PREFAULT));
	for (unsigned int i; (i = growth->oldest++) < RTA_MAX_SUBTREES;) {
		for (unsigned int news = growth->news.value; !growth->offers[i].made;) {
			if (!growth->unfinished)
				return;
			news = rta_watch_wait(&growth->news, news);
		}
		claim(growth, &growth->offers[i]);
	}
}

void rta_binary_grow(struct rta_binary *tree, const struct rta_splitter *splitter)
{
	struct range all = { .end = tree->count, .ref = &tree->root };
	struct growth growth = { .tree = tree, .splitter = splitter, .grain = tree->count };

	if (rta_chunk_threads(tree->pool, tree->count, 2 * LEAST_GRAIN) < 2) {
		grow(&growth, all);
		return;
	}
	growth.grain = MAX(DIV_ROUND_UP(tree->count, RTA_MAX_SUBTREES), LEAST_GRAIN);
	rta_watch_init(&growth.news);
	make_offer(&growth, all);
	rta_pool_offer(tree->pool, serve, &growth);
	rta_watch_release(&growth.news);
}

static void extend_frontier(const struct rta_binary *tree, struct rta_frontier *frontier,
			    uint32_t ref, uint32_t grain)
{
	if (ref & RTA_ITEM || frontier->count == RTA_MAX_SUBTREES)
		return;
	if (tree->branches[ref].count > grain) {
		extend_frontier(tree, frontier, tree->branches[ref].children[0], grain);
		extend_frontier(tree, frontier, tree->branches[ref].children[1], grain);
	} else if (tree->branches[ref].count > grain / 16) {
		frontier->roots[frontier->count++] = ref;
	}
}

void rta_binary_frontier(const struct rta_binary *tree, struct rta_frontier *frontier)
{
	frontier->count = 0;
	frontier->passed = 0;
	extend_frontier(tree, frontier, tree->root, MAX(tree->count / 64, 4 * LEAST_GRAIN));
}
