/* SPDX-License-Identifier: MIT */
/* docs/arithmetic.md for one ray: its set-up, and the triangle, box and instance tests. */
#ifndef RTA_SOFT_CANONICAL_H
#define RTA_SOFT_CANONICAL_H

#include <float.h>
#include <math.h>

#include "base/formats.h"
#include "base/fpenv.h"
#include "soft/unroll.h"

#define MAX_COORDINATE 0x1p125f
#define MIN_SLOPE 0x1p-24f
#define BOX_PAD 0x1p-20f
#define MIN_BOX_PAD 0x1p-123f
#define NODE_PAD 0x1p-18f
#define MIN_NODE_REACH 0x1p-100f

/* Operations */

static inline float flush(float x)
{
	return fabsf(x) < FLT_MIN ? 0 : x;
}

static inline float flush_inclusive(float x)
{
	return fabsf(x) <= FLT_MIN ? 0 : x;
}

/* For a number that goes only into operations and comparisons. */
static inline float flush_input(float x)
{
	return RTA_FPENV_FLUSHES ? x : flush(x);
}

static inline float greater(float a, float b)
{
	return a > b ? a : b;
}

static inline float lesser(float a, float b)
{
	return a < b ? a : b;
}

static inline float add(float a, float b)
{
	return flush_input(a + b);
}

static inline float sub(float a, float b)
{
	return flush_input(a - b);
}

static inline float mul(float a, float b)
{
	return flush_inclusive(a * b);
}

static inline float quo(float a, float b)
{
	return flush_inclusive(a / b);
}

/* Rays */

/* The line of a valid ray, in the world or in an instance. */
struct line {
	float origin[3], direction[3];
	float shear[3];	     /* S */
	float reciprocal[3]; /* R */
	unsigned int kx, ky, kz;
};

/* Fills in @line from its origin and direction. False if they are invalid. */
static always_inline bool set_up_line(struct line *line)
{
	static const uint8_t cycle[] = { 0, 1, 2, 0, 1 };
	bool valid = true;
	unsigned int kz;
	float size[3];

	for_each_axis(a) {
		line->origin[a] = flush_input(line->origin[a]);
		line->direction[a] = flush_input(line->direction[a]);
		size[a] = fabsf(line->direction[a]);
		valid &= (fabsf(line->origin[a]) <= MAX_COORDINATE) & (size[a] <= FLT_MAX);
	}
	/* No branch could predict kz. */
	kz = (unsigned int)(size[0] < MAX(size[1], size[2])) << (size[1] < size[2]);
	if (!valid || size[kz] == 0)
		return false;
	line->kx = cycle[kz + 1];
	line->ky = cycle[kz + 2];
	line->kz = kz;
	for_each_axis(a) {
		line->shear[a] = quo(line->direction[a], line->direction[kz]);
		line->reciprocal[a] = 1 / greater(fabsf(line->shear[a]), MIN_SLOPE);
	}
	return true;
}

/* R, negated where the ray descends. */
static inline float signed_reciprocal(const struct line *line, int axis)
{
	return line->reciprocal[axis] * (float)(1 - 2 * (line->direction[axis] < 0));
}

static inline void camera_ray(const struct rta_camera *camera, uint32_t index, struct rta_ray *ray)
{
	uint32_t x = index % camera->width, y = camera->first_row + index / camera->width;

	for_each_axis(a) {
		float across = mul((float)x, flush(camera->right[a]));
		float down = mul((float)y, flush(camera->down[a]));

		ray->origin[a] = camera->eye[a];
		ray->direction[a] = add(add(flush(camera->corner[a]), across), down);
	}
	ray->tmin = camera->tmin;
	ray->tmax = camera->tmax;
}

/* Triangles */

/* A vertex in the space where the ray runs along z. */
struct sheared {
	float x, y, z;
};

struct crossing {
	float t, u, v;
	bool front;
};

/* One coordinate of a leaf's four vertices. */
typedef float quad __attribute__((vector_size(16)));
typedef int32_t quad_bits __attribute__((vector_size(16)));
typedef uint32_t quad_words __attribute__((vector_size(16)));

struct sheared_leaf {
	quad x, y, z;
};

static inline quad flush_quad(quad x, float least_kept)
{
	return (quad)((quad_bits)x & ((quad)((quad_bits)x & INT32_MAX) >= least_kept));
}

static inline quad sub_quad(quad a, quad b)
{
	return RTA_FPENV_FLUSHES ? a - b : flush_quad(a - b, FLT_MIN);
}

static inline quad mul_quad(float a, quad b)
{
	return flush_quad(a * b, FLT_MIN * (1 + FLT_EPSILON));
}

static inline quad leaf_offsets(const struct line *line, const struct rta_triangle_leaf *leaf,
				unsigned int axis)
{
	float origin = line->origin[axis];
	quad coordinates;

	memcpy(&coordinates, leaf->vertices[axis], sizeof(coordinates));
	return sub_quad(coordinates, (quad){ origin, origin, origin, origin });
}

static inline struct sheared_leaf shear_leaf(const struct line *line,
					     const struct rta_triangle_leaf *leaf)
{
	quad z = leaf_offsets(line, leaf, line->kz);

	return (struct sheared_leaf){
		.x = sub_quad(leaf_offsets(line, leaf, line->kx),
			      mul_quad(line->shear[line->kx], z)),
		.y = sub_quad(leaf_offsets(line, leaf, line->ky),
			      mul_quad(line->shear[line->ky], z)),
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
static inline bool cross_triangle(const struct line *line, const struct sheared corner[3],
				  struct crossing *crossing)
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
		weight[i] = flush_inclusive((float)(edge[i] * scale));
	sum = add(add(weight[0], weight[1]), weight[2]);
	crossing->u = quo(weight[1], sum);
	crossing->v = quo(weight[2], sum);
	depth = add(corner[0].z, add(mul(crossing->u, sub(corner[1].z, corner[0].z)),
				     mul(crossing->v, sub(corner[2].z, corner[0].z))));
	crossing->t = quo(depth, dz);
	crossing->front = (sides > 0) != (dz > 0);
	return true;
}

/* Boxes */

struct span {
	float in, out;
};

static inline bool span_box(const struct line *line, const float low[3], const float high[3],
			    struct span *span)
{
	float l[3], h[3], reach = 0, pad, in = -INFINITY, out = INFINITY;
	float dz = fabsf(line->direction[line->kz]);

	for_each_axis(a) {
		l[a] = sub(low[a], line->origin[a]);
		h[a] = sub(high[a], line->origin[a]);
		reach = greater(reach, greater(-l[a], h[a]));
	}
	pad = greater(reach * BOX_PAD, MIN_BOX_PAD);
	for_each_axis(a) {
		/* Mirroring a descending axis negates both products, and exchanges them. */
		float scale = signed_reciprocal(line, a);
		float first = mul(sub(l[a], pad), scale), second = mul(add(h[a], pad), scale);

		in = greater(in, lesser(first, second));
		out = lesser(out, greater(first, second));
	}
	*span = (struct span){ quo(in, dz), quo(out, dz) };
	return in <= out && span->in < INFINITY;
}

/* Instances */

/* A ray inside an instance, and what takes its distances back to the world. */
struct local_ray {
	struct line line;
	struct span gate;
	float start;
};

static inline float dot(const float a[3], const float b[3])
{
	return add(add(mul(a[0], b[0]), mul(a[1], b[1])), mul(a[2], b[2]));
}

/* Even a product with one flushes the least normal number. */
static inline bool survives_identity(const struct line *line)
{
	bool survives = true;

	for_each_axis(a)
		survives &= (fabsf(line->origin[a]) != FLT_MIN) &
			    (fabsf(line->direction[a]) != FLT_MIN);
	return survives;
}

/* Follows the gate. False if the ray is invalid inside the instance. */
static inline bool transform_ray(const struct line *world, const struct rta_instance_leaf *leaf,
				 struct local_ray *local)
{
	const uint32_t hints = RTA_INSTANCE_LEAF_IDENTITY | RTA_INSTANCE_LEAF_ADVANCE;
	float offset[3];

	if ((leaf->flags & hints) == RTA_INSTANCE_LEAF_IDENTITY && survives_identity(world)) {
		local->start = 0;
		local->line = *world;
		return true;
	}
	local->start = leaf->flags & RTA_INSTANCE_LEAF_ADVANCE ? MAX(local->gate.in, 0) : 0;
	for_each_axis(a)
		offset[a] = add(sub(world->origin[a], leaf->translation[a]),
				mul(local->start, world->direction[a]));
	for_each_axis(a) {
		local->line.origin[a] = dot(leaf->inverse[a], offset);
		local->line.direction[a] = dot(leaf->inverse[a], world->direction);
	}
	return set_up_line(&local->line);
}

/* The instance's clamp. */
static inline float world_t(const struct local_ray *local, float t)
{
	return lesser(greater(add(local->start, t), local->gate.in), local->gate.out);
}

#endif
