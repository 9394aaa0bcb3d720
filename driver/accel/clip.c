// SPDX-License-Identifier: MIT
/*
 * Cutting a leaf of triangles into pieces. Its box is cut in two, the triangles are clipped to
 * each part, and so on until there are enough parts.
 *
 * A piece's box follows from the leaf and two small numbers. So a serialized structure holds
 * only those, and no file can give a box that leaves out part of a triangle.
 */
#include "accel/clip.h"

/*
 * A hit lies within 25 * 2^-24 * D of its triangle, where D is the distance to the farthest vertex.
 * A node test pads for the distance to the node, which for a piece can be less by the whole leaf's
 * size. These margins cover that, and the rounding of the points where edges are cut.
 */
#define MARGIN_BY_SIZE 0x1p-18f
#define MARGIN_BY_MAGNITUDE 0x1p-22f
#define LEAST_MARGIN 0x1p-118f

/*
 * What each side's length counts for in choosing a cut. A cut across an axis gains little if the
 * leaf's plane is parallel to that axis: a rotated wall is best cut into upright strips.
 */
static vfloat side_weights(const vfloat vertices[4], vfloat scale)
{
	vfloat normal = vabs(
		vcross((vertices[1] - vertices[0]) * scale, (vertices[2] - vertices[0]) * scale));

	return vmin(normal * (4 / (vlargest3(normal) + 0x1p-100f)), vsplat(1)) / 2 + 0x1p-5f;
}

static int longest_axis(vfloat sides)
{
	int axis = sides[1] > sides[0];

	return sides[2] > sides[axis] ? 2 : axis;
}

/* The box of the triangles' part where @direction * (coordinate - @plane) is not negative. */
static struct rta_box clip(const vfloat vertices[4], int axis, float plane, float direction)
{
	static const uint8_t edges[][2] = { { 0, 1 }, { 0, 2 }, { 1, 2 }, { 1, 3 }, { 2, 3 } };
	vfloat coordinates = { vertices[0][axis], vertices[1][axis], vertices[2][axis],
			       vertices[3][axis] };
	vfloat heights = (coordinates - plane) * direction;
	unsigned int inside = vlanes(heights >= 0);
	struct rta_box box = box_empty();

#pragma GCC unroll 4
	for (int v = 0; v < 4; v++)
		if (inside >> v & 1)
			box = box_around(box, vertices[v]);
#pragma GCC unroll 5
	for (size_t i = 0; i < ARRAY_SIZE(edges); i++) {
		int a = edges[i][0], b = edges[i][1];

		if ((inside >> a ^ inside >> b) & 1)
			box = box_around(box, vertices[a] + (vertices[b] - vertices[a]) *
								    (heights[a] /
								     (heights[a] - heights[b])));
	}
	return box;
}

/* If they do not meet, the result is flat on that axis and lies in @outer. */
static struct rta_box intersect(struct rta_box box, struct rta_box outer)
{
	vfloat low = vmin(vmax(box.low, outer.low), outer.high);

	return (struct rta_box){ low, vmax(vmin(box.high, outer.high), low) };
}

struct rta_box rta_piece_box(const vfloat vertices[4], unsigned int piece, unsigned int count)
{
	struct rta_box box = box_around(box_of_triangle(vertices), vertices[3]);
	vfloat margin = vmax(vabs(box.low), vabs(box.high)) * MARGIN_BY_MAGNITUDE +
			(box_longest_side(box) * MARGIN_BY_SIZE + LEAST_MARGIN);
	vfloat weights = side_weights(vertices, box_scale(box));

	while (count > 1) {
		vfloat sides = box.high - box.low;
		unsigned int below = count / 2;
		int axis = longest_axis(sides * weights);
		float plane = box.low[axis] + sides[axis] * ((float)below / (float)count);
		bool above = piece >= below;

		box = intersect(clip(vertices, axis, plane, above ? 1 : -1), box);
		piece -= above ? below : 0;
		count = above ? count - below : below;
	}
	return (struct rta_box){ box.low - margin, box.high + margin };
}
