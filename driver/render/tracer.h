/* SPDX-License-Identifier: MIT */
/* The renderer's two questions, asked in the cheapest way that a scene allows. */
#ifndef RENDER_TRACER_H
#define RENDER_TRACER_H

#include "scene/scene.h"

/* If @camera is not NULL, @rays are its rays, and the device may make them itself. */
int trace_closest(const struct rta_scene *scene, const struct rta_camera *camera,
		  const struct rta_ray *rays, uint32_t count, struct rta_compact_hit *hits,
		  struct rta_error *error);

/* Sets bit i % 8 of byte i / 8 if ray i is blocked. @bits has room for whole granules. */
int trace_blocked(const struct rta_scene *scene, const struct rta_ray *rays, uint32_t count,
		  uint8_t *bits, struct rta_error *error);

#endif
