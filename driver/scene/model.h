/* SPDX-License-Identifier: MIT */
/* Making a model by hand, and measuring one. The library shares these with the command. */
#ifndef SCENE_MODEL_H
#define SCENE_MODEL_H

#include <rtaccel/scene.h>

#include "scene/vector.h"

struct bounds {
	struct vec low, high;
};

#define EMPTY_BOUNDS \
	((struct bounds){ { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } })

/* Makes the three arrays, with zeros in them. rta_model_free() frees them. */
int model_allocate(struct rta_model *model, uint32_t meshes, uint32_t blases, uint32_t instances,
		   struct rta_error *error);

/* Makes BLAS @index from the mesh of the same index alone. */
int model_make_simple_blas(struct rta_model *model, uint32_t index, struct rta_error *error);

/* Makes the two arrays, with zeros in them. */
int mesh_allocate(struct rta_model_mesh *mesh, uint32_t vertices, uint32_t triangles,
		  struct rta_error *error);

/* Starts a scene, with room for its structures. rta_scene_close() undoes it, even if it failed. */
int scene_allocate(struct rta_scene *scene, struct rta_device *device,
		   const struct rta_model *model, struct rta_error *error);

/* The inputs of the TLAS, once the BLASes are there, for the caller to free. NULL is no memory. */
struct rta_instance_desc *scene_describe_instances(const struct rta_scene *scene);

/* The triangles that are built, each BLAS once. */
uint64_t model_triangles(const struct rta_model *model);

/* The triangles that are seen, each instance counted. */
uint64_t model_placed_triangles(const struct rta_model *model);

/* The mesh that a hit names, or NULL. A saved structure may name one that its file lacks. */
const struct rta_model_mesh *model_find_mesh(const struct rta_model *model, uint32_t instance,
					     uint32_t geometry);

static inline struct vec model_origin(const struct rta_model *model)
{
	return vec_load_double(model->origin);
}

/* From the eight numbers of a ray in the file's coordinates, in the order of the struct. */
static inline struct rta_ray ray_from_doubles(const double fields[8], const double origin[3])
{
	struct rta_ray ray = { .tmin = (float)fields[3], .tmax = (float)fields[7] };

	vec_store(ray.origin, vec_sub(vec_load_double(fields), vec_load_double(origin)));
	vec_store(ray.direction, vec_load_double(fields + 4));
	return ray;
}

/* Whether its conversion of axes and units is other than the identity. */
bool model_is_converted(const struct rta_model *model);

/* A box around the finite triangles. Without any, it is the point (0, 0, 0). */
int model_bounds(const struct rta_model *model, struct bounds *bounds, struct rta_error *error);

/* Leaves out a point that is not finite. */
static inline void bounds_include(struct bounds *b, struct vec p)
{
	if (!isfinite(p.x + p.y + p.z))
		return;
	b->low = vec_min(b->low, p);
	b->high = vec_max(b->high, p);
}

/* Bits 0, 1 and 2 of @index choose the high side in x, y and z. */
struct vec bounds_corner(const struct bounds *bounds, unsigned int index);

static inline struct vec mesh_corner(const struct rta_model_mesh *mesh, size_t triangle,
				     unsigned int corner)
{
	return vec_load(&mesh->positions[3 * (size_t)mesh->indices[3 * triangle + corner]]);
}

#endif
