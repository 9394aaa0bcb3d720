/* SPDX-License-Identifier: MIT */
/* The colours of things, before shadows. They are linear, and 1 is white. */
#ifndef CLI_RENDER_LIGHTING_H
#define CLI_RENDER_LIGHTING_H

#include "cli/rays/surface.h"

/* What a surface sends to the eye, by where the light came from. */
struct radiance {
	struct vec direct, ambient;
};

struct vec surface_color(const struct scene *scene, const struct surface *surface);

struct radiance surface_radiance(const struct surface *surface, struct vec color,
				 const struct view *view);

/* The backdrop, at @height from 0 at the picture's top to 1 at its bottom. */
struct vec backdrop_radiance(double height);

/* Rolls off the highlights, and encodes with a gamma of 2. */
struct vec to_display(struct vec radiance);

#endif
