/* SPDX-License-Identifier: MIT */
/* The device operations table: all that the driver knows of soft, sim and usb. */
#ifndef RTA_BASE_BACKEND_H
#define RTA_BASE_BACKEND_H

#include <stdatomic.h>

#include "base/exchange.h"
#include "base/options.h"
#include "base/pool.h"

/* What the driver lends to a backend, until it is closed. */
struct rta_backend_host {
	struct rta_pool *pool;
	const atomic_bool *cancelled; /* poll it during long work */
};

/* A backend embeds this in its own state. */
struct rta_backend {
	const struct rta_backend_ops *ops;
	void *memory; /* device address 0, if the host can reach all of memory; else NULL */
	char description[128];
};

/* The driver makes one call at a time, though not always from the same thread. */
struct rta_backend_ops {
	/* Names each device of this kind that is present, and disturbs none. */
	void (*list)(rta_device_visitor *visit, void *context);

	/* Takes the options that it knows, and leaves the device ready for commands. */
	int (*open)(const struct rta_backend_host *host, struct rta_options *options,
		    struct rta_backend **backend, struct rta_error *error);

	void (*close)(struct rta_backend *backend);

	/*
	 * Runs one command to its DONE or FAULT; both return 0. An errno says that
	 * the exchange itself broke down or was cancelled, and reset() must follow,
	 * unless it is -ENOMEM.
	 */
	int (*execute)(struct rta_backend *backend, struct rta_exchange *exchange,
		       struct rta_error *error);

	/* Drops whatever is in flight and clears a fault. Memory stays. */
	int (*reset)(struct rta_backend *backend, struct rta_error *error);
};

extern const struct rta_backend_ops rta_soft_ops, rta_usb_ops;

/* The sim device is a module, so that the library needs no C++. It exports one of these. */
#define RTA_SIM_OPS_SYMBOL "rta_sim_ops"

#endif
