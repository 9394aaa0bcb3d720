// SPDX-License-Identifier: MIT
/* Opening, closing and resetting devices. */
#include "config.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "core/backends.h"
#include "core/handle.h"
#include "core/verify.h"

const char *rta_version(void)
{
	return PACKAGE_VERSION;
}

static int start_pool(struct rta_device *device, struct rta_options *options,
		      struct rta_error *error)
{
	uint64_t threads = 1;
	cpu_set_t usable;
	int ret;

	if (!sched_getaffinity(0, sizeof(usable), &usable))
		threads = MIN(CPU_COUNT(&usable), RTA_MAX_THREADS);
	ret = rta_option_number(options, "threads", "RTACCEL_THREADS", 1, RTA_MAX_THREADS, &threads,
				error);
	if (!ret)
		ret = rta_pool_create(threads, &device->engine.pool, error);
	device->host =
		(struct rta_backend_host){ device->engine.pool, &device->engine.port.cancelled };
	return ret;
}

static int identify(struct rta_device *device, struct rta_error *error)
{
	struct rta_identity *identity = &device->identity;
	int ret = rta_port_identify(&device->engine.port, identity, error);

	if (ret)
		return ret;
	if (identity->magic != RTA_ABI_MAGIC)
		return rta_fail(error, -EPROTO, "what answered is not an rtaccel device");
	if (identity->abi_version != RTA_ABI_VERSION || identity->tree_version != RTA_TREE_VERSION)
		return rta_fail(
			error, -EPROTO,
			"the device has ABI %u and tree format %u, but the driver has %u and %u; "
			"build both from one release",
			identity->abi_version, identity->tree_version, RTA_ABI_VERSION,
			RTA_TREE_VERSION);
	return 0;
}

static int open_backend(struct rta_device *device, const char *kind, struct rta_options *options,
			struct rta_error *error)
{
	struct rta_backend **backend = &device->engine.port.backend;
	const struct rta_backend_ops *ops;
	uint64_t verify = 0;
	int ret;

	ret = rta_backend_find(kind, &ops, error);
	if (!ret)
		ret = rta_option_number(options, "verify", "RTACCEL_VERIFY", 0, 1, &verify, error);
	if (!ret)
		ret = ops->open(&device->host, options, backend, error);
	if (ret)
		return ret;

	ret = rta_options_check_all_taken(options, error);
	if (!ret)
		ret = identify(device, error);
	if (!ret && verify)
		ret = rta_verify_wrap(&device->host, device->identity.memory_size, backend, error);
	if (ret)
		ops->close(*backend);
	return ret;
}

static void release_engine(struct rta_engine *engine)
{
	rta_registry_release(&engine->registry);
	rta_heaps_release(&engine->heaps);
	engine->port.backend->ops->close(engine->port.backend);
}

/* Cuts @name up in place. */
static int start(struct rta_device *device, char *name, struct rta_error *error)
{
	struct rta_engine *engine = &device->engine;
	const char *kind = strsep(&name, ":");
	struct rta_options options;
	int ret;

	ret = rta_options_parse(&options, name, error);
	if (!ret)
		ret = start_pool(device, &options, error);
	if (ret)
		return ret;
	ret = open_backend(device, kind, &options, error);
	if (ret)
		goto err_pool;
	rta_heaps_init(&engine->heaps, engine->port.backend->memory, device->identity.memory_size);
	ret = rta_rings_start(&device->rings, engine, error);
	if (ret)
		goto err_engine;
	return 0;

err_engine:
	release_engine(engine);
err_pool:
	rta_pool_destroy(engine->pool);
	return ret;
}

int rta_device_open(const char *name, struct rta_device **device, struct rta_error *error)
{
	rta_fpenv saved = rta_fpenv_enter();
	char *text;
	int ret;

	if (!name)
		name = getenv("RTACCEL_DEVICE");
	if (!name || !*name)
		name = "soft";
	text = strdup(name);
	*device = calloc(1, sizeof(**device));
	ret = text && *device ? start(*device, text, error) : rta_fail_memory(error);
	free(text);
	if (ret) {
		rta_error_prefix(error, "device \"%s\"", name);
		free(*device);
		*device = NULL;
	}
	rta_fpenv_leave(saved);
	return ret;
}

void rta_device_close(struct rta_device *device)
{
	if (!device)
		return;
	rta_device_cancel(device);
	rta_rings_stop(&device->rings);
	release_engine(&device->engine);
	rta_pool_destroy(device->engine.pool);
	free(device);
}

void rta_device_cancel(struct rta_device *device)
{
	atomic_store(&device->engine.port.cancelled, true);
}

int rta_device_reset(struct rta_device *device, struct rta_error *error)
{
	rta_fpenv saved;
	int ret;

	rta_device_cancel(device);
	saved = rta_rings_borrow_engine(&device->rings);
	ret = rta_port_reset(&device->engine.port, error);
	rta_rings_return_engine(&device->rings, saved);
	return ret;
}

const char *rta_device_description(const struct rta_device *device)
{
	return device->engine.port.backend->description;
}

const struct rta_identity *rta_device_identity(const struct rta_device *device)
{
	return &device->identity;
}

int rta_read_counters(struct rta_device *device, struct rta_counters *counters,
		      struct rta_error *error)
{
	rta_fpenv saved = rta_rings_borrow_engine(&device->rings);
	int ret = rta_port_counters(&device->engine.port, counters, error);

	rta_rings_return_engine(&device->rings, saved);
	return ret;
}
