/* SPDX-License-Identifier: MIT */
/* Alpha masks: the parts of a mesh that a material cuts out. */
#ifndef SCENE_ALPHA_H
#define SCENE_ALPHA_H

#include "scene/model.h"

#define NO_IMAGE UINT32_MAX

/* The alpha channel of a texture, row by row from the top. */
struct alpha_image {
	uint32_t width, height;
	uint8_t *texels;
};

/* Saved scenes hold these values. */
enum wrap_mode {
	WRAP_REPEAT = 0,
	WRAP_CLAMP = 1,
	WRAP_MIRROR = 2,
	WRAP_MODE_COUNT
};

/* A point stays if the interpolated alpha, times that of the image, reaches the cut-off. */
struct rta_alpha_mask {
	float cutoff;
	uint32_t image;	  /* among the model's, or NO_IMAGE */
	uint32_t wrap[2]; /* enum wrap_mode, for u and v */
	uint32_t nearest; /* 0 for bilinear filtering */
	struct alpha_vertex {
		float u, v, alpha;
	} vertices[];
};

static inline size_t alpha_mask_size(uint32_t vertex_count)
{
	return sizeof(struct rta_alpha_mask) + vertex_count * sizeof(struct alpha_vertex);
}

#endif
