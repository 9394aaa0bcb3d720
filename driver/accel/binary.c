// SPDX-License-Identifier: MIT
/* Growing a binary tree from the top down on all threads. */
#include "accel/binary.h"

#include <pthread.h>

/* The fewest items that are worth another thread. */
#define GRAIN 256

/* Below this depth ranges are halved, which bounds both the height and the time. */
#define MAX_FREE_DEPTH 64

struct range {
	uint32_t begin, end, depth;
	uint32_t *ref; /* receives the subtree */
};

struct growth {
	struct rta_binary *tree;
	const struct rta_splitter *splitter;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct range *waiting; /* NULL if one thread does it all */
	uint32_t waiting_count, unfinished;
};

static void hand_over(struct growth *growth, struct range range)
{
	pthread_mutex_lock(&growth->lock);
	growth->waiting[growth->waiting_count++] = range;
	growth->unfinished++;
	pthread_mutex_unlock(&growth->lock);
	pthread_cond_signal(&growth->changed);
}

/* A branch takes the index of the gap that it splits at, whichever thread makes it. */
static void grow(struct growth *growth, struct range range)
{
	const struct rta_splitter *splitter = growth->splitter;

	while (range.end - range.begin > 1) {
		uint32_t count = range.end - range.begin, middle = range.begin;
		struct rta_branch *branch;
		struct range second;

		if (count > 2 && range.depth < MAX_FREE_DEPTH)
			middle = splitter->split(splitter, range.begin, range.end);
		if (middle == range.begin)
			middle += count / 2;
		*range.ref = middle - 1;
		branch = &growth->tree->branches[middle - 1];
		branch->count = count;
		second = (struct range){ middle, range.end, range.depth + 1, &branch->children[1] };
		range = (struct range){ range.begin, middle, second.depth, &branch->children[0] };
		if (growth->waiting && second.end - second.begin >= GRAIN)
			hand_over(growth, second);
		else
			grow(growth, second);
	}
	*range.ref =
		RTA_ITEM | (splitter->order ? (uint32_t)splitter->order[range.begin] : range.begin);
}

static void serve(void *context, unsigned int thread)
{
	struct growth *growth = context;

	(void)thread;
	pthread_mutex_lock(&growth->lock);
	while (growth->unfinished) {
		struct range range;

		if (!growth->waiting_count) {
			pthread_cond_wait(&growth->changed, &growth->lock);
			continue;
		}
		range = growth->waiting[--growth->waiting_count];
		pthread_mutex_unlock(&growth->lock);
		grow(growth, range);
		pthread_mutex_lock(&growth->lock);
		growth->unfinished--;
	}
	pthread_mutex_unlock(&growth->lock);
	pthread_cond_broadcast(&growth->changed);
}

int rta_binary_grow(struct rta_binary *tree, const struct rta_splitter *splitter)
{
	struct range all = { .end = tree->count, .ref = &tree->root };
	struct growth growth = {
		.tree = tree,
		.splitter = splitter,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};

	if (rta_chunk_threads(tree->pool, tree->count, 2 * GRAIN) < 2) {
		grow(&growth, all);
		return 0;
	}
	growth.waiting = rta_work_array(tree->count / GRAIN, sizeof(struct range));
	if (!growth.waiting)
		return -ENOMEM;
	hand_over(&growth, all);
	rta_pool_run(tree->pool, serve, &growth);
	pthread_cond_destroy(&growth.changed);
	pthread_mutex_destroy(&growth.lock);
	free(growth.waiting);
	return 0;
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
	extend_frontier(tree, frontier, tree->root, MAX(tree->count / 64, 4 * GRAIN));
}
