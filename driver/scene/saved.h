/* SPDX-License-Identifier: MIT */
/* Saved scenes. docs/mesh-files.md has the format. */
#ifndef SCENE_SAVED_H
#define SCENE_SAVED_H

#include <stdio.h>

#include "scene/scene.h"

bool saved_recognise(struct bytes contents);

/* The scene's structures point into @contents. */
int saved_read(struct bytes contents, struct rta_model *model, struct rta_error *error);

/* The caller looks for write errors, with ferror(). */
int saved_write(FILE *file, const struct rta_scene *scene, struct rta_error *error);

#endif
