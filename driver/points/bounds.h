/* SPDX-License-Identifier: MIT */
/*
 * Bounds on the distance from a point to the boxes and leaves of one BVH, in binary32. They
 * only decide what is tested exactly, so they need not be the same on every host.
 */
#ifndef RTA_POINTS_BOUNDS_H
#define RTA_POINTS_BOUNDS_H

#include "points/nodes.h"

/* Lengths in a frame are scaled to at most this, so squares neither overflow nor vanish. */
#define FRAME_SIZE 0x1p48

/*
 * A space with the query's point at its origin, and the world's distances times @scale. A
 * position x of the BVH lies at matrix * (x - anchor) + offset in it, or without a transform,
 * at scale * (x - anchor).
 */
struct frame {
	vfloat anchor;
	float scale;
	float pad; /* what rounding may add to any distance, beyond each box's or leaf's own pad */
	float matrix[3][3], offset[3];
	float stretch[3]; /* the most that a unit step along each of the BVH's axes becomes */
};

/* @magnitude is the most that any term of a coordinate can be, in the world. */
static inline void scale_frame(struct frame *frame, double magnitude)
{
	frame->scale = (float)(FRAME_SIZE / MAX(magnitude, 0x1p-70));
	frame->pad = FRAME_SIZE * DOUBLE_SLACK;
}

static inline void set_plain_frame(struct frame *frame, const struct rta_image *image, vfloat point)
{
	frame->anchor = point;
	scale_frame(frame, vlargest3(image_magnitudes(image) + vabs(point)));
}

static inline void cross_unit(double unit[3], const double a[3], const double b[3])
{
	double length;

	for_each_of_three(k)
		unit[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
	length = sqrt(unit[0] * unit[0] + unit[1] * unit[1] + unit[2] * unit[2]);
	for_each_of_three(k)
		unit[k] /= length;
}

/* Orthonormal axes that follow the transform's, so a box stays a box unless it is sheared. */
static inline void find_frame_axes(double axes[3][3], const struct transform *transform)
{
	const double x[3] = { transform->at[0][0], transform->at[1][0], transform->at[2][0] };
	const double y[3] = { transform->at[0][1], transform->at[1][1], transform->at[2][1] };

	cross_unit(axes[2], x, y);
	cross_unit(axes[1], axes[2], x);
	cross_unit(axes[0], axes[1], axes[2]);
}

/* Any point of the bounds would do. One near the query keeps the pads of near boxes small. */
static inline vfloat find_anchor(const struct rta_instance_leaf *instance,
				 const struct rta_image *blas, vfloat point)
{
	vfloat moved = point - vload3(instance->translation), local = { 0 };
	vfloat low = vload3(blas->summary.low), high = vload3(blas->summary.high);

	for_each_of_three(row)
		local[row] = vsum3(vload3(instance->inverse[row]) * moved);
	return vmin(vselect(local > low, local, low), high);
}

static inline void set_transformed_frame(struct frame *frame, const struct transform *transform,
					 const struct rta_instance_leaf *instance,
					 const struct rta_image *blas, vfloat point)
{
	vfloat size = image_magnitudes(blas), anchor = find_anchor(instance, blas, point);
	double axes[3][3], offset[3], magnitude = 0;

	for_each_of_three(row) {
		const double *m = transform->at[row];

		offset[row] =
			m[0] * anchor[0] + m[1] * anchor[1] + m[2] * anchor[2] + m[3] - point[row];
		magnitude += fabs(m[0]) * size[0] + fabs(m[1]) * size[1] + fabs(m[2]) * size[2] +
			     fabs(m[3]) + fabsf(point[row]);
	}
	*frame = (struct frame){ .anchor = anchor };
	scale_frame(frame, magnitude);
	find_frame_axes(axes, transform);
	for_each_of_three(row) {
		const double *axis = axes[row];

		for_each_of_three(k) {
			double entry = axis[0] * transform->at[0][k] +
				       axis[1] * transform->at[1][k] +
				       axis[2] * transform->at[2][k];

			frame->matrix[row][k] = (float)(entry * frame->scale);
			frame->stretch[k] += fabsf(frame->matrix[row][k]);
		}
		frame->offset[row] =
			(float)((axis[0] * offset[0] + axis[1] * offset[1] + axis[2] * offset[2]) *
				frame->scale);
		frame->pad += fabsf(frame->offset[row]) * FLOAT_SLACK;
	}
}

/* A radius in @frame that holds whatever may tie with something at @distance. */
static inline float padded_radius(const struct frame *frame, float distance)
{
	return distance * (1 + FLOAT_SLACK) + frame->pad;
}

/* The gap on one axis of the frame between its origin and each box. */
static inlined floats transformed_gap(const struct frame *frame, const struct boxes *boxes, int row)
{
	floats centre = all_floats(frame->offset[row]), half = { 0 }, gap;

	for_each_of_three(k) {
		float entry = frame->matrix[row][k] / 2;

		centre = multiply_add(boxes->high[k] + boxes->low[k], all_floats(entry), centre);
		half = multiply_add(boxes->high[k] - boxes->low[k], all_floats(fabsf(entry)), half);
	}
	gap = abs_floats(centre) - half;

	/* A box so loose that it overflows gives a NaN, which becomes zero here. */
	return (floats)((ints)gap & (gap > 0));
}

/* A lower bound on the squared distance to each box. */
static inlined floats box_squares(const struct frame *frame, const struct boxes *boxes,
				  bool transformed)
{
	floats square = { 0 };

	for_each_of_three(k) {
		floats gap = transformed ? transformed_gap(frame, boxes, k) :
					   greater(greater(boxes->low[k], -boxes->high[k]),
						   (floats){ 0 }) *
						   frame->scale;

		square = multiply_add(gap, gap, square);
	}
	return square;
}

struct distance_range {
	float least, most;
};

/* The sum of lanes 1 and 2, in every lane. */
static inline vfloat sum_of_shared(vfloat v)
{
	return __builtin_shufflevector(v, v, 1, 1, 1, 1) +
	       __builtin_shufflevector(v, v, 2, 2, 2, 2);
}

/*
 * The middle of the edge that a leaf's triangles share lies on both, which gives the upper
 * bound. The lower one is the least extent of the vertices in that direction. From afar it is
 * much tighter than a box: its error shrinks with the distance.
 */
static inlined struct distance_range
leaf_range(const struct frame *frame, const struct rta_triangle_leaf *leaf, bool transformed)
{
	vfloat local[3], vertex[3], size = { 0 }, extent = { 0 }, square = { 0 }, pad, least;
	float length;

	for_each_of_three(k) {
		local[k] = vload(leaf->vertices[k]) - frame->anchor[k];
		vertex[k] = local[k] * frame->scale;
		size += transformed ? vabs(local[k]) * frame->stretch[k] : vabs(vertex[k]);
	}
	for_each_of_three(k) {
		vfloat twice_middle;

		if (transformed)
			vertex[k] = local[0] * frame->matrix[k][0] +
				    local[1] * frame->matrix[k][1] +
				    local[2] * frame->matrix[k][2] + frame->offset[k];
		twice_middle = sum_of_shared(vertex[k]);
		extent += vertex[k] * twice_middle;
		square += twice_middle * twice_middle;
	}
	pad = size * FLOAT_SLACK;
	length = sqrtf(square[0]);
	least = extent - pad * length;
	least = vmin(least, __builtin_shufflevector(least, least, 2, 3, 0, 1));
	least = vmin(least, __builtin_shufflevector(least, least, 1, 0, 3, 2));

	/* One unit of the frame is next to nothing, but keeps a zero length out of the divisor. */
	return (struct distance_range){ least[0] / (length + 1),
					(length + sum_of_shared(pad)[0]) / 2 + frame->pad };
}

#endif
