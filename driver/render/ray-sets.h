/* SPDX-License-Identifier: MIT */
/* The rays that benchmarks time. A scene and a view give the same ones on every machine. */
#ifndef RENDER_RAY_SETS_H
#define RENDER_RAY_SETS_H

#include "render/view.h"

#define MAX_SET_PIXELS (2048 * 2048)

enum ray_set_kind {
	RAYS_PRIMARY, /* one a pixel, row by row */
	RAYS_DIFFUSE, /* all the first bounces, then the second, then the third */
	RAYS_SHADOW,  /* to the light, from each primary hit that faces it; for occlusion bits */
	RAY_SET_COUNT,
};

extern const char *const ray_set_names[RAY_SET_COUNT];

struct ray_set {
	struct rta_ray *rays;
	uint32_t count; /* may be zero */
};

/* Traces on the scene's device to find where the rays start. A failure leaves nothing to free. */
int ray_sets_make(struct ray_set sets[RAY_SET_COUNT], const struct rta_scene *scene,
		  const struct view *view, struct rta_error *error);

void ray_sets_free(struct ray_set sets[RAY_SET_COUNT]);

/* Keeps @limit rays at most, in evenly spaced runs so that neighbours stay together. */
void ray_set_thin(struct ray_set *set, uint32_t limit);

#endif
