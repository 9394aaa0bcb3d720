/* SPDX-License-Identifier: MIT */
/* The colours of things, before shadows. They are linear, and 1 is white. */
#ifndef RENDER_LIGHTING_H
#define RENDER_LIGHTING_H

#include "render/materials.h"
#include "render/surface.h"

/* What a surface sends to the eye, by where the light came from. */
struct radiance {
	struct vec direct, ambient;
};

struct vec surface_color(const struct rta_model *model, const struct materials *materials,
			 const struct surface *surface);

struct radiance surface_radiance(const struct surface *surface, struct vec color,
				 const struct view *view);

/* The backdrop, at @height from 0 at the picture's top to 1 at its bottom. */
struct vec backdrop_radiance(double height);

/* Rolls off the highlights, and encodes with a gamma of 2. */
struct vec to_display(struct vec radiance);

#endif
