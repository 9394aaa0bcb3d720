/* SPDX-License-Identifier: MIT */
/* Saved scenes. docs/mesh-files.md has the format. */
#ifndef CLI_SCENE_SAVED_H
#define CLI_SCENE_SAVED_H

#include <stdio.h>

#include "cli/scene/stage.h"

bool saved_recognise(struct bytes contents);

/* The scene's structures point into @contents. */
int saved_read(struct bytes contents, struct scene *scene, struct rta_error *error);

/* The caller looks for write errors, with ferror(). */
int saved_write(FILE *file, const struct stage *stage, struct rta_error *error);

#endif
