// SPDX-License-Identifier: MIT
/* Tracing one ray to find its first candidates. */
#define SEARCH SEARCH_LIST
#include "soft/single/traversal.h"

void KERNEL(list)(const struct rta_soft_job *job, uint32_t index, struct rta_trace_report *report)
{
	trace_ray(job, index, report);
}
