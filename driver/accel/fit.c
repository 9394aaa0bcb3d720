// SPDX-License-Identifier: MIT
/* Fitting quantised boxes around the leaves, from the bottom up. Builds and updates end here. */
#include "accel/shape.h"
#include "accel/work.h"
#include "base/formats.h"

#define MAX_SUBTREES 512
#define LEAST_GRAIN 128

#define FRACTION_BITS 23
#define LAST_PLANE 255

/* In steps. It is far more than the rounding error of a position on a grid. */
#define SLACK 0x1p-10f

struct grid {
	vfloat origin, per_step;
};

struct subtree {
	struct rta_box box;
	struct rta_node *root;
};

struct fit {
	struct rta_filler filler;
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

/* An origin just below @low, whose last bits give @step. */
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

/* Returns the union of @boxes. Empty ones get a point. */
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

static void announce(const struct rta_filler *filler, const struct rta_node *node)
{
	unsigned int inner = rta_node_inner(node);

	filler->announce(filler->context, node + node->link + inner,
			 rta_node_children(node) - inner);
}

/* Above the subtrees, @top is set, and their boxes are taken as they come. */
static struct rta_box fit_node(struct fit *fit, struct rta_node *node, bool top)
{
	unsigned int inner = rta_node_inner(node), count = rta_node_children(node);
	struct rta_node *children = node + node->link;
	struct rta_box boxes[RTA_NODE_WIDTH];

	if (top && fit->subtrees_used < fit->subtree_count &&
	    fit->subtrees[fit->subtrees_used].root == node)
		return fit->subtrees[fit->subtrees_used++].box;
	if (count > inner)
		fit->filler.fill(fit->filler.context, children + inner, count - inner,
				 boxes + inner);
	for (unsigned int i = 0; i < inner; i++) {
		if (i + 1 < inner && fit->filler.announce)
			announce(&fit->filler, &children[i + 1]);
		boxes[i] = fit_node(fit, &children[i], top);
	}
	return quantise(node, boxes, count);
}

/* The descendants of @node lie before @end. */
static void find_subtrees(struct fit *fit, struct rta_node *node, const struct rta_node *end)
{
	struct rta_node *children = node + node->link;
	unsigned int inner = rta_node_inner(node);

	if (fit->subtree_count == MAX_SUBTREES)
		return;
	if ((size_t)(end - children) <= fit->grain) {
		fit->subtrees[fit->subtree_count++].root = node;
		return;
	}
	for (struct rta_node *child = children; child < children + inner; child++)
		find_subtrees(fit, child,
			      child + 1 < children + inner ? child + 1 + child[1].link : end);
}

static int fit_subtree(void *context, const struct rta_chunk *chunk)
{
	struct fit *fit = context;
	struct subtree *subtree = &fit->subtrees[chunk->index];

	subtree->box = fit_node(fit, subtree->root, false);
	return 0;
}

void rta_fit(struct rta_image *image, struct rta_pool *pool, struct rta_filler filler)
{
	size_t blocks = image->node_count + (size_t)image->leaf_count * rta_leaf_blocks(image);
	struct rta_node *root = rta_image_root(image);
	struct rta_box bounds = box_empty();
	struct fit fit;

	if (image->node_count) {
		fit.filler = filler;
		fit.grain = MAX(blocks / (MAX_SUBTREES / 8), LEAST_GRAIN);
		fit.subtree_count = 0;
		fit.subtrees_used = 0;
		find_subtrees(&fit, root, root + blocks);
		rta_for_chunks(pool, fit.subtree_count, 1, fit_subtree, &fit, NULL);
		bounds = fit_node(&fit, root, true);
	} else if (image->leaf_count) {
		filler.fill(filler.context, root, 1, &bounds);
	} else if (image->type == RTA_BOTTOM_LEVEL) {
		quantise(root, &bounds, 1);
	}
	rta_image_set_bounds(image, bounds);
}
