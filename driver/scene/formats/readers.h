/* SPDX-License-Identifier: MIT */
/* The readers of mesh files. docs/mesh-files.md says what each takes, and why it is not assimp. */
#ifndef SCENE_FORMATS_READERS_H
#define SCENE_FORMATS_READERS_H

#include "scene/import.h"

/* Whether a file without a known extension is of the format. */
typedef bool format_test(struct bytes contents);
format_test ply_recognise, stl_recognise, obj_recognise, off_recognise, gltf_recognise,
	threemf_recognise;

/* For formats that hold a single mesh. */
typedef int mesh_reader(struct bytes contents, struct soup *soup, struct rta_error *error);
mesh_reader ply_read, stl_read, obj_read, off_read;

/* For the others, which complete the model. Each exists if its libraries were found. */
typedef int model_reader(struct bytes contents, struct import *import, struct rta_error *error);
model_reader gltf_read, threemf_read, assimp_read;

/* @extension has its dot. */
bool assimp_knows(const char *extension);

#endif
