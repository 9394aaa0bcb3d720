/* SPDX-License-Identifier: MIT */
/* What the model parts of a 3MF file declare. */
#ifndef SCENE_FORMATS_3MF_H
#define SCENE_FORMATS_3MF_H

#include "scene/formats/package.h"
#include "scene/soup.h"
#include "scene/transform.h"

/* Each part numbers its objects for itself. */
struct object_name {
	uint64_t part;
	int64_t id;
};

struct reference_range {
	uint32_t first, count;
};

struct object {
	struct object_name name;
	struct reference_range components;
	struct soup soup;
	bool has_mesh, has_blas;
	uint32_t blas;
};

/* A component of an object, or an item of the build. */
struct reference {
	struct object_name target;
	struct transform transform;
};

/* Starts as zeros, but for the package. */
struct threemf {
	struct package package;
	struct object *objects;
	struct reference *references;
	uint32_t object_count, reference_count;
	size_t object_room, reference_room;
	struct reference_range items;
};

/* Adds what part @number declares. Only the root part has a build that counts. */
int threemf_parse_part(struct threemf *file, uint64_t number, bool is_root,
		       struct rta_error *error);

#endif
