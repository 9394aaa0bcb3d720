/* SPDX-License-Identifier: MIT */
/* The private part of a model. */
#ifndef SCENE_STORAGE_H
#define SCENE_STORAGE_H

#include "scene/alpha.h"
#include "scene/input.h"

struct rta_model_storage {
	struct alpha_image *images;
	uint32_t image_count;

	/* Only from a saved scene: each serialized BLAS, then the TLAS. */
	struct bytes *structures;
	struct input file; /* which those point into */
};

#endif
