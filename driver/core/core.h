/* SPDX-License-Identifier: MIT */
/* What all threads and queues of a device share, and run their commands on. */
#ifndef RTA_CORE_CORE_H
#define RTA_CORE_CORE_H

#include "core/heap.h"
#include "core/registry.h"
#include "core/scheduler.h"
#include "core/validation.h"

/* The first members are read by every trace, and the last ones change with every command. */
struct rta_core {
	struct rta_pool *pool;
	struct rta_identity identity;
	struct rta_validation validation;
	struct rta_pins pins;
	struct rta_scheduler scheduler;
	struct rta_heaps heaps;
	struct rta_registry registry;

	/* When the device last dropped its cached tree blocks, on the registry's clock. */
	_Atomic uint64_t cache_invalidated_at;
};

static inline bool rta_has_feature(const struct rta_core *core, enum rta_features feature)
{
	return core->identity.features & feature;
}

#endif
