/* SPDX-License-Identifier: MIT */
/* A scene as one mesh, with or without a vast plane beneath it. */
#ifndef TESTS_BENCH_GROUND_H
#define TESTS_BENCH_GROUND_H

#include "cli/scene/scene.h"

/* Makes a scene of one untransformed mesh, for the caller to fill in. */
struct mesh *make_single_mesh(struct scene *scene, uint32_t vertices, uint32_t triangles);

/* The plane's side is @ground_size times the scene's diagonal. Zero leaves it out. */
void flatten_scene(const struct scene *scene, double ground_size, struct scene *flat);

#endif
