// SPDX-License-Identifier: MIT
/* Tracing one ray to find its closest hit. */
#define SEARCH SEARCH_CLOSEST
#include "soft/single/traversal.h"

void KERNEL(closest)(const struct rta_soft_job *job, uint32_t index,
		     struct rta_trace_report *report)
{
	trace_ray(job, index, report);
}
