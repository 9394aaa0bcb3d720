/* SPDX-License-Identifier: MIT */
/* The files that assimp sees: the scene from memory, and those that it names from disk. */
#ifndef SCENE_FORMATS_ASSIMP_FILES_H
#define SCENE_FORMATS_ASSIMP_FILES_H

#include <assimp/cimport.h>

#include "scene/input.h"

/* aiImportFile(), with @contents in place of the file at @path. */
const struct aiScene *assimp_import(const char *path, struct bytes contents, unsigned int steps);

#endif
