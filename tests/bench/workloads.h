/* SPDX-License-Identifier: MIT */
/* Rays to time, and how an application would hand them over. */
#ifndef TESTS_BENCH_WORKLOADS_H
#define TESTS_BENCH_WORKLOADS_H

#include "render/ray-sets.h"

struct pixel {
	uint16_t x, y;
};

struct workload {
	struct ray_set set;
	struct pixel *pixels;	/* where each ray belongs in a picture, or NULL */
	uint32_t rays_per_call; /* zero for all at once */
	bool occlusion;
	bool on_edges; /* of triangles, or lost in rounding, so that tracers may disagree */
};

/* The rays of one view of a scene. */
struct workloads {
	struct workload primary, diffuse, shadow;
};

void workloads_create(struct workloads *workloads, const struct rta_scene *scene,
		      const struct view *view);
void workloads_destroy(struct workloads *workloads);

/* Makes room for the rays of a picture, row by row. */
struct workload picture_workload(uint32_t width, uint32_t height);

/* A grid of rays that fall straight down on all of @model, as for a height map. */
struct workload parallel_workload(const struct rta_model *model, uint32_t width, uint32_t height);

void workload_destroy(struct workload *workload);

struct rta_ray make_ray(struct vec origin, struct vec direction);

#endif
