/* SPDX-License-Identifier: MIT */
/* The table of device kinds. */
#ifndef RTA_CORE_BACKENDS_H
#define RTA_CORE_BACKENDS_H

#include "base/backend.h"

int rta_backend_find(const char *kind, const struct rta_backend_ops **ops, struct rta_error *error);

#endif
