/* SPDX-License-Identifier: MIT */
/* The two searches behind the point queries, which are compiled once for each instruction set. */
#ifndef RTA_POINTS_SEARCH_H
#define RTA_POINTS_SEARCH_H

#include <rtaccel/points.h>

#include "accel/image.h"
#include "core/host-scene.h"

/* One thread's view of a scene. */
struct rta_point_scene {
	const struct rta_host_scene *host;
	uint32_t mask;

	/* The last BLAS that was looked up, since that can take a lock. */
	rta_address root;
	const struct rta_image *blas;
};

/* Both expect a valid point and the mode of rta_fpenv_enter(). Cancellation cuts them short. */
typedef void rta_find_closest(struct rta_point_scene *scene, const float point[3], float radius,
			      struct rta_closest_point *result);
typedef bool rta_is_inside(struct rta_point_scene *scene, const float point[3]);

rta_find_closest rta_find_closest_portable, rta_find_closest_avx2;
rta_is_inside rta_is_inside_portable, rta_is_inside_avx2;

#ifdef RTA_POINTS_AVX2
#define KERNEL(name) name##_avx2
#else
#define KERNEL(name) name##_portable
#endif

static inline bool is_cancelled(const struct rta_point_scene *scene)
{
	return atomic_load_explicit(scene->host->cancelled, memory_order_relaxed);
}

/* The BLAS of @instance, or NULL if the query leaves the instance out. */
static inline const struct rta_image *instance_blas(struct rta_point_scene *scene,
						    const struct rta_instance_leaf *instance)
{
	if (!(instance->mask & scene->mask) || instance->flags & RTA_INSTANCE_LEAF_AABBS ||
	    is_cancelled(scene))
		return NULL;
	if (instance->root != scene->root) {
		scene->root = instance->root;
		scene->blas = rta_host_scene_blas(scene->host, instance->root - RTA_ROOT_OFFSET);
	}
	return scene->blas;
}

#endif
