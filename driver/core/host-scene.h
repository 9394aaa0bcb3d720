/* SPDX-License-Identifier: MIT */
/* A pinned scene's images in the host's memory, for queries that the device has no part in. */
#ifndef RTA_CORE_HOST_SCENE_H
#define RTA_CORE_HOST_SCENE_H

#include "core/pins.h"

struct rta_host_scene {
	const void *tlas; /* its image, or NULL for the null scene */
	struct rta_pool *pool;
	const atomic_bool *cancelled;

	struct rta_core *core;
	struct rta_pin pin;
};

/* After earlier work, pins the scene at @address. Until it is closed, wait for nothing. */
int rta_host_scene_open(struct rta_host_scene *scene, struct rta_device *device,
			rta_address address, struct rta_error *error);
void rta_host_scene_close(const struct rta_host_scene *scene);

/* The image of the scene's BLAS at @address. Any thread may ask. */
const void *rta_host_scene_blas(const struct rta_host_scene *scene, rta_address address);

#endif
