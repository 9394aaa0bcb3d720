/* SPDX-License-Identifier: MIT */
/* A scene's acceleration structures, on a device. */
#ifndef CLI_SCENE_STAGE_H
#define CLI_SCENE_STAGE_H

#include "cli/scene/scene.h"

struct stage {
	const struct scene *scene;
	struct rta_device *device;
	struct rta_buffer **structures; /* one for each shape, then the top level */
	rta_address top;		/* what to trace */
};

/* Builds and compacts every structure. Each instance's hit group is its kind of surface. */
int stage_build(struct stage *stage, const struct scene *scene, struct rta_device *device,
		uint32_t build_flags, struct rta_error *error);

/* Deserializes a saved scene's structures, and builds those of any other. */
int stage_load(struct stage *stage, const struct scene *scene, struct rta_device *device,
	       struct rta_error *error);

/* Call it before the device is closed. A stage that is all zeros, or failed, needs none. */
void stage_free(struct stage *stage);

/* The device memory that the structures take. */
uint64_t stage_bytes(const struct stage *stage);

/*
 * Serializes structure @index into a new host buffer. Shape i stands in the top
 * level as the address (i + 1) * 256, so that every device gives the same bytes.
 */
int stage_serialize(const struct stage *stage, uint32_t index, struct rta_buffer **serialized,
		    struct rta_error *error);

#endif
