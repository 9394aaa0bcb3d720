/* SPDX-License-Identifier: MIT */
/* A building site: the place where driver/accel is about to write a structure. */
#ifndef RTA_CORE_SITE_H
#define RTA_CORE_SITE_H

#include "core/engine.h"

struct rta_site {
	struct rta_accel_env env; /* refuses inputs that lie on the site */
	struct rta_engine *engine;
	struct rta_span dest;
};

/* A site without a destination, for its environment alone. */
void rta_site_init(struct rta_site *site, struct rta_engine *engine);

int rta_site_open(struct rta_site *site, struct rta_engine *engine, rta_address dest, uint64_t room,
		  struct rta_error *error);

/* Fails if @span, which the caller knows as @field, lies on the site. */
int rta_site_check_apart(const struct rta_site *site, const char *field,
			 const struct rta_span *span, struct rta_error *error);

/* Uploads and registers the image that is now there. For @bound see struct rta_structure. */
int rta_site_finish(struct rta_site *site, uint64_t bound, struct rta_error *error);

#endif
