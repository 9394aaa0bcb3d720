/* SPDX-License-Identifier: MIT */
/* What the built-in scene has beyond a model from a file. */
#ifndef RENDER_MATERIALS_H
#define RENDER_MATERIALS_H

#include "scene/model.h"

/* The last two need shaders. Each is also the index of its hit group. */
enum surface_kind {
	SURFACE_PLAIN,
	SURFACE_TILED,
	SURFACE_LATTICE, /* alpha-tested */
	SURFACE_SPHERE,	 /* the unit sphere, in a mesh without triangles */
};

/* All zeros for a file, whose surfaces are plain and have the colours of their meshes. */
struct materials {
	const enum surface_kind *kinds; /* of each mesh */
	struct vec *colors;		/* of each instance, for the owner to free */
};

#endif
