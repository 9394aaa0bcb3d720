/* SPDX-License-Identifier: MIT */
/* docs/arithmetic.md for one ray: its set-up, and the triangle, box and instance tests. */
#ifndef RTA_SOFT_CANONICAL_H
#define RTA_SOFT_CANONICAL_H

#include "base/formats.h"
#include "soft/operations.h"
#include "soft/unroll.h"

#define MAX_COORDINATE 0x1p125f
#define MIN_SLOPE 0x1p-24f
#define BOX_PAD 0x1p-20f
#define MIN_BOX_PAD 0x1p-123f
#define NODE_PAD 0x1p-18f
#define MIN_NODE_REACH 0x1p-100f

/* Rays */

/* The line of a valid ray, in the world or in an instance. */
struct line {
	quad origin, direction;
	quad shear;   /* S */
	quad scale;   /* R, negated where the ray descends */
	float abs_dz; /* |d[kz]| */
	unsigned int kx, ky, kz;
};

/* False if @origin or @direction is invalid. */
static always_inline bool set_up_line(struct line *line, quad origin, quad direction)
{
	static const uint8_t cycle[] = { 0, 1, 2, 0, 1 };
	quad size, slope;
	unsigned int kz;

	line->origin = origin = flush_input_quad(origin);
	line->direction = direction = flush_input_quad(direction);
	size = abs_quad(direction);
	line->abs_dz = greatest_axis(size);
	if (!every_axis((abs_quad(origin) <= MAX_COORDINATE) & (size <= FLT_MAX)) ||
	    line->abs_dz == 0)
		return false;
	/* This avoids a branch, which could not be predicted. */
	kz = (unsigned int)(size[0] < line->abs_dz) << (size[1] < size[2]);
	line->kx = cycle[kz + 1];
	line->ky = cycle[kz + 2];
	line->kz = kz;
	line->shear = rta_flush_product_vector(direction / line->direction[kz]);
	slope = size / line->abs_dz;
	slope = select_quad(slope > MIN_SLOPE, slope, all_quad(MIN_SLOPE));
	line->scale = select_quad(direction < 0, all_quad(-1), all_quad(1)) / slope;
	return true;
}

/* Triangles */

/* A vertex in the space where the ray runs along z. */
struct sheared {
	float x, y, z;
};

struct intersection {
	float t, u, v;
	bool front;
};

struct sheared_leaf {
	quad x, y, z;
};

static inline quad leaf_offsets(const struct line *line, const struct rta_triangle_leaf *leaf,
				unsigned int axis)
{
	quad coordinates;

	memcpy(&coordinates, leaf->vertices[axis], sizeof(coordinates));
	return sub_quad(coordinates, all_quad(line->origin[axis]));
}

static inline struct sheared_leaf shear_leaf(const struct line *line,
					     const struct rta_triangle_leaf *leaf)
{
	quad z = leaf_offsets(line, leaf, line->kz);

	return (struct sheared_leaf){
		.x = sub_quad(leaf_offsets(line, leaf, line->kx),
			      mul_quad(all_quad(line->shear[line->kx]), z)),
		.y = sub_quad(leaf_offsets(line, leaf, line->ky),
			      mul_quad(all_quad(line->shear[line->ky]), z)),
		.z = z,
	};
}

static inline struct sheared sheared_vertex(const struct sheared_leaf *leaf, unsigned int vertex)
{
	return (struct sheared){ leaf->x[vertex], leaf->y[vertex], leaf->z[vertex] };
}

static inline bool signs_differ(float a, float b, float c)
{
	float least = lesser(lesser(a, b), c), most = greater(greater(a, b), c);

	return (least < 0) & (most > 0);
}

/*
 * The triangles of @leaf that the ray may cross, as their enum rta_leaf_flags.
 * Rounding is monotone, so an edge function in binary32 never has the wrong sign.
 */
static inline unsigned int filter_leaf(const struct sheared_leaf *leaf)
{
	quad x = leaf->x, y = leaf->y;
	quad rim = x * (quad){ y[1], y[3], y[0], y[2] } - y * (quad){ x[1], x[3], x[0], x[2] };
	float shared = x[1] * y[2] - y[1] * x[2];

	return !signs_differ(rim[0], shared, rim[2]) * RTA_LEAF_FIRST_ENABLED |
	       !signs_differ(rim[1], -shared, rim[3]) * RTA_LEAF_SECOND_ENABLED;
}

static inline double edge_function(struct sheared from, struct sheared to)
{
	return (double)from.x * to.y - (double)from.y * to.x;
}

/* The sign of @edge, with the top-left rule for a ray that meets the edge itself. */
static inline int edge_side(double edge, struct sheared from, struct sheared to)
{
	if (likely(edge != 0))
		return 1 - 2 * (edge < 0);
	if (from.y != to.y)
		return from.y > to.y ? 1 : -1;
	return (to.x > from.x) - (to.x < from.x);
}

#define DOUBLE_EXPONENT 0x7ff0000000000000ULL
#define DOUBLE_TWICE_THE_BIAS 0x7fe0000000000000ULL

/* 2^-ilogb(@x) */
static inline double inverse_power_of_two(double x)
{
	uint64_t bits;

	memcpy(&bits, &x, sizeof(bits));
	bits = DOUBLE_TWICE_THE_BIAS - (bits & DOUBLE_EXPONENT);
	memcpy(&x, &bits, sizeof(x));
	return x;
}

/* Where @line crosses the triangle, if it does. @corner is in the caller's order. */
static inline bool intersect_triangle(const struct line *line, const struct sheared corner[3],
				      struct intersection *intersection)
{
	float dz = line->direction[line->kz], weight[3], sum, depth;
	double edge[3], scale;
	int sides = 0;

	unrolled_for(int i = 0; i < 3; i++) {
		struct sheared from = corner[(i + 1) % 3], to = corner[(i + 2) % 3];

		edge[i] = edge_function(from, to);
		sides += edge_side(edge[i], from, to);
		edge[i] = fabs(edge[i]);
	}
	if (sides != 3 && sides != -3)
		return false;

	scale = MAX(edge[0], edge[1]);
	scale = inverse_power_of_two(MAX(scale, edge[2]));
	unrolled_for(int i = 0; i < 3; i++)
		weight[i] = rta_flush_product((float)(edge[i] * scale));
	sum = add(add(weight[0], weight[1]), weight[2]);
	intersection->u = quo(weight[1], sum);
	intersection->v = quo(weight[2], sum);
	depth = add(corner[0].z, add(mul(intersection->u, sub(corner[1].z, corner[0].z)),
				     mul(intersection->v, sub(corner[2].z, corner[0].z))));
	intersection->t = quo(depth, dz);
	intersection->front = (sides > 0) != (dz > 0);
	return true;
}

/* Boxes */

struct span {
	float in, out;
};

static inline bool span_box(const struct line *line, const float low[3], const float high[3],
			    struct span *span)
{
	quad l = sub_quad(load_axes(low), line->origin),
	     h = sub_quad(load_axes(high), line->origin);
	float reach = greatest_axis(select_quad(-l > h, -l, h));
	quad pad = all_quad(greater(reach * BOX_PAD, MIN_BOX_PAD));
	/* Mirroring a descending axis negates both products, and exchanges them. */
	quad first = mul_quad(sub_quad(l, pad), line->scale);
	quad second = mul_quad(sub_quad(h, -pad), line->scale);
	float in = greatest_axis(select_quad(first < second, first, second));
	float out = least_axis(select_quad(first > second, first, second));

	*span = (struct span){ quo(in, line->abs_dz), quo(out, line->abs_dz) };
	return in <= out && span->in < INFINITY;
}

/* Instances */

/* A ray inside an instance, and what takes its distances back to the world. */
struct local_ray {
	struct line line;
	struct span box_span;
	float start;
};

static inline float dot(const float row[3], quad x)
{
	quad products = mul_quad(load_axes(row), x);

	return add(add(products[0], products[1]), products[2]);
}

static inline quad apply_inverse(const struct rta_instance_leaf *leaf, quad x)
{
	return (quad){ dot(leaf->inverse[0], x), dot(leaf->inverse[1], x),
		       dot(leaf->inverse[2], x) };
}

/* The identity changes a coordinate of exactly 2^-126, since a product with 1 flushes it. */
static inline bool survives_identity(const struct line *line)
{
	return every_axis((abs_quad(line->origin) != FLT_MIN) &
			  (abs_quad(line->direction) != FLT_MIN));
}

/* @local must have its box span. False if the ray is invalid inside the instance. */
static inline bool transform_ray(const struct line *world, const struct rta_instance_leaf *leaf,
				 struct local_ray *local)
{
	const uint32_t hints = RTA_INSTANCE_LEAF_IDENTITY | RTA_INSTANCE_LEAF_ADVANCE;
	quad offset;

	if ((leaf->flags & hints) == RTA_INSTANCE_LEAF_IDENTITY && survives_identity(world)) {
		local->start = 0;
		local->line = *world;
		return true;
	}
	local->start = leaf->flags & RTA_INSTANCE_LEAF_ADVANCE ? MAX(local->box_span.in, 0) : 0;
	offset = flush_input_quad(sub_quad(world->origin, load_axes(leaf->translation)) +
				  mul_quad(all_quad(local->start), world->direction));
	return set_up_line(&local->line, apply_inverse(leaf, offset),
			   apply_inverse(leaf, world->direction));
}

/* The instance's clamp. */
static inline float world_t(const struct local_ray *local, float t)
{
	return lesser(greater(add(local->start, t), local->box_span.in), local->box_span.out);
}

#endif
