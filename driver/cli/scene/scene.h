/* SPDX-License-Identifier: MIT */
/* A scene on the host, in plain arrays. docs/mesh-files.md says how files become one. */
#ifndef CLI_SCENE_SCENE_H
#define CLI_SCENE_SCENE_H

#include <rtaccel/rtaccel.h>

#include "cli/input.h"
#include "cli/vector.h"

/* Of a mesh whose file gives none. */
#define DEFAULT_COLOR vec(0.72, 0.62, 0.50)

/* Files give only plain surfaces. The last two kinds need shaders. */
enum surface_kind {
	SURFACE_PLAIN,
	SURFACE_TILED,
	SURFACE_LATTICE, /* alpha-tested */
	SURFACE_SPHERE,	 /* the unit sphere, in a mesh without triangles */
};

struct mesh {
	float *positions;  /* three for each vertex */
	uint32_t *indices; /* three for each triangle */
	uint32_t vertex_count, triangle_count;
	float color[3];
	enum surface_kind kind;
};

/* What becomes a bottom-level structure. Geometry i is scene->meshes[meshes[i]]. */
struct shape {
	uint32_t *meshes;
	uint32_t mesh_count;
};

struct instance {
	float transform[3][4]; /* object to world */
	uint32_t shape;
};

struct scene {
	struct mesh *meshes;
	struct shape *shapes;
	struct instance *instances;
	uint32_t mesh_count, shape_count, instance_count;

	/* Only in the built-in scene: a colour for each instance, in place of its mesh's. */
	struct vec *colors;

	/* Only from a saved scene: each shape's serialized structure, then the top level's. */
	struct bytes *structures;
	struct input file; /* which those point into */
};

struct bounds {
	struct vec low, high;
};

/* Reads a mesh file or a saved scene. The message names the file. A failure leaves no scene. */
int scene_load(const char *path, struct scene *scene, struct rta_error *error);

/* scene_load() for the contents of a file, which must outlive the scene. */
int scene_parse(const char *path, struct bytes contents, struct scene *scene,
		struct rta_error *error);

/* Makes the three arrays, with zeros in them. */
int scene_allocate(struct scene *scene, uint32_t meshes, uint32_t shapes, uint32_t instances,
		   struct rta_error *error);

/* Makes shape @index from the mesh of the same index alone. */
int scene_make_simple_shape(struct scene *scene, uint32_t index, struct rta_error *error);

/* Makes the two arrays, with zeros in them. */
int mesh_allocate(struct mesh *mesh, uint32_t vertices, uint32_t triangles,
		  struct rta_error *error);

void scene_free(struct scene *scene);

uint64_t shape_triangles(const struct scene *scene, const struct shape *shape);

/* The triangles that are built, each shape once. */
uint64_t scene_triangles(const struct scene *scene);

/* The triangles that are seen, each instance counted. */
uint64_t scene_placed_triangles(const struct scene *scene);

/* A box around the finite triangles. Without any, it is the point at the origin. */
int scene_bounds(const struct scene *scene, struct bounds *bounds, struct rta_error *error);

/* Bits 0, 1 and 2 of @index choose the high side in x, y and z. */
struct vec bounds_corner(const struct bounds *bounds, unsigned int index);

static inline struct vec mesh_corner(const struct mesh *mesh, size_t triangle, unsigned int corner)
{
	return vec_load(&mesh->positions[3 * (size_t)mesh->indices[3 * triangle + corner]]);
}

#endif
