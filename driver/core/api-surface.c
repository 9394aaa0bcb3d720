// SPDX-License-Identifier: MIT
/* Position fetch: from a hit to its triangle, which is read from the host's image of its BLAS. */
#include <stdlib.h>

#include "accel/surface.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "core/host-scene.h"
#include "core/registry.h"

/* Threads that ask at once each make the index, and all but one drop theirs, so none waits. */
static const uint32_t *find_leaf_index(struct rta_structure *blas)
{
	uint32_t *index = blas->leaf_index, *made;

	if (likely(index))
		return index;
	made = rta_accel_index_leaves(rta_structure_image(blas));
	if (!made || atomic_compare_exchange_strong(&blas->leaf_index, &index, made))
		return made;
	free(made);
	return index;
}

static int read_surface(const struct rta_bound_scene *scene, const struct rta_hit *hit,
			struct rta_surface *surface, struct rta_error *error)
{
	const struct rta_instance_desc *instance =
		scene ? rta_accel_stored_instance(scene->image, hit->instance) : NULL;

	if (instance && instance->structure) {
		struct rta_structure *blas = rta_scene_blas(scene, instance->structure - 1);
		const uint32_t *index = find_leaf_index(blas);

		if (!index)
			return rta_fail_memory(error);
		if (rta_accel_get_triangle(rta_structure_image(blas), index, hit,
					   surface->vertices)) {
			rta_place_surface(instance->transform, hit, surface);
			return 0;
		}
	}
	return rta_fail(error, -EINVAL,
			"the scene has no triangle %u in geometry %u of instance %u",
			hit->primitive, (unsigned int)hit->geometry, (unsigned int)hit->instance);
}

__attribute__((noinline)) static int read_surfaces(const struct rta_bound_scene *scene,
						   const struct rta_hit *hits, uint32_t count,
						   struct rta_surface *surfaces,
						   struct rta_error *error)
{
	int ret = 0;

	for (uint32_t i = 0; i < count && !ret; i++) {
		surfaces[i] = (struct rta_surface){ 0 };
		if (hits[i].status == RTA_HIT_TRIANGLE || hits[i].status == RTA_CANDIDATE_TRIANGLE)
			ret = read_surface(scene, &hits[i], &surfaces[i], error);
		if (ret == -EINVAL)
			rta_error_prefix(error, "hits[%u]", i);
	}
	return ret;
}

int rta_read_surfaces(struct rta_device *device, rta_address scene, const struct rta_hit *hits,
		      uint32_t count, struct rta_surface *surfaces, struct rta_error *error)
{
	struct rta_host_scene host;
	rta_fpenv saved;
	int ret;

	if (count && (!hits || !surfaces))
		return rta_fail(error, -EINVAL, "%s is NULL", hits ? "surfaces" : "hits");
	ret = rta_host_scene_open(&host, device, scene, error);
	if (ret)
		return ret;
	saved = rta_fpenv_enter();
	ret = read_surfaces(host.pin.scene, hits, count, surfaces, error);
	rta_fpenv_leave(saved);
	rta_host_scene_close(&host);
	return ret;
}

void rta_bounce_origin(const struct rta_surface *surface, const float direction[3], float origin[3])
{
	const float *normal = surface->normal;
	const float lift =
		normal[0] * direction[0] + normal[1] * direction[1] + normal[2] * direction[2] < 0 ?
			-surface->clearance :
			surface->clearance;

	for (int k = 0; k < 3; k++)
		origin[k] = surface->position[k] + lift * normal[k];
}
