/* SPDX-License-Identifier: MIT */
/* docs/arithmetic.md for one ray: its set-up, and the triangle, box and instance tests. */
#ifndef RTA_SOFT_CANONICAL_H
#define RTA_SOFT_CANONICAL_H

#include <float.h>
#include <math.h>

#include "base/formats.h"
#include "base/fpenv.h"

#define for_each_axis(axis) for (int axis = 0; (axis) < 3; (axis)++)

#define MAX_COORDINATE 0x1p125f
#define MIN_SLOPE 0x1p-24f
#define BOX_PAD 0x1p-20f
#define MIN_BOX_PAD 0x1p-123f

/* Operations */

static inline float flush(float x)
{
	return fabsf(x) < FLT_MIN ? 0 : x;
}

static inline float flush_inclusive(float x)
{
	return fabsf(x) <= FLT_MIN ? 0 : x;
}

static inline float add(float a, float b)
{
	return RTA_FPENV_FLUSHES ? a + b : flush(a + b);
}

static inline float sub(float a, float b)
{
	return RTA_FPENV_FLUSHES ? a - b : flush(a - b);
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
	int kz;
};

/* Fills in @line from its origin and direction. False if they are invalid. */
static inline bool set_up_line(struct line *line)
{
	int kz = 0;

	for_each_axis(a) {
		line->origin[a] = flush(line->origin[a]);
		line->direction[a] = flush(line->direction[a]);
		if (!(fabsf(line->origin[a]) <= MAX_COORDINATE) || !isfinite(line->direction[a]))
			return false;
		if (fabsf(line->direction[a]) > fabsf(line->direction[kz]))
			kz = a;
	}
	if (line->direction[kz] == 0)
		return false;
	line->kz = kz;
	for_each_axis(a) {
		line->shear[a] = quo(line->direction[a], line->direction[kz]);
		line->reciprocal[a] = 1 / MAX(fabsf(line->shear[a]), MIN_SLOPE);
	}
	return true;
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

static inline struct sheared shear_vertex(const struct line *line, const float vertices[3][4],
					  unsigned int vertex)
{
	int kz = line->kz, kx = (kz + 1) % 3, ky = (kz + 2) % 3;
	float z = sub(vertices[kz][vertex], line->origin[kz]);

	return (struct sheared){
		.x = sub(sub(vertices[kx][vertex], line->origin[kx]), mul(line->shear[kx], z)),
		.y = sub(sub(vertices[ky][vertex], line->origin[ky]), mul(line->shear[ky], z)),
		.z = z,
	};
}

static inline double edge_function(struct sheared from, struct sheared to)
{
	return (double)from.x * to.y - (double)from.y * to.x;
}

/* The sign of @edge, with the top-left rule for a ray that meets the edge itself. */
static inline int edge_side(double edge, struct sheared from, struct sheared to)
{
	if (likely(edge != 0))
		return edge > 0 ? 1 : -1;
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

	for (int i = 0; i < 3; i++) {
		struct sheared from = corner[(i + 1) % 3], to = corner[(i + 2) % 3];

		edge[i] = edge_function(from, to);
		sides += edge_side(edge[i], from, to);
		edge[i] = fabs(edge[i]);
	}
	if (sides != 3 && sides != -3)
		return false;

	scale = MAX(edge[0], edge[1]);
	scale = inverse_power_of_two(MAX(scale, edge[2]));
	for (int i = 0; i < 3; i++)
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
		reach = MAX(reach, -l[a]);
		reach = MAX(reach, h[a]);
	}
	pad = MAX(reach * BOX_PAD, MIN_BOX_PAD);
	for_each_axis(a) {
		bool descends = line->direction[a] < 0;
		float near = mul(sub(descends ? -h[a] : l[a], pad), line->reciprocal[a]);
		float far = mul(add(descends ? -l[a] : h[a], pad), line->reciprocal[a]);

		in = MAX(in, near);
		out = MIN(out, far);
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

static inline bool enter_instance(const struct line *world, const struct rta_instance_leaf *leaf,
				  struct local_ray *local)
{
	float offset[3];

	if (!span_box(world, leaf->low, leaf->high, &local->gate))
		return false;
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
	t = add(local->start, t);
	t = MAX(t, local->gate.in);
	return MIN(t, local->gate.out);
}

#endif
