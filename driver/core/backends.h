/* SPDX-License-Identifier: MIT */
/* The table of device kinds. */
#ifndef RTA_CORE_BACKENDS_H
#define RTA_CORE_BACKENDS_H

#include "base/backend.h"

int rta_backend_find(const char *kind, const struct rta_backend_ops **ops, struct rta_error *error);

/* For a wrapper that reads its back end's memory, between two commands. */
int rta_backend_download(struct rta_backend *backend, uint64_t tag, rta_address address,
			 uint64_t size, void *bytes, struct rta_error *error);

#endif
