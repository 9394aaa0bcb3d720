/* SPDX-License-Identifier: MIT */
/* Models that the benchmarks generate, or derive from others. */
#ifndef TESTS_BENCH_MODELS_H
#define TESTS_BENCH_MODELS_H

#include "scene/model.h"

/* Makes a scene of one untransformed mesh, for the caller to fill in. */
struct rta_model_mesh *make_single_mesh(struct rta_model *model, uint32_t vertices,
					uint32_t triangles);

/* A square of @cells by @cells unit cells, with rough hills. A @relief of zero makes it flat. */
void make_height_field(struct rta_model *model, uint32_t cells, double relief);

struct vec rotate_about_y(struct vec point, double degrees);

/* One mesh of @model, with a ground plane @ground_size times its diagonal unless that is zero. */
void flatten_model(const struct rta_model *model, double ground_size, struct rta_model *flat);

#endif
