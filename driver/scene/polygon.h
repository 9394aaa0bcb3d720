/* SPDX-License-Identifier: MIT */
/* Cutting a polygon into triangles. */
#ifndef SCENE_POLYGON_H
#define SCENE_POLYGON_H

#include "scene/model.h"

#define MAX_CONCAVE_CORNERS 10000

/* A face of more than three corners, which its mesh holds as a fan from the first. */
struct polygon {
	uint32_t first_triangle, corners;
};

/* Where a fan starts. That decides the numbers of its triangles, which users have stored. */
enum fan_order {
	FANS_FROM_FIRST,
	LARGE_FANS_FROM_LAST, /* those of five corners or more */
};

/* If the fan folds over itself, this replaces it by as many triangles that cover the polygon. */
int polygon_triangulate(struct rta_model_mesh *mesh, struct polygon polygon, enum fan_order order,
			struct rta_error *error);

/* The first of @count @corners at which the polygon is concave, or @count if it is convex. */
uint32_t polygon_find_reflex(const float *positions, const uint32_t *corners, uint32_t count);

#endif
