/* SPDX-License-Identifier: MIT */
/* Object-space rays and matrices, in the operations of docs/arithmetic.md. */
#include "pipeline/space.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/flush.h"
#include "base/fpenv.h"

/* A device skips an instance in which the ray overflows. Here that saturates, so makes no NaN. */
static float saturate(float x)
{
	if (fabsf(x) > FLT_MAX)
		return copysignf(FLT_MAX, x);
	return rta_flush(x);
}

static float product(float a, float b)
{
	return saturate(rta_flush_product(a * saturate(b)));
}

static float dot(const float row[3], const float v[3])
{
	return saturate(saturate(product(row[0], v[0]) + product(row[1], v[1])) +
			product(row[2], v[2]));
}

__attribute__((noinline)) static void transform(const struct rta_instance_info *info,
						const struct rta_ray *ray,
						struct rta_object_space *space)
{
	float back[3], moved[3];

	for (int k = 0; k < 3; k++) {
		back[k] = saturate(-info->desc.transform[k][3]);
		moved[k] = saturate(ray->origin[k]) + back[k];
	}
	for (int r = 0; r < 3; r++) {
		space->ray.origin[r] = dot(info->inverse[r], moved);
		space->ray.direction[r] = dot(info->inverse[r], ray->direction);
		memcpy(space->world_to_object[r], info->inverse[r], sizeof(info->inverse[r]));
		space->world_to_object[r][3] = dot(info->inverse[r], back);
	}
}

int rta_get_object_space(struct rta_space_cache *cache, struct rta_device *device,
			 rta_address scene, uint32_t instance, const struct rta_ray *ray,
			 struct rta_object_space *space, struct rta_error *error)
{
	struct rta_space_slot *slot = &cache->slots[instance % RTA_SPACE_CACHE_SLOTS];
	const struct rta_instance_desc *desc = &slot->info.desc;
	rta_fpenv saved;

	if (slot->scene != scene || slot->instance != instance) {
		int ret = rta_read_instances(device, scene, &instance, 1, &slot->info, error);

		slot->scene = ret ? 0 : scene;
		slot->instance = instance;
		if (ret)
			return ret;
	}
	*space = (struct rta_object_space){ .ray = *ray,
					    .contribution = desc->contribution,
					    .flags = desc->flags };
	memcpy(space->object_to_world, desc->transform, sizeof(desc->transform));

	saved = rta_fpenv_enter();
	transform(&slot->info, ray, space);
	rta_fpenv_leave(saved);
	return 0;
}
