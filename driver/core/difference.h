/* SPDX-License-Identifier: MIT */
/* Finding and naming the first place where a device's output is not what soft gave: -EBADMSG. */
#ifndef RTA_CORE_DIFFERENCE_H
#define RTA_CORE_DIFFERENCE_H

#include <rtaccel/device.h>

int rta_compare_memory(const struct rta_cmd_download *download, const void *got, const void *wanted,
		       struct rta_error *error);

/* @rays is the trace's rays or camera. */
int rta_compare_hits(const struct rta_cmd_trace *trace, const void *rays, const void *got,
		     const void *wanted, struct rta_error *error);

#endif
