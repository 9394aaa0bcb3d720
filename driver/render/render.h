/* SPDX-License-Identifier: MIT */
/* Drawing a view of a scene. Except in the cost mode, every device gives the same pixels. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include "render/tracer.h"
#include "render/view.h"

#define MAX_SAMPLES 4096

enum render_mode {
	MODE_SHADED,
	MODE_NORMAL,
	MODE_DEPTH,
	MODE_ID,
	MODE_COST,
	MODE_COUNT
};

struct render_job {
	const struct rta_scene *scene;
	struct materials materials;
	const struct view *view;
	enum render_mode mode;
	uint32_t samples;     /* a pixel, when shaded */
	uint32_t band_rows;   /* traced at a time; changes no pixel */
	uint8_t (*pixels)[3]; /* receives red, green and blue, row by row from the top */
	void (*report)(void *context, double share_done);
	void *context;
};

/* For MODE_SHADED. */
int render_shaded(const struct render_job *job, struct rta_error *error);

/* For the other modes, which take one ray a pixel. */
int render_diagnostic(const struct render_job *job, struct rta_error *error);

/* A NaN comes out as 0. */
static inline uint8_t quantize(double value)
{
	return value > 0 ? (uint8_t)(value < 1 ? value * 255 + 0.5 : 255) : 0;
}

static inline void store_pixel(uint8_t pixel[3], struct vec color)
{
	pixel[0] = quantize(color.x);
	pixel[1] = quantize(color.y);
	pixel[2] = quantize(color.z);
}

#endif
