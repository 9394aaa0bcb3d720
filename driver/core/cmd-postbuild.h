/* SPDX-License-Identifier: MIT */
/* Postbuild info, as a command of its own and as part of a build. */
#ifndef RTA_CORE_CMD_POSTBUILD_H
#define RTA_CORE_CMD_POSTBUILD_H

#include "core/command.h"

int rta_postbuild_check(const struct rta_postbuild_desc *desc, struct rta_error *error);

/* Where the results for @count structures go. */
int rta_postbuild_find_dest(const struct rta_run *run, const struct rta_postbuild_desc *desc,
			    uint32_t count, struct rta_span *dest, struct rta_error *error);

#endif
