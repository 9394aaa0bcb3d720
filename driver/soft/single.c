// SPDX-License-Identifier: MIT
/*
 * One ray at a time through both levels of a tree, with a node's children side
 * by side in a vector. This takes any ray and any format, and reports faults.
 */
#include "soft/search.h"
#include "soft/vector/vector.h"

#define STEPS_BETWEEN_POLLS 65536

struct walk {
	struct search search;
	struct rta_soft_report *report;
	uint64_t steps, next_check;
};

/*
 * A child that the ray meets, as one number that orders children by where they
 * are entered. Its high half is that depth, with the lowest bits giving way to
 * the most nodes that may lie between the child and a leaf.
 */
typedef int64_t stop;

#define STOP_LEVELS 0x1f
#define STOP_LEAF 0x80000000u /* below this is the child's block */

/* The children of a node, as far as they are needed for their stops. */
struct children {
	int32_t keys[RTA_NODE_WIDTH];
	uint32_t first, inner;
};

/* A ray as the node test wants it. Depths are t * |d[kz]|. */
struct probe {
	vfloat origin[3], scale[3], near_pad[3];
	size_t descends[3];
	vfloat near, far;
	int32_t far_key;
};

static noinline void fail(struct walk *walk, uint32_t fault, uint64_t block)
{
	walk->report->fault = fault;
	walk->report->fault_address = block * RTA_BLOCK_SIZE;
	walk->search.over = true;
}

static noinline bool check_step(struct walk *walk, uint64_t block, unsigned int blocks)
{
	const struct rta_soft_job *job = walk->search.job;

	if (block + blocks > job->block_count)
		fail(walk, RTA_FAULT_TREE, block);
	else if (walk->steps > job->step_limit)
		fail(walk, RTA_FAULT_STEPS, block);
	else if (atomic_load(job->cancelled))
		fail(walk, RTA_SOFT_CANCELLED, 0);
	walk->next_check = MIN(walk->steps + STEPS_BETWEEN_POLLS, job->step_limit);
	return !walk->search.over;
}

/* Counts a step to @blocks blocks from @block on. False if the walk must end instead. */
static always_inline bool take_step(struct walk *walk, uint64_t block, unsigned int blocks)
{
	if (likely(++walk->steps <= walk->next_check &&
		   block + blocks <= walk->search.job->block_count))
		return true;
	return check_step(walk, block, blocks);
}

/* These two undo world_t(), allowing for its rounding and for a t that was flushed. */
#define T_ROUNDING 0x1p-21f
#define T_FLUSHED 0x1p-123f

static always_inline float near_depth(const struct local_ray *ray, float near)
{
	float t = lesser(near, FLT_MAX) * (1 - T_ROUNDING) - ray->start - T_FLUSHED;

	if (near <= ray->gate.in)
		return -INFINITY;
	return lesser(t * ray->line.pace, FLT_MAX);
}

static always_inline float far_depth(const struct local_ray *ray, float far)
{
	float t = far * (1 + T_ROUNDING) - ray->start + T_FLUSHED;

	return far >= ray->gate.out ? INFINITY : t * ray->line.pace;
}

static always_inline void set_far(struct probe *probe, float depth)
{
	probe->far = v_all(depth);
	probe->far_key = MAX(((vint)probe->far)[0], 0) | STOP_LEVELS;
}

static always_inline struct probe make_probe(const struct search *search,
					     const struct local_ray *ray)
{
	struct probe probe;

	for_each_axis(a) {
		float scale = ray->line.scale[a];

		probe.origin[a] = v_all(ray->line.origin[a]);
		probe.scale[a] = v_all(scale);
		probe.near_pad[a] = v_all(copysignf(NODE_PAD, -scale));
		probe.descends[a] = ray->line.direction[a] < 0;
	}
	probe.near = v_all(near_depth(ray, search->near));
	set_far(&probe, far_depth(ray, search->far));
	return probe;
}

/*
 * Gives the high half of each child's stop, and returns the set that it
 * meets. R is the last factor, so that an overflow makes no NaN.
 */
static always_inline unsigned int test_node(const struct rta_node *node, const struct probe *probe,
					    int32_t levels_left, int32_t keys[RTA_NODE_WIDTH])
{
	vfloat base[3], step[3], extent[3], reach;
	unsigned int met = 0;

	for_each_axis(a) {
		base[a] = v_all(node->origin[a]) - probe->origin[a];
		step[a] = node_steps(v_all(node->origin[a]));
		extent[a] = v_multiply_add(step[a], v_all(UINT8_MAX), v_abs(base[a]));
	}
	reach = v_max(v_max(extent[0], extent[1]), v_max(extent[2], v_all(MIN_NODE_REACH)));
	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vfloat near[3], far[3], in, out;

		for_each_axis(a) {
			vfloat near_planes = v_load_bytes(&node->planes[a][probe->descends[a]][i]);
			vfloat far_planes =
				v_load_bytes(&node->planes[a][probe->descends[a] ^ 1][i]);

			near[a] = v_multiply_add(near_planes, step[a], base[a]);
			far[a] = v_multiply_add(far_planes, step[a], base[a]);
			near[a] = v_multiply_add(reach, probe->near_pad[a], near[a]) *
				  probe->scale[a];
			far[a] = v_multiply_add(-reach, probe->near_pad[a], far[a]) *
				 probe->scale[a];
		}
		in = v_max(v_max(near[0], near[1]), v_max(near[2], probe->near));
		out = v_min(v_min(far[0], far[1]), v_min(far[2], probe->far));
		vi_store(&keys[i], ((vint)in & ~STOP_LEVELS) | levels_left);
		met |= mask_bits(v_at_most(in, out)) << i;
	}
	return met & ((1u << rta_node_children(node)) - 1);
}

/* Takes the lowest child out of @met. An instance takes two blocks. */
static always_inline stop next_stop(const struct children *children, unsigned int *met,
				    bool top_level)
{
	uint32_t child = __builtin_ctz(*met), before_leaves = child - children->inner;
	uint32_t block = children->first + child +
			 (top_level && child > children->inner ? before_leaves : 0);

	*met &= *met - 1;
	return (stop)((uint64_t)(uint32_t)children->keys[child] << 32 |
		      (~before_leaves & STOP_LEAF) | block);
}

static always_inline uint32_t stop_block(stop child)
{
	return (uint32_t)child & ~STOP_LEAF;
}

/* Returns the nearest child in @met, and pushes the others with the nearer ones on top. */
static always_inline stop order_children(const struct children *children, unsigned int met,
					 bool top_level, stop **end)
{
	stop nearest = next_stop(children, &met, top_level), *start = *end;

	while (met) {
		stop other = next_stop(children, &met, top_level), farther = MAX(nearest, other);
		stop *place = (*end)++;

		nearest = MIN(nearest, other);
		for (; place > start; place--) {
			stop below = place[-1];

			*place = MIN(below, farther);
			farther = MAX(below, farther);
		}
		*place = farther;
	}
	return nearest;
}

static void visit_instance(struct walk *walk, uint32_t block);

static always_inline void visit_leaf(struct walk *walk, uint32_t block, bool top_level)
{
	struct search *search = &walk->search;

	if (top_level) {
		visit_instance(walk, block);
	} else if (!take_step(walk, block, 1)) {
		return;
	} else if (search->instance->flags & RTA_INSTANCE_LEAF_AABBS) {
		walk->report->aabbs++;
		search_aabb(search, block_at(search->job, block));
	} else {
		walk->report->triangle_leaves++;
		search_triangles(search, block_at(search->job, block));
	}
}

static always_inline void walk_level(struct walk *walk, const struct local_ray *ray, uint32_t root,
				     bool top_level)
{
	stop stack[RTA_MAX_BOTTOM_DEPTH * RTA_NODE_WIDTH], *end = stack;
	stop next = (stop)(top_level ? RTA_MAX_TOP_DEPTH : RTA_MAX_BOTTOM_DEPTH) << 32 | root;
	const struct rta_soft_job *job = walk->search.job;
	struct probe probe = make_probe(&walk->search, ray);

	for (;;) {
		int32_t levels_left = (int32_t)(next >> 32) & STOP_LEVELS;
		uint32_t block = stop_block(next);

		if (next & STOP_LEAF) {
			visit_leaf(walk, block, top_level);
			if (walk->search.over)
				return;
			set_far(&probe, far_depth(ray, walk->search.far));
		} else if (unlikely(!levels_left)) {
			fail(walk, RTA_FAULT_DEPTH, block);
			return;
		} else if (unlikely(!take_step(walk, block, 1))) {
			return;
		} else {
			const struct rta_node *node = block_at(job, block);
			struct children children;
			unsigned int met = test_node(node, &probe, levels_left - 1, children.keys);

			prefetch_children(node);
			walk->report->nodes++;
			children.first = block + node->link;
			children.inner = rta_node_inner(node);
			if (met) {
				next = order_children(&children, met, top_level, &end);
				continue;
			}
		}
		do {
			if (end == stack)
				return;
			next = *--end;
		} while (next >> 32 > probe.far_key);
	}
}

static void visit_instance(struct walk *walk, uint32_t block)
{
	struct search *search = &walk->search;
	const struct rta_instance_leaf *leaf;
	struct local_ray *local = &search->local;
	uint64_t root;

	if (!take_step(walk, block, 2))
		return;
	walk->report->instances++;
	leaf = block_at(search->job, block);
	if (!wants_instance(search, leaf) ||
	    !span_box(&search->world, leaf->low, leaf->high, &local->gate) ||
	    local->gate.in > search->far || local->gate.out < search->near ||
	    !transform_ray(&search->world, leaf, local))
		return;
	search->instance = leaf;
	root = leaf->root / RTA_BLOCK_SIZE;
	if (root < search->job->block_count)
		walk_level(walk, local, root, false);
	else
		fail(walk, RTA_FAULT_TREE, root);
}

static noinline void walk_top_level(struct walk *walk)
{
	const struct local_ray world = { walk->search.world, { -INFINITY, INFINITY }, 0 };

	walk_level(walk, &world, walk->search.job->root, true);
}

void KERNEL(single)(const struct rta_soft_job *job, uint32_t first, uint32_t count,
		    struct rta_soft_report *report)
{
	for (uint32_t index = first; index < first + count && !report->fault; index++) {
		struct walk walk;

		walk.report = report;
		walk.steps = 0;
		walk.next_check = MIN(STEPS_BETWEEN_POLLS, job->step_limit);
		if (!begin_search(&walk.search, job, index))
			walk.search.closest.status = RTA_INVALID_RAY;
		else if (job->root && job->root_is_instance)
			visit_instance(&walk, job->root);
		else if (job->root)
			walk_top_level(&walk);
		end_search(&walk.search, index, walk.steps);
	}
}
