/* SPDX-License-Identifier: MIT */
/* The driver's end of the device ABI: one function for each device command. */
#ifndef RTA_CORE_PORT_H
#define RTA_CORE_PORT_H

#include "base/backend.h"

struct rta_port {
	struct rta_backend *backend;
	uint64_t last_tag;
	atomic_bool cancelled;
	struct rta_error failure; /* with a code, nothing is sent until a reset */
};

/* Fails if the device was cancelled or needs a reset. */
int rta_port_check(const struct rta_port *port, struct rta_error *error);
int rta_port_reset(struct rta_port *port, struct rta_error *error);

int rta_port_identify(struct rta_port *port, struct rta_identity *identity,
		      struct rta_error *error);
int rta_port_counters(struct rta_port *port, struct rta_counters *counters,
		      struct rta_error *error);
int rta_port_fence(struct rta_port *port, struct rta_error *error);

/* Addresses and sizes are whole granules. */
int rta_port_upload(struct rta_port *port, rta_address dest, const void *data, uint64_t size,
		    struct rta_error *error);
int rta_port_download(struct rta_port *port, rta_address source, void *data, uint64_t size,
		      struct rta_error *error);
int rta_port_copy(struct rta_port *port, rta_address dest, rta_address source, uint64_t size,
		  struct rta_error *error);
int rta_port_fill(struct rta_port *port, rta_address dest, uint64_t size, uint32_t value,
		  struct rta_error *error);

/*
 * @trace needs only the flags of its header, and is used up. @rays and @hits
 * stand in for those of its addresses that are null.
 */
int rta_port_trace(struct rta_port *port, struct rta_cmd_trace *trace, const void *rays, void *hits,
		   struct rta_error *error);

#endif
