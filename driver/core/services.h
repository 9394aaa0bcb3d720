/* SPDX-License-Identifier: MIT */
/* What the library's own clients of the API may use of a device, beyond the public calls. */
#ifndef RTA_CORE_SERVICES_H
#define RTA_CORE_SERVICES_H

#include "core/device.h"

/* A job for this pool may call the library, since whoever offers it holds no pin and no buffer. */
static inline struct rta_pool *rta_device_pool(const struct rta_device *device)
{
	return device->core.pool;
}

static inline struct rta_stack_cache *rta_device_stacks(struct rta_device *device)
{
	return &device->stacks;
}

#endif
