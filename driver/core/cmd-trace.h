/* SPDX-License-Identifier: MIT */
/* Traces, between buffers or between the caller's own arrays. */
#ifndef RTA_CORE_CMD_TRACE_H
#define RTA_CORE_CMD_TRACE_H

#include "core/engine.h"

int rta_trace_check(const struct rta_trace_desc *desc, struct rta_error *error);

/* @desc has been checked. @rays, or the camera, and @hits travel in the device's streams. */
int rta_trace_arrays(struct rta_engine *engine, const struct rta_trace_desc *desc, const void *rays,
		     void *hits, struct rta_error *error);

#endif
