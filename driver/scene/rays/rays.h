/* SPDX-License-Identifier: MIT */
/* The readers of ray files. docs/ray-files.md says what each takes. */
#ifndef SCENE_RAYS_RAYS_H
#define SCENE_RAYS_RAYS_H

#include <rtaccel/scene.h>

#include "scene/input.h"

/* In the order of struct rta_ray. */
enum ray_field {
	RAY_OX,
	RAY_OY,
	RAY_OZ,
	RAY_TMIN,
	RAY_DX,
	RAY_DY,
	RAY_DZ,
	RAY_TMAX,
	RAY_FIELD_COUNT
};

/* A ray of this many numbers has no tmin and no tmax. */
#define SHORT_RAY_FIELDS 6

/* What column @index of a table of @count, six or eight, holds. */
static inline enum ray_field field_of_column(size_t index, size_t count)
{
	return count == SHORT_RAY_FIELDS && index >= RAY_TMIN ? index + 1 : index;
}

/* The values of the fields that a file may leave out. */
#define RAY_DEFAULTS                  \
	{                             \
		[RAY_TMAX] = INFINITY \
	}

/* Starts as zeros, but for @origin. */
struct ray_list {
	double origin[3];
	struct rta_ray *rays;
	size_t count, room;
};

/* Subtracts the origin, and then rounds. */
int ray_list_add(struct ray_list *list, const double fields[RAY_FIELD_COUNT],
		 struct rta_error *error);

bool npy_recognise(struct bytes contents);
int npy_read(struct bytes contents, struct ray_list *list, struct rta_error *error);

int csv_read(struct bytes contents, struct ray_list *list, struct rta_error *error);

/* rta_rays_read() for a file that is open. It takes over @file. */
int rays_parse(const char *path, struct input *file, const double origin[3], struct rta_rays *rays,
	       struct rta_error *error);

#endif
