/* SPDX-License-Identifier: MIT */
/* Draco's decoder, for C. */
#ifndef SCENE_GLTF_DRACO_H
#define SCENE_GLTF_DRACO_H

#include <rtaccel/device.h>

#ifdef __cplusplus
extern "C" {
#endif

struct draco_mesh;

struct draco_counts {
	uint32_t vertices, triangles;
};

/* What the header declares, without decoding. Vertices at seams are counted only once. */
bool draco_declared_counts(const char *data, size_t size, struct draco_counts *counts);

int draco_decode(const char *data, size_t size, struct draco_mesh **mesh,
		 struct draco_counts *counts, struct rta_error *error);
void draco_free(struct draco_mesh *mesh);

/* Three for each triangle. */
void draco_get_indices(const struct draco_mesh *mesh, uint32_t *indices);

/* @components for each vertex, not normalized. Returns false if there is no such attribute. */
bool draco_get_attribute(struct draco_mesh *mesh, uint32_t id, int components, double *values);

#ifdef __cplusplus
}
#endif

#endif
