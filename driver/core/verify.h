/* SPDX-License-Identifier: MIT */
/* A device that runs each command on another device and on soft, and fails where they differ. */
#ifndef RTA_CORE_VERIFY_H
#define RTA_CORE_VERIFY_H

#include "base/backend.h"

/* Replaces *@backend with a wrapper that owns it, unless it fails. */
int rta_verify_wrap(const struct rta_backend_host *host, uint64_t memory_size,
		    struct rta_backend **backend, struct rta_error *error);

#endif
