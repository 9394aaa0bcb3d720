/* SPDX-License-Identifier: MIT */
/* A scene's structures, to and from the bytes that a saved scene holds. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "scene/model.h"

/*
 * Serializes structure @index into a new host buffer. BLAS i stands in the TLAS as
 * the address (i + 1) * 256, so that every device gives the same bytes.
 */
int scene_serialize(const struct rta_scene *scene, uint32_t index, struct rta_buffer **serialized,
		    struct rta_error *error);

/* Makes every structure from the bytes that the scene's model has saved. */
int scene_deserialize(struct rta_scene *scene, struct rta_error *error);

#endif
