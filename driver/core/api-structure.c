// SPDX-License-Identifier: MIT
/* Questions about structures. */
#include "base/error.h"
#include "core/handle.h"

int rta_get_prebuild_info(const struct rta_build_inputs *inputs, struct rta_prebuild_info *info,
			  struct rta_error *error)
{
	return rta_accel_prebuild(inputs, info, error);
}

enum rta_identifier_status rta_check_identifier(uint32_t type,
						const struct rta_driver_identifier *identifier)
{
	return type ? RTA_IDENTIFIER_UNSUPPORTED_TYPE : rta_accel_check_identifier(identifier);
}

static int read_instances(const struct rta_registry *registry, rta_address scene,
			  const uint32_t *indices, uint32_t count, struct rta_instance_info *infos,
			  struct rta_error *error)
{
	struct rta_structure *top;
	int ret = rta_registry_find_resident(registry, "scene", scene, RTA_TOP_LEVEL, &top, error);

	if (ret)
		return ret;
	for (uint32_t i = 0; i < count; i++) {
		if (indices[i] >= top->info.count)
			return rta_fail(error, -EINVAL,
					"indices[%u] is %u, but the scene has %u instances", i,
					indices[i], top->info.count);
	}
	for (uint32_t i = 0; i < count; i++)
		rta_accel_get_instance(rta_structure_image(top), indices[i], &infos[i]);
	return 0;
}

int rta_read_instances(struct rta_device *device, rta_address scene, const uint32_t *indices,
		       uint32_t count, struct rta_instance_info *infos, struct rta_error *error)
{
	rta_fpenv saved = rta_rings_borrow_engine(&device->rings);
	int ret = read_instances(&device->engine.registry, scene, indices, count, infos, error);

	rta_rings_return_engine(&device->rings, saved);
	return ret;
}
