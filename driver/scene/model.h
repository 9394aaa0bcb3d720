/* SPDX-License-Identifier: MIT */
/* A scene on the host, in plain arrays. docs/mesh-files.md says how files become one. */
#ifndef SCENE_MODEL_H
#define SCENE_MODEL_H

#include <rtaccel/rtaccel.h>

#include "scene/input.h"
#include "scene/vector.h"

/* Of a mesh whose file gives none. */
#define DEFAULT_COLOR vec(0.72, 0.62, 0.50)

/* Files give only plain surfaces. The last two kinds need shaders. */
enum surface_kind {
	SURFACE_PLAIN,
	SURFACE_TILED,
	SURFACE_LATTICE, /* alpha-tested */
	SURFACE_SPHERE,	 /* the unit sphere, in a mesh without triangles */
};

struct rta_model_mesh {
	float *positions;  /* three for each vertex */
	uint32_t *indices; /* three for each triangle */
	uint32_t vertex_count, triangle_count;
	float color[3];
	enum surface_kind kind;
};

/* What becomes a bottom-level structure. Geometry i is scene->meshes[meshes[i]]. */
struct rta_model_blas {
	uint32_t *meshes;
	uint32_t mesh_count;
};

struct rta_model_instance {
	float transform[3][4]; /* object to world */
	uint32_t blas;
};

struct rta_model {
	struct rta_model_mesh *meshes;
	struct rta_model_blas *blases;
	struct rta_model_instance *instances;
	uint32_t mesh_count, blas_count, instance_count;

	/* Only in the built-in scene: a colour for each instance, in place of its mesh's. */
	struct vec *colors;

	/* Only from a saved scene: each shape's serialized structure, then the top level's. */
	struct bytes *structures;
	struct input file; /* which those point into */
};

struct rta_model_options;

struct bounds {
	struct vec low, high;
};

/* Reads a mesh file or a saved scene. The message names the file. A failure leaves no scene. */
int rta_model_read(const char *path, const struct rta_model_options *options,
		   struct rta_model *model, struct rta_error *error);

/* scene_load() for the contents of a file, which must outlive the scene. */
int model_parse(const char *path, struct bytes contents, struct rta_model *model,
		struct rta_error *error);

/* Makes the three arrays, with zeros in them. */
int model_allocate(struct rta_model *model, uint32_t meshes, uint32_t blases, uint32_t instances,
		   struct rta_error *error);

/* Makes shape @index from the mesh of the same index alone. */
int model_make_simple_blas(struct rta_model *model, uint32_t index, struct rta_error *error);

/* Makes the two arrays, with zeros in them. */
int mesh_allocate(struct rta_model_mesh *mesh, uint32_t vertices, uint32_t triangles,
		  struct rta_error *error);

void rta_model_free(struct rta_model *model);

uint64_t blas_triangles(const struct rta_model *model, const struct rta_model_blas *blas);

/* The triangles that are built, each shape once. */
uint64_t model_triangles(const struct rta_model *model);

/* The triangles that are seen, each instance counted. */
uint64_t model_placed_triangles(const struct rta_model *model);

/* A box around the finite triangles. Without any, it is the point at the origin. */
int model_bounds(const struct rta_model *model, struct bounds *bounds, struct rta_error *error);

/* Bits 0, 1 and 2 of @index choose the high side in x, y and z. */
struct vec bounds_corner(const struct bounds *bounds, unsigned int index);

static inline struct vec mesh_corner(const struct rta_model_mesh *mesh, size_t triangle,
				     unsigned int corner)
{
	return vec_load(&mesh->positions[3 * (size_t)mesh->indices[3 * triangle + corner]]);
}

#endif
