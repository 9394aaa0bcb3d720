/* SPDX-License-Identifier: MIT */
/*
 * The readers of mesh files. PLY, OBJ and STL have their own, because assimp
 * 5.2 rejects some valid files of these kinds and misreads some damaged ones;
 * docs/mesh-files.md lists them.
 */
#ifndef SCENE_READERS_H
#define SCENE_READERS_H

#include "scene/soup.h"

bool ply_recognise(struct bytes contents);
int ply_read(struct bytes contents, struct soup *soup, struct rta_error *error);

bool stl_recognise(struct bytes contents);
int stl_read(struct bytes contents, struct soup *soup, struct rta_error *error);

/* OBJ has no signature; this looks at the first statement. */
bool obj_recognise(struct bytes contents);
int obj_read(struct bytes contents, struct soup *soup, struct rta_error *error);

/* @extension has its dot. These two exist with HAVE_ASSIMP. */
bool assimp_knows(const char *extension);
int assimp_read(const char *path, struct bytes contents, struct rta_model *model,
		struct rta_error *error);

#endif
