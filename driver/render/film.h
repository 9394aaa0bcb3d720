/* SPDX-License-Identifier: MIT */
/* The sums of the samples in a window of rows, and the filter that makes pixels of them. */
#ifndef RENDER_FILM_H
#define RENDER_FILM_H

#include "render/lighting.h"

/* The most rows above and below its own that a pixel's filter reads. */
#define FILTER_REACH 2

enum ray_kind {
	SHADOW_RAY,
	AMBIENT_RAY,
	SECONDARY_KINDS
};

struct texel {
	/* Of the first sample. The normal is zero for a miss. */
	struct vec position, normal;
	float color[3];

	struct radiance lit; /* before shadows */
	uint32_t samples, misses;
	uint32_t cast[SECONDARY_KINDS], open[SECONDARY_KINDS];
};

struct film {
	const struct view *view;
	struct texel *texels;
	uint32_t rows; /* row y is kept in row y % rows */

	/*
	 * The pixels of a square of this side share one even set of secondary rays, and
	 * the filter gathers such a square (Keller and Heidrich, "Interleaved
	 * Sampling", 2001). So one ray a pixel gives a picture without noise.
	 */
	uint32_t tile[SECONDARY_KINDS];
};

static inline struct texel *film_at(const struct film *film, uint32_t x, uint32_t y)
{
	return &film->texels[(size_t)(y % film->rows) * film->view->width + x];
}

/* Whether the first sample of a pixel differs from that of one beside, above or below it. */
bool film_on_edge(const struct film *film, uint32_t x, uint32_t y);

/* The pixel's colour, for display. */
struct vec film_develop(const struct film *film, uint32_t x, uint32_t y);

#endif
