/* SPDX-License-Identifier: MIT */
/* The scene that needs no file. It has instances, procedural spheres and alpha testing. */
#ifndef RENDER_BUILTIN_H
#define RENDER_BUILTIN_H

#include "render/materials.h"
#include "render/view.h"

/* What the sides of each grid of triangles are divided by. */
enum builtin_detail {
	BUILTIN_FINE = 1,
	BUILTIN_COARSE = 6
};

/* A failure leaves no model. */
int builtin_make(struct rta_model *model, struct materials *materials, enum builtin_detail detail,
		 struct rta_error *error);

/* rta_scene_build() for that model. */
int builtin_build(struct rta_device *device, const struct rta_model *model,
		  const struct materials *materials, uint32_t build_flags, struct rta_scene *scene,
		  struct rta_error *error);

/* Fills in what @options leave open. */
void builtin_view(struct view_options *options);

#endif
