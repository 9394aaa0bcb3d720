/* SPDX-License-Identifier: MIT */
/* The point that a ray hit, and the rays that go on from it. */
#ifndef RENDER_SURFACE_H
#define RENDER_SURFACE_H

#include "render/view.h"

struct surface {
	const struct rta_model_mesh *mesh;
	uint32_t instance;
	bool is_sphere;
	struct vec position; /* lifted just clear of the surface, on the ray's side */
	struct vec normal;   /* of unit length, on that side too */
};

/* Returns false if @hit is a miss. */
bool surface_find(const struct rta_model *model, const struct rta_ray *ray,
		  const struct rta_compact_hit *hit, struct surface *surface);

/* Uniform @u and @v in [0, 1) give directions that are weighted by their cosine. */
struct rta_ray surface_bounce(const struct surface *surface, double u, double v, float reach);

bool surface_faces_light(const struct surface *surface, const struct view *view);

/* The ray to the point (@u, @v) of a small ball around the light. */
struct rta_ray surface_to_light(const struct surface *surface, const struct view *view, double u,
				double v);

#endif
