/* SPDX-License-Identifier: MIT */
/*
 * The glTF 2.0 reader. tinygltf parses the core of the document. It leaves
 * extensions as plain JSON, and would load every buffer and image, so those are
 * taken from the JSON itself, and only when a mesh needs them.
 */
#ifndef SCENE_GLTF_GLTF_H
#define SCENE_GLTF_GLTF_H

#include <jansson.h>

#include "scene/gltf/document.h"
#include "scene/import.h"
#include "scene/util.h"

#define GLTF_DRACO "KHR_draco_mesh_compression"

struct gltf {
	struct import *import;
	json_t *json;
	struct gltf_document *document;
	struct bytes binary_chunk;

	/* One for each of the file's, empty until it is needed. */
	struct input *buffers, *decoded_views;
	struct loaded_image {
		bool is_loaded;
		uint32_t number; /* among those of the model */
	} * images;
	size_t image_room;
};

/* Puts the place of a failure before its message, and passes @ret on. */
#define blame(error, ret, format, ...) \
	((ret) ? failure(error, ret, format ": %s", __VA_ARGS__, (error)->message) : 0)

/* An entry of one of the document's top-level arrays, or NULL. */
static inline json_t *gltf_entry(const struct gltf *gltf, const char *array, int index)
{
	return json_array_get(json_object_get(gltf->json, array), index);
}

static inline size_t gltf_count(const struct gltf *gltf, const char *array)
{
	return json_array_size(json_object_get(gltf->json, array));
}

/* @object may be NULL, and so may the result. */
static inline json_t *gltf_extension(const json_t *object, const char *name)
{
	return json_object_get(json_object_get(object, "extensions"), name);
}

/* GLTF_NONE if @object has no such index. */
static inline int gltf_index(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_integer(value) ? (int)json_integer_value(value) : GLTF_NONE;
}

/* source.c: sets @json, @binary_chunk and @document. Returns -EPROTO for glTF 1. */
int gltf_parse(struct gltf *gltf, struct bytes contents, struct rta_error *error);

/* checks.c: refuses what tinygltf would pass over without a word. */
int gltf_check_types(const struct gltf *gltf, struct rta_error *error);
int gltf_check_extensions(const struct gltf *gltf, struct rta_error *error);

/* buffers.c */
int gltf_open_uri(struct gltf *gltf, const char *uri, struct input *input, struct rta_error *error);

/* Sets @stride, unless that is NULL, if the view has one. */
int gltf_view_bytes(struct gltf *gltf, int index, struct bytes *bytes, uint64_t *stride,
		    struct rta_error *error);

/* accessors.c */
struct gltf_array {
	double *values; /* for the caller to free, after a failure too */
	size_t count;
	int components; /* of each element */
};

int gltf_array_allocate(struct gltf *gltf, struct gltf_array *array, uint64_t count, int components,
			struct rta_error *error);

/* Scales integers to [0, 1] or [-1, 1] if the accessor says so. */
void gltf_array_normalize(struct gltf_array *array, const struct gltf_accessor *accessor);

/* Refuses elements of other than @components numbers, unless that is 0. */
int gltf_read_accessor(struct gltf *gltf, int index, int components, struct gltf_array *array,
		       struct rta_error *error);

/* primitives.c */
struct primitive {
	struct gltf *gltf;
	struct gltf_primitive source;
	struct draco_mesh *draco; /* NULL unless it is compressed */
	const json_t *draco_attributes;
	struct soup soup;
};

/* Reads the triangles and their vertices. Call primitive_close() even after a failure. */
int primitive_open(struct gltf *gltf, int mesh, size_t index, struct primitive *primitive,
		   struct rta_error *error);

/* Reads an element for each vertex. Leaves @array->values NULL if there is no such attribute. */
int primitive_read(struct primitive *primitive, const char *attribute, int components,
		   struct gltf_array *array, struct rta_error *error);
void primitive_close(struct primitive *primitive);

/* deform.c */
int primitive_morph(struct primitive *primitive, struct gltf_numbers weights,
		    struct rta_error *error);

struct pose {
	struct transform *joints; /* from the mesh's space to the world; for the caller to free */
	size_t joint_count;
};

/* @world has the transform of each node. */
int gltf_read_pose(struct gltf *gltf, int index, const struct transform *world, struct pose *pose,
		   struct rta_error *error);

/* Gives each vertex's place in the world. @unskinned moves those that no joint does. */
int primitive_skin(struct primitive *primitive, const struct pose *pose,
		   const struct transform *unskinned, struct gltf_array *posed,
		   struct rta_error *error);

/* materials.c: sets the soup's colour and, if masks are wanted, its mask. */
int primitive_read_material(struct primitive *primitive, struct rta_error *error);

/* images.c: gives the image's number in the model, or NO_IMAGE if it has no alpha. */
int gltf_read_image(struct gltf *gltf, int index, uint32_t *image, struct rta_error *error);

/* meshes.c */
struct mesh_request {
	int mesh;
	struct gltf_numbers weights;
	const struct pose *pose;      /* NULL without a skin */
	const struct transform *node; /* in the world */
};

/* Makes a BLAS of a mesh. @is_in_world says whether its skin has already placed it. */
int gltf_add_mesh(struct gltf *gltf, const struct mesh_request *request, uint32_t *blas,
		  bool *is_in_world, struct rta_error *error);

/* nodes.c: adds the instances of the default scene. */
int gltf_add_scene(struct gltf *gltf, struct rta_error *error);

#endif
