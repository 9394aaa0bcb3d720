/* SPDX-License-Identifier: MIT */
/* A scene's acceleration structures, on a device. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "scene/model.h"

struct rta_scene {
	const struct rta_model *model;
	struct rta_device *device;
	struct rta_buffer **structures; /* one for each shape, then the top level */
	rta_address address;		/* what to trace */
};

/* Builds and compacts every structure. Each instance's hit group is its kind of surface. */
int rta_scene_build(struct rta_device *device, const struct rta_model *model, uint32_t build_flags,
		    struct rta_scene *scene, struct rta_error *error);

/* Deserializes a saved scene's structures, and builds those of any other. */
int rta_scene_load(struct rta_device *device, const struct rta_model *model,
		   struct rta_scene *scene, struct rta_error *error);

/* Call it before the device is closed. A stage that is all zeros, or failed, needs none. */
void rta_scene_close(struct rta_scene *scene);

/* The device memory that the structures take. */
uint64_t rta_scene_bytes(const struct rta_scene *scene);

/*
 * Serializes structure @index into a new host buffer. Shape i stands in the top
 * level as the address (i + 1) * 256, so that every device gives the same bytes.
 */
int scene_serialize(const struct rta_scene *scene, uint32_t index, struct rta_buffer **serialized,
		    struct rta_error *error);

#endif
