/* SPDX-License-Identifier: MIT */
/* The closest point of a triangle, as docs/points.md defines it, with a triangle in each lane. */
#ifndef RTA_POINTS_TRIANGLE_H
#define RTA_POINTS_TRIANGLE_H

#include "points/lanes.h"

/* A point that is this close, relative to the farthest corner, is on the triangle. */
#define SURFACE_TOLERANCE 0x1p-44

struct vectors {
	doubles axis[3];
};

/* A point of each triangle: its squared distance, and the weights of the last two corners. */
struct candidates {
	doubles square, u, v;
};

static inlined doubles dot(const struct vectors *a, const struct vectors *b)
{
	return (a->axis[0] * b->axis[0] + a->axis[1] * b->axis[1]) + a->axis[2] * b->axis[2];
}

static inlined struct vectors cross(const struct vectors *a, const struct vectors *b)
{
	struct vectors product;

	for_each_of_three(k) {
		int next = (k + 1) % 3, last = (k + 2) % 3;

		product.axis[k] = a->axis[next] * b->axis[last] - a->axis[last] * b->axis[next];
	}
	return product;
}

static inlined doubles positive_part(doubles x)
{
	return doubles_where(x > 0, x);
}

static inlined void keep_closer(struct candidates *best, longs valid, const struct vectors *point,
				const doubles weight[3])
{
	doubles square = dot(point, point);
	longs closer = valid & (square < best->square);

	best->square = select_doubles(closer, square, best->square);
	best->u = select_doubles(closer, weight[1], best->u);
	best->v = select_doubles(closer, weight[2], best->v);
}

/*
 * The edge that lies opposite corner @i. Exchanging its ends changes no bit, so the triangles
 * that share an edge or a vertex tie exactly.
 */
static inlined void try_edge(struct candidates *best, const struct vectors corner[3],
			     const struct vectors *edge, int i)
{
	int j = (i + 1) % 3, k = (i + 2) % 3;
	doubles from = positive_part(dot(&corner[k], edge));
	doubles to = positive_part(-dot(&corner[j], edge));
	doubles one_if_both_zero = doubles_where(from + to == 0, 1 - (doubles){ 0 });
	doubles weight[3] = { 0 }, sum;
	struct vectors point;

	from += one_if_both_zero;
	to += one_if_both_zero;
	sum = from + to;
	weight[j] = from / sum;
	weight[k] = to / sum;
	for_each_of_three(a)
		point.axis[a] = weight[j] * corner[j].axis[a] + weight[k] * corner[k].axis[a];
	keep_closer(best, ~(longs){ 0 }, &point, weight);
}

/* The point is a weighted mean of the corners, so it lies in the triangle however thin that is. */
static inlined void try_face(struct candidates *best, const struct vectors corner[3],
			     const struct vectors edge[3])
{
	struct vectors normal = cross(&edge[1], &edge[2]), point;
	doubles weight[3], sum;
	longs within;

	for_each_of_three(i) {
		struct vectors area = cross(&corner[(i + 1) % 3], &edge[i]);

		weight[i] = dot(&normal, &area);
	}
	within = (weight[0] > 0) & (weight[1] > 0) & (weight[2] > 0);
	sum = (weight[0] + weight[1]) + weight[2];
	for_each_of_three(i)
		weight[i] /= sum;
	for_each_of_three(a)
		point.axis[a] = (weight[0] * corner[0].axis[a] + weight[1] * corner[1].axis[a]) +
				weight[2] * corner[2].axis[a];
	keep_closer(best, within, &point, weight);
}

static inlined longs is_on_surface(doubles square, const struct vectors corner[3])
{
	const double tolerance = SURFACE_TOLERANCE * SURFACE_TOLERANCE;
	longs on = { 0 };

	for_each_of_three(i)
		on |= square <= tolerance * dot(&corner[i], &corner[i]);
	return on;
}

/* The corners are relative to the query's point. */
static inlined struct candidates closest_on_triangles(const struct vectors corner[3])
{
	struct candidates best = { .square = INFINITY - (doubles){ 0 } };
	struct vectors edge[3];

	for_each_of_three(i) {
		for_each_of_three(a)
			edge[i].axis[a] = corner[(i + 2) % 3].axis[a] - corner[(i + 1) % 3].axis[a];
		try_edge(&best, corner, &edge[i], i);
	}
	try_face(&best, corner, edge);
	best.square = doubles_where(~is_on_surface(best.square, corner), best.square);
	return best;
}

#endif
