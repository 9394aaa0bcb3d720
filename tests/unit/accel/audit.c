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

struct auditor {
	const struct rta_image *image;
	struct audit audit;
	bool *seen; /* by instance, or by primitive number */
};

static const struct box nothing = { { INFINITY, INFINITY, INFINITY },
				    { -INFINITY, -INFINITY, -INFINITY } };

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

static struct box audit_triangles(struct auditor *auditor, const struct rta_triangle_leaf *leaf)
{
	bool pair = leaf->flags & RTA_LEAF_PAIR;
	struct box box = nothing;

	require(!leaf->reserved && leaf->flags < 16 &&
		(pair || !(leaf->flags & RTA_LEAF_SECOND_ENABLED)));
	for (int half = 0; half <= pair; half++) {
		unsigned int corners = leaf->corners[half];

		require((1 << (corners & 3) | 1 << (corners >> 2 & 3) | 1 << (corners >> 4 & 15)) ==
			7 << half);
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

static struct box audit_node(struct auditor *auditor, const struct rta_node *node,
			     unsigned int depth)
{
	const struct rta_node *child = node + node->link;
	struct box all = nothing;

	require(node->link && depth <= rta_max_depth(auditor->image));
	require(node->first_leaf <= node->last_leaf || !node->last_leaf);
	auditor->audit.depth = MAX(auditor->audit.depth, depth);
	auditor->audit.nodes++;
	for (unsigned int i = 0; i < rta_node_children(node); i++) {
		bool inner = i < rta_node_inner(node);
		struct box box =
			inner ? audit_node(auditor, child, depth + 1) : audit_leaf(auditor, child);
		double sides[3];

		for (int axis = 0; axis < 3; axis++) {
			double low = plane(node, axis, node->planes[axis][0][i]);
			double high = plane(node, axis, node->planes[axis][1][i]);

			require(low <= high && low <= box.low[axis] && high >= box.high[axis]);
			include(&all, axis, box.low[axis], box.high[axis]);
			sides[axis] = high - low;
		}
		auditor->audit.area +=
			sides[0] * sides[1] + sides[1] * sides[2] + sides[2] * sides[0];
		child += inner ? 1 : rta_leaf_blocks(auditor->image);
	}
	for (int axis = 0; axis < 3; axis++)
		audit_grid(node, axis);
	return all;
}

struct audit audit_image(const void *image)
{
	const struct rta_image *header = image;
	struct auditor auditor = {
		.image = header,
		.seen = calloc(MAX(header->count, header->summary.primitives) + 1, sizeof(bool)),
	};
	struct box bounds = nothing;

	require(auditor.seen);
	if (header->type == RTA_BOTTOM_LEVEL || header->node_count)
		bounds = audit_node(&auditor, rta_image_root(header), 1);
	else if (header->leaf_count)
		bounds = audit_leaf(&auditor, rta_image_root(header));
	free(auditor.seen);

	require(header->summary.has_bounds == (bounds.low[0] <= bounds.high[0]));
	for (int axis = 0; header->summary.has_bounds && axis < 3; axis++)
		require(header->summary.low[axis] == bounds.low[axis] &&
			header->summary.high[axis] == bounds.high[axis]);
	require(auditor.audit.nodes + auditor.audit.leaves <= header->steps);
	return auditor.audit;
}
