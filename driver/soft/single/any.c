// SPDX-License-Identifier: MIT
/* Tracing one ray to find whether it hits anything. */
#define SEARCH SEARCH_ANY
#include "soft/single/traversal.h"

void KERNEL(any)(const struct rta_soft_job *job, uint32_t index, struct rta_trace_report *report)
{
	trace_ray(job, index, report);
}
