// SPDX-License-Identifier: MIT
/*
 * Refitting a BVH from the bottom up. Every build, update and deserialization ends here.
 * Threads refit subtrees side by side, and the caller then refits the nodes above those.
 */
#include "accel/refit.h"

#include "base/formats.h"

#define MAX_SUBTREES 256
#define LEAST_GRAIN 128

#define FRACTION_BITS 23
#define LAST_PLANE 255

/*
 * A margin around each box, in grid steps. It is far more than the rounding error of a
 * position on the grid.
 */
#define SLACK 0x1p-10f

struct grid {
	vfloat origin, per_step;
};

struct subtree {
	struct rta_box box;
	struct rta_node *root;
};

struct refit {
	struct rta_leaf_writer writer;
	size_t grain; /* in blocks */
	unsigned int subtree_count, subtrees_used;
	struct subtree subtrees[MAX_SUBTREES];
};

static vint exponent_of(vfloat v)
{
	return (vint)vabs(v) >> FRACTION_BITS;
}

static vfloat power_of_two(vfloat v)
{
	return (vfloat)(exponent_of(v) << FRACTION_BITS);
}

/* A grid origin just below @low, whose lowest bits encode @step as struct rta_node says. */
static vfloat place_origin(vfloat low, vfloat step)
{
	const int32_t spare = RTA_NODE_SHIFT_MASK + 1;
	vfloat least = step * 0x1p-8f; /* in magnitude, for the shift to fit */
	vint bits;

	low = vmin(low, 0x1p126f - step * LAST_PLANE);
	low = vselect(vabs(low) < least * 2, least * -2, low);
	bits = (vint)low + (((low < 0) & 2 * spare) - spare);
	return (vfloat)((bits & -spare) |
			(exponent_of(step) + FRACTION_BITS - exponent_of((vfloat)bits)));
}

/* The finest grid that covers @box. */
static struct grid choose_grid(struct rta_box box)
{
	vfloat low = vxyz(box.low), high = vxyz(box.high), step = (high - low) * 0x1p-7f;
	float finest = vlargest3(step) * 0x1p-14f; /* a ray's padding would hide any finer */

	/* No step is below the origin's last place, even if that moves to the next binade. */
	step = vmax(step, vabs(low) * 0x1.001p-23f);
	step = power_of_two(vmax(step, vsplat(MAX(finest, 0x1p-110f))));
	for (;;) {
		struct grid grid = { place_origin(low, step), 1 / step };
		vint too_fine = (high - grid.origin) * grid.per_step + SLACK >= LAST_PLANE;

		if (!vany3(too_fine))
			return grid;
		step = vselect(too_fine, step * 2, step);
	}
}

/*
 * Writes the node's grid and planes, and returns the union of @boxes. An empty box becomes a
 * point.
 */
static struct rta_box quantise(struct rta_node *node, const struct rta_box *boxes,
			       unsigned int count)
{
	vuint lows[2] = { 0 }, highs[2] = { 0 }; /* by axis, a byte for each of four children */
	struct rta_box all = box_empty();
	struct grid grid;

	for (unsigned int i = 0; i < count; i++)
		all = box_union(all, boxes[i]);
	grid = choose_grid(box_is_empty(all) ? (struct rta_box){ 0 } : all);
	for (unsigned int i = 0; i < count; i++) {
		vfloat low, high;

		if (box_is_empty(boxes[i]))
			continue;
		low = vxyz((boxes[i].low - grid.origin) * grid.per_step - SLACK);
		high = vxyz((boxes[i].high - grid.origin) * grid.per_step + SLACK);
		lows[i / 4] |= (vuint) __builtin_convertvector(low, vint) << i % 4 * 8;
		highs[i / 4] |= (vuint)(__builtin_convertvector(high, vint) + 1) << i % 4 * 8;
	}
	for (int axis = 0; axis < 3; axis++) {
		vuint planes = { lows[0][axis], lows[1][axis], highs[0][axis], highs[1][axis] };

		memcpy(node->planes[axis], &planes, sizeof(planes));
	}
	vstore3(node->origin, grid.origin);
	return all;
}

static void prefetch(const struct rta_leaf_writer *writer, const struct rta_node *node)
{
	unsigned int inner = rta_node_inner(node);

	writer->prefetch(writer->context, node + node->link + inner,
			 rta_node_children(node) - inner);
}

/* @top is set in the pass above the subtrees, which meets them in order and takes their boxes. */
static struct rta_box refit_node(struct refit *refit, struct rta_node *node, bool top)
{
	unsigned int inner = rta_node_inner(node), count = rta_node_children(node);
	struct rta_node *children = node + node->link;
	struct rta_box boxes[RTA_NODE_WIDTH];

	if (top && refit->subtrees_used < refit->subtree_count &&
	    refit->subtrees[refit->subtrees_used].root == node)
		return refit->subtrees[refit->subtrees_used++].box;
	if (count > inner)
		refit->writer.write(refit->writer.context, children + inner, count - inner,
				    boxes + inner);
	for (unsigned int i = 0; i < inner; i++) {
		if (i + 1 < inner && refit->writer.prefetch)
			prefetch(&refit->writer, &children[i + 1]);
		boxes[i] = refit_node(refit, &children[i], top);
	}
	return quantise(node, boxes, count);
}

/* The descendants of @node lie before @end. */
static void find_subtrees(struct refit *refit, struct rta_node *node, const struct rta_node *end)
{
	struct rta_node *children = node + node->link;
	unsigned int inner = rta_node_inner(node);

	if (refit->subtree_count == MAX_SUBTREES)
		return;
	if ((size_t)(end - children) <= refit->grain) {
		if ((size_t)(end - children) > refit->grain / 64)
			refit->subtrees[refit->subtree_count++].root = node;
		return;
	}
	for (struct rta_node *child = children; child < children + inner; child++)
		find_subtrees(refit, child,
			      child + 1 < children + inner ? child + 1 + child[1].link : end);
}

static int refit_subtree(void *context, const struct rta_chunk *chunk)
{
	struct refit *refit = context;
	struct subtree *subtree = &refit->subtrees[chunk->index];

	subtree->box = refit_node(refit, subtree->root, false);
	return 0;
}

int rta_refit(struct rta_job *job, struct rta_leaf_writer writer)
{
	struct rta_image *image = job->output;
	size_t blocks = image->node_count + (size_t)image->leaf_count * rta_leaf_blocks(image);
	struct rta_node *root = rta_image_root(image);
	struct rta_box bounds = box_empty();
	struct refit refit;
	int ret;

	if (image->node_count) {
		refit.writer = writer;
		refit.grain = MAX(blocks / (MAX_SUBTREES / 8), LEAST_GRAIN);
		refit.subtree_count = 0;
		refit.subtrees_used = 0;
		find_subtrees(&refit, root, root + blocks);
		ret = rta_job_for_chunks(job, refit.subtree_count, 1, refit_subtree, &refit);
		if (ret)
			return ret;
		bounds = refit_node(&refit, root, true);
	} else if (image->leaf_count) {
		writer.write(writer.context, root, 1, &bounds);
	} else if (image->type == RTA_BOTTOM_LEVEL) {
		quantise(root, &bounds, 1);
	}
	rta_image_set_bounds(image, bounds);
	return 0;
}
