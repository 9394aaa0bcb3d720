// SPDX-License-Identifier: MIT
/*
 * Single-ray traversal of the TLAS and its BLASes, with a node's children side by
 * side in a vector. This takes any ray and any format, and reports faults.
 */
#include "soft/search.h"
#include "soft/vector/vector.h"

#define STEPS_BETWEEN_POLLS 65536

struct traversal {
	struct search search;
	struct rta_soft_report *report;
	uint64_t steps, next_check;
};

/*
 * A child that the ray hits, as one number that sorts children by the depth at which
 * the ray enters them. The high half is that depth, as the bits of a float. Its lowest
 * bits are replaced by how many more nodes the path may have before a leaf.
 */
typedef int64_t stack_entry;

#define ENTRY_LEVELS 0x1f
#define ENTRY_LEAF 0x80000000u /* below this is the child's block */

/* The children of a node, as far as their stack entries need them. */
struct children {
	int32_t keys[RTA_NODE_WIDTH];
	uint32_t first, inner;
};

/* A ray as the slab test needs it. Depths are t * |d[kz]|. */
struct slab_ray {
	vfloat origin[3], scale[3], near_pad[3];
	size_t descends[3];
	vfloat near, far;
	int32_t far_key;
};

static noinline void fail(struct traversal *traversal, uint32_t fault, uint64_t block)
{
	traversal->report->fault = fault;
	traversal->report->fault_address = block * RTA_BLOCK_SIZE;
	traversal->search.over = true;
}

static noinline bool check_step(struct traversal *traversal, uint64_t block, unsigned int blocks)
{
	const struct rta_soft_job *job = traversal->search.job;

	if (block + blocks > job->block_count)
		fail(traversal, RTA_FAULT_TREE, block);
	else if (traversal->steps > job->step_limit)
		fail(traversal, RTA_FAULT_STEPS, block);
	else if (atomic_load(job->cancelled))
		fail(traversal, RTA_SOFT_CANCELLED, 0);
	traversal->next_check = MIN(traversal->steps + STEPS_BETWEEN_POLLS, job->step_limit);
	return !traversal->search.over;
}

/* Counts a step to @blocks blocks from @block on. False if the traversal must end instead. */
static always_inline bool take_step(struct traversal *traversal, uint64_t block,
				    unsigned int blocks)
{
	if (likely(++traversal->steps <= traversal->next_check &&
		   block + blocks <= traversal->search.job->block_count))
		return true;
	return check_step(traversal, block, blocks);
}

/* These two undo world_t(), allowing for its rounding and for a t that was flushed. */
#define T_ROUNDING 0x1p-21f
#define T_FLUSHED 0x1p-123f

static always_inline float near_depth(const struct local_ray *ray, float near)
{
	float t = lesser(near, FLT_MAX) * (1 - T_ROUNDING) - ray->start - T_FLUSHED;

	if (near <= ray->box_span.in)
		return -INFINITY;
	return lesser(t * ray->line.abs_dz, FLT_MAX);
}

static always_inline float far_depth(const struct local_ray *ray, float far)
{
	float t = far * (1 + T_ROUNDING) - ray->start + T_FLUSHED;

	return far >= ray->box_span.out ? INFINITY : t * ray->line.abs_dz;
}

static always_inline void set_far(struct slab_ray *slab_ray, float depth)
{
	slab_ray->far = v_all(depth);
	slab_ray->far_key = MAX(((vint)slab_ray->far)[0], 0) | ENTRY_LEVELS;
}

static always_inline struct slab_ray make_slab_ray(const struct search *search,
						   const struct local_ray *ray)
{
	struct slab_ray slab_ray;

	for_each_axis(a) {
		float scale = ray->line.scale[a];

		slab_ray.origin[a] = v_all(ray->line.origin[a]);
		slab_ray.scale[a] = v_all(scale);
		slab_ray.near_pad[a] = v_all(copysignf(NODE_PAD, -scale));
		slab_ray.descends[a] = ray->line.direction[a] < 0;
	}
	slab_ray.near = v_all(near_depth(ray, search->near));
	set_far(&slab_ray, far_depth(ray, search->far));
	return slab_ray;
}

/*
 * Gives the high half of each child's stack entry, and returns the set that the
 * ray hits. R is the last factor, so that an overflow makes no NaN.
 */
static always_inline unsigned int test_node(const struct rta_node *node,
					    const struct slab_ray *slab_ray, int32_t levels_left,
					    int32_t keys[RTA_NODE_WIDTH])
{
	vfloat base[3], step[3], extent[3], reach;
	unsigned int met = 0;

	for_each_axis(a) {
		base[a] = v_all(node->origin[a]) - slab_ray->origin[a];
		step[a] = node_steps(v_all(node->origin[a]));
		extent[a] = v_multiply_add(step[a], v_all(UINT8_MAX), v_abs(base[a]));
	}
	reach = v_max(v_max(extent[0], extent[1]), v_max(extent[2], v_all(MIN_NODE_REACH)));
	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vfloat near[3], far[3], in, out;

		for_each_axis(a) {
			vfloat near_planes =
				v_load_bytes(&node->planes[a][slab_ray->descends[a]][i]);
			vfloat far_planes =
				v_load_bytes(&node->planes[a][slab_ray->descends[a] ^ 1][i]);

			near[a] = v_multiply_add(near_planes, step[a], base[a]);
			far[a] = v_multiply_add(far_planes, step[a], base[a]);
			near[a] = v_multiply_add(reach, slab_ray->near_pad[a], near[a]) *
				  slab_ray->scale[a];
			far[a] = v_multiply_add(-reach, slab_ray->near_pad[a], far[a]) *
				 slab_ray->scale[a];
		}
		in = v_max(v_max(near[0], near[1]), v_max(near[2], slab_ray->near));
		out = v_min(v_min(far[0], far[1]), v_min(far[2], slab_ray->far));
		vi_store(&keys[i], ((vint)in & ~ENTRY_LEVELS) | levels_left);
		met |= mask_bits(v_at_most(in, out)) << i;
	}
	return met & ((1u << rta_node_children(node)) - 1);
}

/* Takes the lowest child out of @met. An instance takes two blocks. */
static always_inline stack_entry next_entry(const struct children *children, unsigned int *met,
					    bool in_tlas)
{
	uint32_t child = __builtin_ctz(*met), before_leaves = child - children->inner;
	uint32_t block =
		children->first + child + (in_tlas && child > children->inner ? before_leaves : 0);

	*met &= *met - 1;
	return (stack_entry)((uint64_t)(uint32_t)children->keys[child] << 32 |
			     (~before_leaves & ENTRY_LEAF) | block);
}

static always_inline uint32_t entry_block(stack_entry child)
{
	return (uint32_t)child & ~ENTRY_LEAF;
}

/* Returns the nearest child in @met, and pushes the others with the nearer ones on top. */
static always_inline stack_entry order_children(const struct children *children, unsigned int met,
						bool in_tlas, stack_entry **end)
{
	stack_entry nearest = next_entry(children, &met, in_tlas), *start = *end;

	while (met) {
		stack_entry other = next_entry(children, &met, in_tlas),
			    farther = MAX(nearest, other);
		stack_entry *place = (*end)++;

		nearest = MIN(nearest, other);
		for (; place > start; place--) {
			stack_entry below = place[-1];

			*place = MIN(below, farther);
			farther = MAX(below, farther);
		}
		*place = farther;
	}
	return nearest;
}

static void visit_instance(struct traversal *traversal, uint32_t block);

static always_inline void visit_leaf(struct traversal *traversal, uint32_t block, bool in_tlas)
{
	struct search *search = &traversal->search;

	if (in_tlas) {
		visit_instance(traversal, block);
	} else if (!take_step(traversal, block, 1)) {
		return;
	} else if (search->instance->flags & RTA_INSTANCE_LEAF_AABBS) {
		traversal->report->aabbs++;
		search_aabb(search, block_at(search->job, block));
	} else {
		traversal->report->triangle_leaves++;
		search_triangles(search, block_at(search->job, block));
	}
}

static always_inline void traverse_bvh(struct traversal *traversal, const struct local_ray *ray,
				       uint32_t root, bool in_tlas)
{
	stack_entry stack[RTA_MAX_BOTTOM_DEPTH * RTA_NODE_WIDTH], *end = stack;
	stack_entry next =
		(stack_entry)(in_tlas ? RTA_MAX_TOP_DEPTH : RTA_MAX_BOTTOM_DEPTH) << 32 | root;
	const struct rta_soft_job *job = traversal->search.job;
	struct slab_ray slab_ray = make_slab_ray(&traversal->search, ray);

	for (;;) {
		int32_t levels_left = (int32_t)(next >> 32) & ENTRY_LEVELS;
		uint32_t block = entry_block(next);

		if (next & ENTRY_LEAF) {
			visit_leaf(traversal, block, in_tlas);
			if (traversal->search.over)
				return;
			set_far(&slab_ray, far_depth(ray, traversal->search.far));
		} else if (unlikely(!levels_left)) {
			fail(traversal, RTA_FAULT_DEPTH, block);
			return;
		} else if (unlikely(!take_step(traversal, block, 1))) {
			return;
		} else {
			const struct rta_node *node = block_at(job, block);
			struct children children;
			unsigned int met =
				test_node(node, &slab_ray, levels_left - 1, children.keys);

			prefetch_children(node);
			traversal->report->nodes++;
			children.first = block + node->link;
			children.inner = rta_node_inner(node);
			if (met) {
				next = order_children(&children, met, in_tlas, &end);
				continue;
			}
		}
		do {
			if (end == stack)
				return;
			next = *--end;
		} while (next >> 32 > slab_ray.far_key);
	}
}

static void visit_instance(struct traversal *traversal, uint32_t block)
{
	struct search *search = &traversal->search;
	const struct rta_instance_leaf *leaf;
	struct local_ray *local = &search->local;
	uint64_t root;

	if (!take_step(traversal, block, 2))
		return;
	traversal->report->instances++;
	leaf = block_at(search->job, block);
	if (!wants_instance(search, leaf) ||
	    !span_box(&search->world, leaf->low, leaf->high, &local->box_span) ||
	    local->box_span.in > search->far || local->box_span.out < search->near ||
	    !transform_ray(&search->world, leaf, local))
		return;
	search->instance = leaf;
	root = leaf->root / RTA_BLOCK_SIZE;
	if (root < search->job->block_count)
		traverse_bvh(traversal, local, root, false);
	else
		fail(traversal, RTA_FAULT_TREE, root);
}

static noinline void traverse_tlas(struct traversal *traversal)
{
	const struct local_ray world = { traversal->search.world, { -INFINITY, INFINITY }, 0 };

	traverse_bvh(traversal, &world, traversal->search.job->root, true);
}

void KERNEL(single)(const struct rta_soft_job *job, uint32_t first, uint32_t count,
		    struct rta_soft_report *report)
{
	for (uint32_t index = first; index < first + count && !report->fault; index++) {
		struct traversal traversal;
		bool valid = begin_search(&traversal.search, job, index);

		traversal.report = report;
		do {
			traversal.steps = 0;
			traversal.next_check = MIN(STEPS_BETWEEN_POLLS, job->step_limit);
			if (!valid)
				traversal.search.closest.status = RTA_INVALID_RAY;
			else if (job->root && job->root_is_instance)
				visit_instance(&traversal, job->root);
			else if (job->root)
				traverse_tlas(&traversal);
		} while (!end_search(&traversal.search, index, traversal.steps) && !report->fault);
	}
}
