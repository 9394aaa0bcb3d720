/* SPDX-License-Identifier: MIT */
/* Object-space rays and matrices, for shaders and ray queries. */
#ifndef RTA_PIPELINE_SPACE_H
#define RTA_PIPELINE_SPACE_H

#include <rtaccel/query.h>

#define RTA_SPACE_CACHE_SLOTS 64

/* The instances that were last asked for. Start with zeros. */
struct rta_space_cache {
	struct rta_space_slot {
		rta_address scene;
		uint32_t instance;
		bool is_identity;
		float object_to_world[3][4], world_to_object[3][4];
		uint32_t contribution, flags;
	} slots[RTA_SPACE_CACHE_SLOTS];
};

int rta_get_object_space(struct rta_space_cache *cache, struct rta_device *device,
			 rta_address scene, uint32_t instance, const struct rta_ray *ray,
			 struct rta_object_space *space, struct rta_error *error);

#endif
