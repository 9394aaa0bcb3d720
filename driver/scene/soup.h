/* SPDX-License-Identifier: MIT */
/* A mesh as a reader collects it: vertices in doubles, and faces of any size. */
#ifndef SCENE_SOUP_H
#define SCENE_SOUP_H

#include "scene/polygon.h"

#define MAX_VERTICES (3 * RTA_MAX_PRIMITIVES)

/* The colours of meshes without a material: in PLY, OBJ and STL, and in OFF and 3MF. */
#define DEFAULT_COLOR vec(0.72, 0.62, 0.50)
#define DEFAULT_GREY vec(0.6, 0.6, 0.6)

/* Starts as zeros. A reader that has only triangles may make the two arrays itself. */
struct soup {
	double *positions; /* three for each vertex */
	uint32_t *indices; /* three for each triangle */
	uint32_t vertex_count, triangle_count;
	struct vec color;
	struct rta_alpha_mask *mask;

	enum fan_order fan_order;
	struct polygon *polygons;
	size_t polygon_count;
	size_t vertex_room, triangle_room, polygon_room;
	uint32_t corners, first_corner, last_corner; /* of the face that is open */
};

/* Refuses counts beyond the limits. */
int soup_check_counts(uint64_t vertices, uint64_t triangles, struct rta_error *error);

int soup_add_vertex(struct soup *soup, const double position[3], struct rta_error *error);

/* The reader sees to it that @vertex exists by the end of the file. */
int soup_add_corner(struct soup *soup, uint32_t vertex, struct rta_error *error);

/* A face of one or two corners is a point or a line, and leaves nothing. */
int soup_end_face(struct soup *soup, struct rta_error *error);

/* Leaves zeros. */
void soup_free(struct soup *soup);

static inline struct vec soup_vertex(const struct soup *soup, size_t index)
{
	return vec_load_double(&soup->positions[3 * index]);
}

#endif
