// SPDX-License-Identifier: MIT
/* Building a binary BVH from the top down, on all threads. */
#include "accel/bvh2.h"

#include "base/eventcount.h"

/* The fewest primrefs that are worth another thread. */
#define LEAST_GRAIN 32

/* The most of the destination that is mapped ahead, since that adds to the peak of memory. */
#define MAX_PREFAULT (4 << 20)

/* Below this depth ranges are halved, which bounds both the height and the time. */
#define MAX_FREE_DEPTH 64

_Static_assert(RTA_MAX_PRIMITIVES <= 1ULL << (RTA_MAX_HEIGHT - MAX_FREE_DEPTH),
	       "halving must end in time");

struct range {
	uint32_t begin, end, depth;
	uint32_t *ref; /* receives the subtree */
};

/* A range for whichever thread claims it first. */
struct task {
	struct range range;
	atomic_bool posted, claimed;
};

/*
 * Idle threads take the oldest tasks, which are the largest. A task that nobody has taken is
 * done by the thread that posted it, so any one thread can finish the build.
 */
struct builder {
	struct rta_bvh2 *tree;
	const struct rta_splitter *splitter;
	uint32_t grain; /* a split with this many on each side posts its second part */
	struct task tasks[RTA_MAX_SUBTREES];
	atomic_uint task_count, oldest, unfinished;
	struct rta_eventcount progress; /* changes when a task is posted, or the last one ends */
};

static void notify(struct builder *builder)
{
	rta_eventcount_advance(&builder->progress);
}

static struct task *post_task(struct builder *builder, struct range range)
{
	struct task *task = &builder->tasks[builder->task_count++];

	builder->unfinished++;
	task->range = range;
	task->posted = true;
	notify(builder);
	return task;
}

static void build_range(struct builder *builder, uint32_t begin, uint32_t end, uint32_t depth,
			uint32_t *ref);

static void claim(struct builder *builder, struct task *task)
{
	if (atomic_exchange(&task->claimed, true))
		return;
	build_range(builder, task->range.begin, task->range.end, task->range.depth,
		    task->range.ref);
	if (!--builder->unfinished)
		notify(builder);
}

/*
 * A node's index is that of the gap between primrefs where it splits, so the tree is the same
 * whichever thread makes it.
 */
static void build_range(struct builder *builder, uint32_t begin, uint32_t end, uint32_t depth,
			uint32_t *ref)
{
	const struct rta_splitter *splitter = builder->splitter;

	while (end - begin > 1) {
		uint32_t count = end - begin, middle = begin;
		struct rta_bvh2_node *node;
		struct task *task = NULL;

		if (count >= LEAST_GRAIN && rta_job_cancelled(builder->tree->job))
			return;
		if (count > 2 && depth < MAX_FREE_DEPTH)
			middle = splitter->split(splitter, begin, end);
		if (middle == begin)
			middle += count / 2;
		*ref = middle - 1;
		node = &builder->tree->nodes[middle - 1];
		node->count = count;
		ref = &node->children[1];
		depth++;
		if (MIN(middle - begin, end - middle) >= builder->grain)
			task = post_task(builder, (struct range){ middle, end, depth, ref });
		build_range(builder, begin, middle, depth, &node->children[0]);
		if (task) {
			claim(builder, task);
			return;
		}
		begin = middle;
	}
	*ref = RTA_BVH2_LEAF | (splitter->order ? (uint32_t)splitter->order[begin] : begin);
}

static void work(void *context, unsigned int thread)
{
	struct builder *builder = context;

	/* While the root is being split, the other threads have nothing better to do. */
	if (thread == 1)
		rta_prefault(builder->tree->job->dest,
			     MIN((size_t)builder->tree->count * RTA_BLOCK_SIZE, MAX_PREFAULT));
	for (unsigned int i; (i = builder->oldest++) < RTA_MAX_SUBTREES;) {
		for (unsigned int seen = builder->progress.value; !builder->tasks[i].posted;) {
			if (!builder->unfinished)
				return;
			seen = rta_eventcount_wait(&builder->progress, seen);
		}
		claim(builder, &builder->tasks[i]);
	}
}

int rta_bvh2_build(struct rta_bvh2 *tree, const struct rta_splitter *splitter)
{
	struct range all = { .end = tree->count, .ref = &tree->root };
	struct builder builder = { .tree = tree, .splitter = splitter, .grain = tree->count };
	struct rta_pool *pool = tree->job->env->pool;

	if (rta_chunk_threads(pool, tree->count, 2 * LEAST_GRAIN) < 2) {
		build_range(&builder, 0, tree->count, 0, &tree->root);
		return rta_job_poll(tree->job);
	}
	builder.grain = MAX(DIV_ROUND_UP(tree->count, RTA_MAX_SUBTREES), LEAST_GRAIN);
	rta_eventcount_init(&builder.progress);
	post_task(&builder, all);
	rta_pool_offer(pool, work, &builder);
	rta_eventcount_release(&builder.progress);
	return rta_job_poll(tree->job);
}

static void extend_frontier(const struct rta_bvh2 *tree, struct rta_frontier *frontier,
			    uint32_t ref, uint32_t grain)
{
	if (ref & RTA_BVH2_LEAF || frontier->count == RTA_MAX_SUBTREES)
		return;
	if (tree->nodes[ref].count > grain) {
		extend_frontier(tree, frontier, tree->nodes[ref].children[0], grain);
		extend_frontier(tree, frontier, tree->nodes[ref].children[1], grain);
	} else if (tree->nodes[ref].count > grain / 16) {
		frontier->roots[frontier->count++] = ref;
	}
}

void rta_bvh2_frontier(const struct rta_bvh2 *tree, struct rta_frontier *frontier)
{
	frontier->count = 0;
	frontier->passed = 0;
	extend_frontier(tree, frontier, tree->root, MAX(tree->count / 64, 4 * LEAST_GRAIN));
}
