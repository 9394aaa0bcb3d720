// SPDX-License-Identifier: MIT
/* Questions about structures. */
#include "core/device.h"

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

static int read_instances(const void *tlas, const uint32_t *indices, uint32_t count,
			  struct rta_instance_info *infos, struct rta_error *error)
{
	struct rta_accel_info info;
	rta_fpenv saved;

	rta_accel_describe(tlas, &info);
	for (uint32_t i = 0; i < count; i++) {
		if (indices[i] >= info.count)
			return rta_fail(error, -EINVAL,
					"indices[%u] is %u, but the scene has %u instances", i,
					indices[i], info.count);
	}
	saved = rta_fpenv_enter();
	for (uint32_t i = 0; i < count; i++)
		rta_accel_get_instance(tlas, indices[i], &infos[i]);
	rta_fpenv_leave(saved);
	return 0;
}

static int find_tlas(const struct rta_run *run, rta_address scene, struct rta_structure **tlas,
		     struct rta_error *error)
{
	struct rta_structure_record record;
	int ret = rta_registry_copy(&run->core->registry, "scene", scene, RTA_TOP_LEVEL, &record,
				    error);

	return ret ? ret : rta_run_find_structure(run, "scene", scene, tlas, error);
}

int rta_read_instances(struct rta_device *device, rta_address scene, const uint32_t *indices,
		       uint32_t count, struct rta_instance_info *infos, struct rta_error *error)
{
	struct rta_structure *tlas;
	struct rta_call call;
	struct rta_pin pin;
	int ret = rta_device_enter(device, error);

	if (ret)
		return ret;
	/* Shaders ask about the scene that they trace, from many threads, which needs no lock. */
	if (rta_pin_try(&device->core.pins, scene, &pin)) {
		ret = read_instances(pin.scene->image, indices, count, infos, error);
		rta_unpin(&pin);
		return ret;
	}
	ret = rta_call_to_read(&call, device, scene, error);
	if (ret)
		return ret;
	ret = find_tlas(&call.run, scene, &tlas, error);
	if (!ret)
		ret = read_instances(rta_structure_image(tlas), indices, count, infos, error);
	return rta_call_end(&call, ret, error);
}
