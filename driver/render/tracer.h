/* SPDX-License-Identifier: MIT */
/* Closest hits and occlusion, traced without shaders unless the scene needs them. */
#ifndef RENDER_TRACER_H
#define RENDER_TRACER_H

#include "render/materials.h"

/* Starts with tracer_make(). */
struct tracer {
	const struct rta_scene *scene;
	bool needs_shaders;
};

/* @materials may be NULL. */
struct tracer tracer_make(const struct rta_scene *scene, const struct materials *materials);

/* If @camera is not NULL, @rays are its rays, and the device may make them itself. */
int trace_closest(const struct tracer *tracer, const struct rta_camera *camera,
		  const struct rta_ray *rays, uint32_t count, struct rta_compact_hit *hits,
		  struct rta_error *error);

/* The same, with the whole record of each hit. */
int trace_closest_in_full(const struct tracer *tracer, const struct rta_ray *rays, uint32_t count,
			  struct rta_hit *hits, struct rta_error *error);

/* Sets bit i % 8 of byte i / 8 if ray i is blocked. @bits has room for whole granules. */
int trace_blocked(const struct tracer *tracer, const struct rta_ray *rays, uint32_t count,
		  uint8_t *bits, struct rta_error *error);

#endif
