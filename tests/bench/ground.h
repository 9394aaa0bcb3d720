/* SPDX-License-Identifier: MIT */
/* A scene as one mesh, with or without a vast plane beneath it. */
#ifndef TESTS_BENCH_GROUND_H
#define TESTS_BENCH_GROUND_H

#include "scene/model.h"

/* Makes a scene of one untransformed mesh, for the caller to fill in. */
struct rta_model_mesh *make_single_mesh(struct rta_model *model, uint32_t vertices,
					uint32_t triangles);

/* The plane's side is @ground_size times the scene's diagonal. Zero leaves it out. */
void flatten_model(const struct rta_model *model, double ground_size, struct rta_model *flat);

#endif
