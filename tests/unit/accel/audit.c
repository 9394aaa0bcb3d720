// SPDX-License-Identifier: MIT
/* Checking a tree against abi.h, in exact arithmetic and with none of the builder's code. */
#include <math.h>
#include <stdlib.h>

#include "accel/image.h"
#include "base/formats.h"
#include "host.h"

struct box {
	double low[3], high[3];
};

/* A leaf that spatial splits have repeated, and the part of space from which it is reached. */
struct piece {
	const struct rta_triangle_leaf *leaf;
	struct box reach;
};

struct auditor {
	const struct rta_image *image;
	struct audit audit;
	bool *seen; /* by instance, or by primitive number */
	struct piece *pieces;
	size_t piece_count;
};

static const struct box nothing = { { INFINITY, INFINITY, INFINITY },
				    { -INFINITY, -INFINITY, -INFINITY } };

static const struct box everything = { { -INFINITY, -INFINITY, -INFINITY },
				       { INFINITY, INFINITY, INFINITY } };

static void include(struct box *box, int axis, double low, double high)
{
	box->low[axis] = MIN(box->low[axis], low);
	box->high[axis] = MAX(box->high[axis], high);
}

static double coordinate(float x)
{
	uint32_t bits;

	memcpy(&bits, &x, sizeof(bits));
	require(!bits || (bits & 0x7f800000 && fabsf(x) <= 0x1p125f));
	return x;
}

static struct box exact_box(const float low[3], const float high[3])
{
	struct box box = nothing;

	for (int axis = 0; axis < 3; axis++) {
		require(low[axis] <= high[axis]);
		include(&box, axis, coordinate(low[axis]), coordinate(high[axis]));
	}
	return box;
}

static void count(struct auditor *auditor, uint32_t number, bool enabled)
{
	require(!auditor->seen[number]);
	auditor->seen[number] = true;
	auditor->audit.primitives++;
	auditor->audit.enabled += enabled;
}

static void count_primitive(struct auditor *auditor, uint32_t geometry, uint32_t primitive,
			    bool enabled)
{
	const struct rta_geometry_record *records = rta_image_section(auditor->image, records);

	require(geometry < auditor->image->count && primitive < records[geometry].count);
	count(auditor, records[geometry].first + primitive, enabled);
}

/* The last two bytes of a leaf, which devices ignore. */
static unsigned int piece_of(const struct rta_triangle_leaf *leaf)
{
	return ((const uint8_t *)(leaf + 1))[-2];
}

static unsigned int pieces_of(const struct rta_triangle_leaf *leaf)
{
	return ((const uint8_t *)(leaf + 1))[-1] + 1;
}

static struct box audit_triangles(struct auditor *auditor, const struct rta_triangle_leaf *leaf)
{
	bool pair = leaf->flags & RTA_LEAF_PAIR;
	struct box box = nothing;

	require(piece_of(leaf) < pieces_of(leaf) && leaf->flags < 16 &&
		(pair || !(leaf->flags & RTA_LEAF_SECOND_ENABLED)));
	for (int half = 0; half <= pair; half++) {
		unsigned int corners = leaf->corners[half];

		require((1 << (corners & 3) | 1 << (corners >> 2 & 3) | 1 << (corners >> 4 & 15)) ==
			7 << half);
		if (!piece_of(leaf))
			count_primitive(auditor, leaf->geometry, leaf->primitive[half],
					leaf->flags >> half & 1);
	}
	for (int axis = 0; axis < 3; axis++) {
		require(pair || leaf->vertices[axis][3] == leaf->vertices[axis][0]);
		for (int v = 0; v < 4; v++)
			include(&box, axis, coordinate(leaf->vertices[axis][v]),
				leaf->vertices[axis][v]);
	}
	return box;
}

static struct box audit_leaf(struct auditor *auditor, const void *block)
{
	const struct rta_instance_leaf *instance = block;
	const struct rta_aabb_leaf *aabb = block;

	auditor->audit.leaves++;
	if (auditor->image->type == RTA_TOP_LEVEL) {
		require(instance->index < auditor->image->count);
		require(!instance->mask || instance->root);
		count(auditor, instance->index, instance->mask);
		return instance->mask ? exact_box(instance->low, instance->high) : nothing;
	}
	if (!auditor->image->leaf_count) {
		require(!aabb->flags);
		return nothing;
	}
	if (auditor->image->summary.geometry_type == RTA_GEOMETRY_TRIANGLES)
		return audit_triangles(auditor, block);
	count_primitive(auditor, aabb->geometry, aabb->primitive,
			aabb->flags & RTA_LEAF_FIRST_ENABLED);
	return exact_box(aabb->low, aabb->high);
}

/* An origin and a step differ by 2^31 at most, so binary64 holds every plane exactly. */
static double plane(const struct rta_node *node, int axis, unsigned int steps)
{
	return node->origin[axis] + (double)steps * rta_node_step(node, axis);
}

static void audit_grid(const struct rta_node *node, int axis)
{
	uint32_t bits;
	int exponent;

	memcpy(&bits, &node->origin[axis], sizeof(bits));
	exponent = (int)(bits >> 23 & 255) + (int)(bits & RTA_NODE_SHIFT_MASK) - 23;
	require(isnormal(node->origin[axis]) && exponent >= 1 && exponent <= 254);
	require(plane(node, axis, 0) >= -0x1p126 && plane(node, axis, 255) <= 0x1p126);
}

static bool is_piece(const struct auditor *auditor, const void *leaf)
{
	return auditor->image->type == RTA_BOTTOM_LEVEL && pieces_of(leaf) > 1;
}

/*
 * @reach is the intersection of the boxes on the way here. Each whole leaf must lie in its own.
 * Returns the box of all the leaves below.
 */
static struct box audit_node(struct auditor *auditor, const struct rta_node *node, struct box reach,
			     unsigned int depth)
{
	const struct rta_node *child = node + node->link;
	struct box all = nothing;

	require(node->link && depth <= rta_max_depth(auditor->image));
	require(node->first_leaf <= node->last_leaf || !node->last_leaf);
	auditor->audit.depth = MAX(auditor->audit.depth, depth);
	auditor->audit.nodes++;
	for (unsigned int i = 0; i < rta_node_children(node); i++) {
		bool inner = i < rta_node_inner(node), piece = !inner && is_piece(auditor, child);
		struct box within, box;
		double sides[3];

		for (int axis = 0; axis < 3; axis++) {
			double low = plane(node, axis, node->planes[axis][0][i]);
			double high = plane(node, axis, node->planes[axis][1][i]);

			require(low <= high);
			within.low[axis] = MAX(low, reach.low[axis]);
			within.high[axis] = MIN(high, reach.high[axis]);
			sides[axis] = high - low;
		}
		box = inner ? audit_node(auditor, child, within, depth + 1) :
			      audit_leaf(auditor, child);
		if (piece)
			auditor->pieces[auditor->piece_count++] =
				(struct piece){ (const void *)child, within };
		for (int axis = 0; axis < 3; axis++) {
			require(inner || piece ||
				(within.low[axis] <= box.low[axis] &&
				 within.high[axis] >= box.high[axis]));
			include(&all, axis, box.low[axis], box.high[axis]);
		}
		auditor->audit.area +=
			sides[0] * sides[1] + sides[1] * sides[2] + sides[2] * sides[0];
		child += inner ? 1 : rta_leaf_blocks(auditor->image);
	}
	for (int axis = 0; axis < 3; axis++)
		audit_grid(node, axis);
	return all;
}

/* Whether some piece reaches @point with @margin to spare. */
static bool is_covered(const struct piece *pieces, unsigned int count, const double point[3],
		       double margin)
{
	for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
		bool inside = true;

		for (int axis = 0; axis < 3; axis++)
			inside &= piece->reach.low[axis] <= point[axis] - margin &&
				  piece->reach.high[axis] >= point[axis] + margin;
		if (inside)
			return true;
	}
	return false;
}

/*
 * Samples the edges and the inside of both triangles, more finely than the pieces. The margin is
 * the error of a hit, by docs/arithmetic.md, for a ray that starts on the leaf itself.
 */
static void audit_coverage(const struct piece *pieces, unsigned int count)
{
	const struct rta_triangle_leaf *leaf = pieces->leaf;
	const unsigned int steps = 2 * count + 1, rows = 3;
	double size = 0, point[3];

	for (int i = 0; i < 3 * 4 * 4; i++)
		size = MAX(size, (double)leaf->vertices[i / 16][i / 4 % 4] -
					 leaf->vertices[i / 16][i % 4]);
	for (unsigned int i = 0; i < 6 * rows * (steps + 1); i++) {
		unsigned int half = i % 2, from = i / 2 % 3, row = i / 6 % rows,
			     step = i / 6 / rows;
		double inward = (double)row / rows, along = (double)step / steps;

		for (int axis = 0; axis < 3; axis++) {
			const float *v = leaf->vertices[axis] + half;
			double edge = v[from] * (1 - along) + v[(from + 1) % 3] * along;

			point[axis] = edge * (1 - inward) + v[(from + 2) % 3] * inward;
		}
		require(is_covered(pieces, count, point, 25 * 0x1p-24 * size));
	}
}

static int compare_leaves(const void *a, const void *b)
{
	return memcmp(((const struct piece *)a)->leaf, ((const struct piece *)b)->leaf,
		      RTA_BLOCK_SIZE);
}

/* Sorted, the pieces of a leaf lie together and in order, since nothing else in them differs. */
static void audit_pieces(struct piece *pieces, size_t total)
{
	qsort(pieces, total, sizeof(*pieces), compare_leaves);
	for (size_t first = 0, count; first < total; first += count) {
		count = pieces_of(pieces[first].leaf);
		require(first + count <= total);
		for (unsigned int i = 0; i < count; i++)
			require(piece_of(pieces[first + i].leaf) == i &&
				!memcmp(pieces[first + i].leaf, pieces[first].leaf,
					RTA_BLOCK_SIZE - 2));
		audit_coverage(pieces + first, count);
	}
}

struct audit audit_image(const void *image)
{
	const struct rta_image *header = image;
	struct auditor auditor = {
		.image = header,
		.seen = calloc(MAX(header->count, header->summary.primitives) + 1, sizeof(bool)),
		.pieces = calloc(header->leaf_count + 1, sizeof(struct piece)),
	};
	struct box bounds = nothing;

	require(auditor.seen && auditor.pieces);
	if (header->type == RTA_BOTTOM_LEVEL || header->node_count)
		bounds = audit_node(&auditor, rta_image_root(header), everything, 1);
	else if (header->leaf_count)
		bounds = audit_leaf(&auditor, rta_image_root(header));
	audit_pieces(auditor.pieces, auditor.piece_count);
	auditor.audit.pieces = auditor.piece_count;
	free(auditor.pieces);
	free(auditor.seen);

	require(header->summary.has_bounds == (bounds.low[0] <= bounds.high[0]));
	for (int axis = 0; header->summary.has_bounds && axis < 3; axis++)
		require(header->summary.low[axis] == bounds.low[axis] &&
			header->summary.high[axis] == bounds.high[axis]);
	require(auditor.audit.nodes + auditor.audit.leaves <= header->steps);
	return auditor.audit;
}
