/* SPDX-License-Identifier: MIT */
/*
 * Finding and naming the first place where a device's output is not what was wanted: -EBADMSG.
 * @where says whose bytes those are, as in "on soft".
 */
#ifndef RTA_CORE_DIFFERENCE_H
#define RTA_CORE_DIFFERENCE_H

#include <rtaccel/device.h>

int rta_compare_memory(const struct rta_cmd_download *download, const void *got, const void *wanted,
		       const char *where, struct rta_error *error);

/* @rays is the trace's rays or camera. */
int rta_compare_hits(const struct rta_cmd_trace *trace, const void *rays, const void *got,
		     const void *wanted, const char *where, struct rta_error *error);

/* The hits are known to differ. If only their padding does, it is the trace's count or more. */
uint64_t rta_first_differing_ray(const struct rta_cmd_trace *trace, const void *got,
				 const void *wanted);

#endif
