/* SPDX-License-Identifier: MIT */
/* A scene in DXR's terms, which can be built on any device or given to the reference. */
#ifndef TESTS_SUPPORT_SCENE_H
#define TESTS_SUPPORT_SCENE_H

#include <rtaccel/rtaccel.h>

#include "reference.h"

/* The address that a scene's descriptors give to the first byte of its memory. */
#define SCENE_BASE 256

struct scene_blas {
	struct rta_geometry_desc *geometries;
	uint32_t count;
	uint32_t flags;
	bool unchanged; /* a refit leaves it alone */
};

/* Start with zeros. An instance's structure is a place in @blases plus 1, or 0. */
struct scene {
	uint8_t *memory;
	size_t size;
	struct scene_blas *blases;
	uint32_t blas_count;
	struct rta_instance_desc *instances;
	uint32_t instance_count;
	uint32_t flags;
};

void scene_free(struct scene *scene);

/* Copies @data to a multiple of 16 in the scene's memory. */
rta_address scene_store(struct scene *scene, const void *data, size_t size);

/* Returns the number by which instances name it. */
uint32_t scene_add_blas(struct scene *scene, uint32_t flags);

/* These three add a geometry to the last BLAS. */
void scene_add_geometry(struct scene *scene, const struct rta_geometry_desc *desc);
void scene_add_mesh(struct scene *scene, const struct rta_mesh *mesh);
void scene_add_aabbs(struct scene *scene, const struct rta_aabb *aabbs, uint32_t count,
		     uint32_t flags);

/* Returns an untransformed instance with a full mask, which is valid until the next is added. */
struct rta_instance_desc *scene_add_instance(struct scene *scene, uint32_t blas);

/* A scene as the reference sees it. */
struct scene_model {
	struct ref_scene scene;
	struct ref_blas *blases;
	uint32_t blas_count;
	struct ref_instance *instances;
};

/* An instance that would take triangles out of range loses its structure, in @scene too. */
void scene_model_init(struct scene_model *model, struct scene *scene);
void scene_model_free(struct scene_model *model);

/* Variations in how a scene is built, none of which may change a hit. */
enum scene_route {
	ROUTE_POINTERS = 0x1,	   /* descriptors are arrays of pointers */
	ROUTE_DEVICE_INPUTS = 0x2, /* inputs are in the device heap */
	ROUTE_MOVE = 0x4,	   /* refits go to another address */
	ROUTE_COPY = 0x8,	   /* builds are compacted if they allow it, and else cloned */
	ROUTE_SERIALIZE = 0x10,	   /* builds are serialized and loaded again */
	ROUTE_ALL = 0x1f,
};

/* A scene on a device: scene-build.c */
struct built_scene {
	struct rta_device *device;
	uint32_t route;
	struct rta_buffer **blases, *tlas;
	uint32_t blas_count;
	rta_address address;
};

void scene_build(struct built_scene *built, struct rta_device *device, const struct scene *scene,
		 uint32_t route);

/* Updates every structure to @scene, which must be a legal update of the one that was built. */
void scene_refit(struct built_scene *built, const struct scene *scene);
void built_scene_free(struct built_scene *built);

/* A buffer that starts as @data, unless that is NULL. */
struct rta_buffer *must_create_buffer(struct rta_device *device, enum rta_heap heap,
				      const void *data, uint64_t size);

#endif
