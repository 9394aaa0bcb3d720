/* SPDX-License-Identifier: MIT */
/* What lies behind the public handle. */
#ifndef RTA_CORE_HANDLE_H
#define RTA_CORE_HANDLE_H

#include "core/rings.h"

struct rta_device {
	struct rta_backend_host host;
	struct rta_identity identity;
	struct rta_engine engine;
	struct rta_rings rings;
};

#endif
