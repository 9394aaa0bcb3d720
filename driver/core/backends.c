// SPDX-License-Identifier: MIT
#include "config.h"

#include "core/backends.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"

#define SIM_MODULE "rtaccel-sim.so"

static int find_soft(const struct rta_backend_ops **ops, struct rta_error *error)
{
	(void)error;
	*ops = &rta_soft_ops;
	return 0;
}

/* The module is found from the library's own place, so an installation can be moved. */
static bool locate_sim_module(char *path, size_t size)
{
	static const char *const places[] = { PACKAGE "/" SIM_MODULE, SIM_MODULE };
	const char *slash;
	Dl_info library;

	if (!dladdr(places, &library))
		return false;
	slash = strrchr(library.dli_fname, '/');
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(path, size, "%.*s%s", slash ? (int)(slash + 1 - library.dli_fname) : 0,
			 library.dli_fname, places[i]);
		if (!access(path, F_OK))
			return true;
	}
	return false;
}

static int find_sim(const struct rta_backend_ops **ops, struct rta_error *error)
{
	const char *path = secure_getenv("RTACCEL_SIM_MODULE");
	char located[PATH_MAX];
	void *module;

	if (!path || !*path) {
		if (!locate_sim_module(located, sizeof(located)))
			return rta_fail(error, -ENODEV,
					"the module " SIM_MODULE " is missing; "
					"install Verilator and build rtaccel again");
		path = located;
	}
	/* It is never unloaded, since Verilator's runtime keeps state in each thread. */
	module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	if (!module)
		return rta_fail(error, -ENODEV, "%s", dlerror());
	*ops = dlsym(module, RTA_SIM_OPS_SYMBOL);
	dlclose(module);
	return *ops ? 0 : rta_fail(error, -ENODEV, "%s is not a sim module", path);
}

static int find_usb(const struct rta_backend_ops **ops, struct rta_error *error)
{
#ifdef HAVE_LIBUSB
	(void)error;
	*ops = &rta_usb_ops;
	return 0;
#else
	(void)ops;
	return rta_fail(error, -ENODEV,
			"this build has no libusb; install it and build rtaccel again");
#endif
}

static int find_vfio(const struct rta_backend_ops **ops, struct rta_error *error)
{
#ifdef HAVE_VFIO
	(void)error;
	*ops = &rta_vfio_ops;
	return 0;
#else
	(void)ops;
	return rta_fail(error, -ENODEV, "this build was configured without vfio");
#endif
}

static const struct {
	const char *name;
	int (*find)(const struct rta_backend_ops **ops, struct rta_error *error);
} kinds[] = {
	{ "soft", find_soft },
	{ "sim", find_sim },
	{ "usb", find_usb },
	{ "vfio", find_vfio },
};

int rta_backend_find(const char *kind, const struct rta_backend_ops **ops, struct rta_error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(kind, kinds[i].name))
			return kinds[i].find(ops, error);
	}
	return rta_fail(error, -ENODEV, "no such device; there are soft, sim, usb and vfio");
}

void rta_list_devices(rta_device_visitor *visit, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct rta_backend_ops *ops;

		if (!kinds[i].find(&ops, NULL))
			ops->list(visit, context);
	}
}

int rta_backend_download(struct rta_backend *backend, uint64_t tag, rta_address address,
			 uint64_t size, void *bytes, struct rta_error *error)
{
	const struct rta_cmd_download command = {
		.header = { RTA_OP_DOWNLOAD, 0, sizeof(command), tag },
		.address = address,
		.length = size,
	};
	struct rta_request request = {
		.command = &command,
		.command_size = sizeof(command),
		.data = bytes,
		.data_size = size,
	};
	int ret = rta_backend_execute(backend, &request, error);

	if (!ret && (request.completion.fault || request.data_received != size))
		return rta_fail(error, -EIO, "the download of 0x%" PRIx64 " faulted", address);
	return ret;
}
