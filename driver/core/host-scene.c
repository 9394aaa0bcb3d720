// SPDX-License-Identifier: MIT
#include "core/host-scene.h"

#include "core/cmd-trace.h"
#include "core/device.h"

/* Another thread may be half-way through rebuilding the scene; the reservation waits for it. */
static int pin_reserved(struct rta_device *device, rta_address address, struct rta_pin *pin,
			struct rta_error *error)
{
	struct rta_call call;
	int pinning, ret = rta_call_to_read(&call, device, address, error);

	if (ret)
		return ret;
	pinning = rta_pin_scene(&call.run, address, pin, error);
	ret = rta_call_end(&call, pinning, error);
	if (ret && !pinning)
		rta_unpin(pin);
	return ret;
}

int rta_host_scene_open(struct rta_host_scene *scene, struct rta_device *device,
			rta_address address, struct rta_error *error)
{
	struct rta_core *core = &device->core;
	int ret = rta_device_enter(device, error);

	*scene = (struct rta_host_scene){ .pool = core->pool,
					  .cancelled = &core->scheduler.cancelled,
					  .core = core };
	if (!ret)
		ret = rta_scheduler_check(&core->scheduler, error);
	if (!ret && address && !rta_pin_try(&core->pins, address, &scene->pin))
		ret = pin_reserved(device, address, &scene->pin, error);
	if (!ret && address)
		scene->tlas = scene->pin.scene->image;
	return ret;
}

void rta_host_scene_close(const struct rta_host_scene *scene)
{
	rta_unpin(&scene->pin);
}

const void *rta_host_scene_blas(const struct rta_host_scene *scene, rta_address address)
{
	struct rta_registry *registry = &scene->core->registry;
	struct rta_structure_record blas;

	/* The device heap is then one mapping. Shadows are allocated one by one. */
	if (rta_has_feature(scene->core, RTA_FEATURE_SHARED_MEMORY))
		return (const char *)scene->tlas + (int64_t)(address - scene->pin.scene->address);

	/* The pin keeps the BLAS registered, so this cannot fail. */
	rta_registry_copy(registry, NULL, address, RTA_BOTTOM_LEVEL, &blas, NULL);
	return rta_span_bytes(&blas.span);
}
