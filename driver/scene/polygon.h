/* SPDX-License-Identifier: MIT */
/* Cutting a polygon into triangles. */
#ifndef SCENE_POLYGON_H
#define SCENE_POLYGON_H

#include "scene/model.h"

#define MAX_CONCAVE_CORNERS 10000

/*
 * The mesh holds a polygon as a fan, from triangle @first on. If the fan folds
 * over itself, this replaces it by as many triangles that cover just the polygon.
 */
int polygon_triangulate(struct rta_model_mesh *mesh, uint32_t first, uint32_t corners,
			struct rta_error *error);

#endif
