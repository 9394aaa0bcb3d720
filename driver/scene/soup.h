/* SPDX-License-Identifier: MIT */
/* The vertices and faces of a mesh file, collected in any order. */
#ifndef SCENE_SOUP_H
#define SCENE_SOUP_H

#include "scene/model.h"

#define MAX_VERTICES (3 * RTA_MAX_PRIMITIVES)

/* A face of more than three corners. It is a fan of triangles until its vertices are known. */
struct polygon {
	uint32_t first_triangle, corners;
};

/* Starts as zeros. */
struct soup {
	struct rta_model_mesh mesh;
	struct polygon *polygons;
	size_t polygon_count;
	size_t vertex_room, triangle_room, polygon_room;
	uint32_t corners, first_corner, last_corner; /* of the face that is open */
};

/* Refuses counts beyond the limits. */
int soup_check_counts(uint64_t vertices, uint64_t triangles, struct rta_error *error);

int soup_add_vertex(struct soup *soup, const float position[3], struct rta_error *error);

/* The reader sees to it that @vertex exists by the end of the file. */
int soup_add_corner(struct soup *soup, uint32_t vertex, struct rta_error *error);

/* A face of one or two corners is a point or a line, and leaves nothing. */
int soup_end_face(struct soup *soup, struct rta_error *error);

/* Moves the soup into a scene of one instance. */
int soup_make_model(struct soup *soup, struct rta_model *model, struct rta_error *error);

void soup_free(struct soup *soup);

#endif
