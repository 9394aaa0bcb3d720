/* SPDX-License-Identifier: MIT */
/* What the header of a PLY file declares. */
#ifndef SCENE_FORMATS_PLY_HEADER_H
#define SCENE_FORMATS_PLY_HEADER_H

#include "scene/text.h"

enum ply_encoding {
	PLY_UNSTATED,
	PLY_ASCII,
	PLY_LITTLE_ENDIAN,
	PLY_BIG_ENDIAN
};

struct ply_type {
	const char *name, *alias;
	unsigned int size;
	enum {
		PLY_SIGNED,
		PLY_UNSIGNED,
		PLY_REAL
	} kind;
};

enum ply_role {
	PLY_X,
	PLY_Y,
	PLY_Z,
	PLY_FACE,
	PLY_STRIP,
	PLY_IGNORED
};

struct ply_property {
	const struct ply_type *type;
	const struct ply_type *length_type; /* NULL unless it is a list */
	enum ply_role role;
};

struct ply_element {
	struct bytes name;
	uint64_t count;
	size_t first_property, property_count;
	unsigned int roles; /* a bit for each that its properties have */
};

struct ply_header {
	enum ply_encoding encoding;
	struct ply_element *elements;
	struct ply_property *properties;
	size_t element_count, property_count, element_room, property_room;
	uint64_t vertex_count;
};

/* Leaves @text at the data, which it has checked to be long enough for the counts. */
int ply_header_read(struct ply_header *header, struct text *text, struct rta_error *error);

/* Also after a failure. */
void ply_header_free(struct ply_header *header);

#endif
