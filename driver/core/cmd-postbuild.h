/* SPDX-License-Identifier: MIT */
/* Postbuild info, as a command of its own and as part of a build. */
#ifndef RTA_CORE_CMD_POSTBUILD_H
#define RTA_CORE_CMD_POSTBUILD_H

#include "core/engine.h"

int rta_postbuild_check(const struct rta_postbuild_desc *desc, struct rta_error *error);

/* Fails if a structure built with @build_flags cannot give this kind of info. */
int rta_postbuild_check_flags(const struct rta_postbuild_desc *desc, uint32_t build_flags,
			      struct rta_error *error);

/* Where the results for @count structures go. */
int rta_postbuild_find_dest(struct rta_engine *engine, const struct rta_postbuild_desc *desc,
			    uint32_t count, struct rta_span *dest, struct rta_error *error);

#endif
