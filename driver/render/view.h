/* SPDX-License-Identifier: MIT */
/* The camera options, and the camera and light that they come to in a scene. */
#ifndef RENDER_VIEW_H
#define RENDER_VIEW_H

#include <argp.h>

#include "scene/model.h"

#define MAX_PICTURE_SIDE 16384

struct optional_point {
	struct vec value; /* rounded to float32 */
	bool given;
	struct vec exact; /* from which a model's origin is subtracted */
};

/* All zeros asks for every default. */
struct view_options {
	struct optional_point eye, target, up, light;
	float fov; /* vertical, in degrees */
	uint32_t width, height;
};

/* Parses --eye, --target, --up, --fov, --size and --light. Its input is struct view_options. */
extern const struct argp view_argp;

struct view {
	uint32_t width, height;
	struct vec eye;
	struct vec forward, right, up; /* of unit length */
	double pixel;		       /* a pixel's side, one unit before the eye */
	double distance;	       /* to a typical thing in sight */
	struct vec light;
};

/* Frames the scene where @options leave it open, and traces a few rays to place the light. */
int view_set_up(struct view *view, const struct view_options *options,
		const struct rta_scene *scene, struct rta_error *error);

/* The camera whose rays pass (@dx, @dy) pixels from the centre of each pixel. */
struct rta_camera view_camera(const struct view *view, double dx, double dy);

#endif
