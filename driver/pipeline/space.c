// SPDX-License-Identifier: MIT
/* Object-space rays and matrices, in the operations of docs/arithmetic.md. */
#include "pipeline/space.h"

#include <string.h>

#include <rtaccel/structure.h>

#include "base/flush.h"
#include "base/fpenv.h"
#include "base/util.h"

#define INFINITY_BITS 0x7f800000
#define LEAST_NUMBER_BITS 0x00800000

/* Three axes and an unused lane. */
typedef float axes __attribute__((vector_size(16)));
typedef int32_t axes_bits __attribute__((vector_size(16)));

static axes load(const float v[3])
{
	return (axes){ v[0], v[1], v[2] };
}

static axes column(const float matrix[3][4], int k)
{
	return (axes){ matrix[0][k], matrix[1][k], matrix[2][k] };
}

static void store(float v[3], axes x)
{
	memcpy(v, &x, 3 * sizeof(*v));
}

/*
 * A device skips an instance in which the ray overflows. Here an infinity becomes the largest
 * float, whose bits are one less, so that no NaN is made.
 */
static axes saturate(axes x)
{
	return rta_flush_vector(
		(axes)((axes_bits)x + (((axes_bits)x & INT32_MAX) == INFINITY_BITS)));
}

static axes apply_inverse(const struct rta_space_slot *slot, axes v)
{
	axes products[3];

	v = saturate(v);
	for (int k = 0; k < 3; k++)
		products[k] =
			saturate(rta_flush_product_vector(column(slot->world_to_object, k) * v[k]));
	return saturate(saturate(products[0] + products[1]) + products[2]);
}

static axes way_back(const struct rta_space_slot *slot)
{
	return saturate(-column(slot->object_to_world, 3));
}

__attribute__((noinline)) static void transform(const struct rta_space_slot *slot,
						struct rta_ray *ray)
{
	store(ray->origin, apply_inverse(slot, saturate(load(ray->origin)) + way_back(slot)));
	store(ray->direction, apply_inverse(slot, load(ray->direction)));
}

/* A product with 1 only flushes, and doing that to the bits needs no floating-point mode. */
static void apply_identity(const struct rta_ray *ray, struct rta_ray *result)
{
	const axes_bits is_distance = { 0, 0, 0, -1 };
	axes_bits halves[2];

	memcpy(halves, ray, sizeof(halves));
	for (int i = 0; i < 2; i++)
		halves[i] &= ((halves[i] & INT32_MAX) > LEAST_NUMBER_BITS) | is_distance;
	memcpy(result, halves, sizeof(halves));
}

__attribute__((noinline)) static void invert_translation(struct rta_space_slot *slot)
{
	const axes translation = apply_inverse(slot, way_back(slot));

	for (int r = 0; r < 3; r++)
		slot->world_to_object[r][3] = translation[r];
}

static int fill_slot(struct rta_space_slot *slot, struct rta_device *device, rta_address scene,
		     uint32_t instance, struct rta_error *error)
{
	static const struct rta_instance_desc plain = RTA_INSTANCE_INIT(0);
	struct rta_instance_info info;
	rta_fpenv saved;
	int ret = rta_read_instances(device, scene, &instance, 1, &info, error);

	if (ret)
		return ret;
	slot->scene = scene;
	slot->instance = instance;
	slot->is_identity = !memcmp(info.desc.transform, plain.transform, sizeof(plain.transform));
	slot->contribution = info.desc.contribution;
	slot->flags = info.desc.flags;
	memcpy(slot->object_to_world, info.desc.transform, sizeof(slot->object_to_world));
	for (int r = 0; r < 3; r++)
		memcpy(slot->world_to_object[r], info.inverse[r], sizeof(info.inverse[r]));
	saved = rta_fpenv_enter();
	invert_translation(slot);
	rta_fpenv_leave(saved);
	return 0;
}

int rta_get_object_space(struct rta_space_cache *cache, struct rta_device *device,
			 rta_address scene, uint32_t instance, const struct rta_ray *ray,
			 struct rta_object_space *space, struct rta_error *error)
{
	struct rta_space_slot *slot = &cache->slots[instance % RTA_SPACE_CACHE_SLOTS];
	rta_fpenv saved;

	if (unlikely(slot->scene != scene || slot->instance != instance)) {
		int ret = fill_slot(slot, device, scene, instance, error);

		if (ret)
			return ret;
	}
	memcpy(space->object_to_world, slot->object_to_world, sizeof(space->object_to_world));
	memcpy(space->world_to_object, slot->world_to_object, sizeof(space->world_to_object));
	space->contribution = slot->contribution;
	space->flags = slot->flags;
	memset(space->reserved, 0, sizeof(space->reserved));
	if (slot->is_identity) {
		apply_identity(ray, &space->ray);
		return 0;
	}
	space->ray = *ray;
	saved = rta_fpenv_enter();
	transform(slot, &space->ray);
	rta_fpenv_leave(saved);
	return 0;
}
