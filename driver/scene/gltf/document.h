/* SPDX-License-Identifier: MIT */
/*
 * tinygltf's view of a glTF document, for C. What a getter hands out lives as long
 * as the document. A getter checks its index, so no other code needs to.
 */
#ifndef SCENE_GLTF_DOCUMENT_H
#define SCENE_GLTF_DOCUMENT_H

#include <rtaccel/device.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of an index that the file leaves out. */
#define GLTF_NONE (-1)

struct gltf_document;

struct gltf_indices {
	const int *at;
	size_t count;
};

struct gltf_numbers {
	const double *at;
	size_t count; /* zero if the file leaves them out */
};

struct gltf_node {
	struct gltf_indices children;
	struct gltf_numbers matrix, translation, rotation, scale, weights;
	int mesh, skin;
};

struct gltf_mesh {
	size_t primitive_count;
	struct gltf_numbers weights;
};

struct gltf_primitive {
	int mode, indices, material;
	size_t target_count;
	const void *source; /* for gltf_attribute() and gltf_target_position() */
};

struct gltf_skin {
	struct gltf_indices joints;
	int inverse_bind_matrices;
};

/* Where some numbers are, and their componentType. */
struct gltf_location {
	int view, type;
	uint64_t offset;
};

struct gltf_accessor {
	struct gltf_location values, sparse_indices, sparse_values;
	uint64_t count, sparse_count;
	int components;
	bool normalized;
};

struct gltf_view {
	int buffer;
	uint64_t offset, length, stride;
};

struct gltf_material {
	struct gltf_numbers color;
	int texture, texcoord; /* of the base colour */
	bool is_masked;
	double cutoff;
};

struct gltf_texture {
	int image;
	int wrap[2], mag_filter; /* OpenGL's constants */
};

/* Buffer view @placeholder_view only stands in for a missing one. See source.c. */
int gltf_document_parse(const char *json, int placeholder_view, struct gltf_document **document,
			struct rta_error *error);
void gltf_document_free(struct gltf_document *document);

/* The roots of the default scene, or else of the first. */
int gltf_get_roots(const struct gltf_document *document, struct gltf_indices *roots,
		   struct rta_error *error);

int gltf_get_node(const struct gltf_document *document, int index, struct gltf_node *node,
		  struct rta_error *error);
int gltf_get_mesh(const struct gltf_document *document, int index, struct gltf_mesh *mesh,
		  struct rta_error *error);
int gltf_get_skin(const struct gltf_document *document, int index, struct gltf_skin *skin,
		  struct rta_error *error);
int gltf_get_accessor(const struct gltf_document *document, int index,
		      struct gltf_accessor *accessor, struct rta_error *error);
int gltf_get_view(const struct gltf_document *document, int index, struct gltf_view *view,
		  struct rta_error *error);
int gltf_get_material(const struct gltf_document *document, int index,
		      struct gltf_material *material, struct rta_error *error);
int gltf_get_texture(const struct gltf_document *document, int index, struct gltf_texture *texture,
		     struct rta_error *error);

/* These three take only indices below the counts that the getters have given. */
struct gltf_primitive gltf_get_primitive(const struct gltf_document *document, int mesh,
					 size_t index);
int gltf_attribute(const struct gltf_primitive *primitive, const char *name);
int gltf_target_position(const struct gltf_primitive *primitive, size_t target);

/* Returns the bytes in memory from malloc(), or NULL. */
void *gltf_decode_base64(const char *text, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
