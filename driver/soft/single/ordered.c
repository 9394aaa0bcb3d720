// SPDX-License-Identifier: MIT
/*
 * Tracing one ray to hand its candidates to a sink, in key order, during the traversal.
 *
 * A candidate waits while the ray enters some entry of a stack no later than at its t. Those
 * entries are visited first, so a sink that ends the ray at its first candidate costs about
 * as much as a closest hit. Only if too many candidates wait does the traversal start again.
 */
#define SEARCH SEARCH_ORDERED
#include "soft/single/traversal.h"

void KERNEL(ordered)(const struct rta_soft_job *job, uint32_t index,
		     struct rta_trace_report *report)
{
	struct rta_candidate_sink *sink = job->hits;
	struct traversal traversal;
	struct search *search = &traversal.search;

	traversal.report = report;
	begin_search(search, job, index);
	if (unlikely(search->over))
		sink->take(sink, &search->closest);
	while (!search->over) {
		search->pending.count = 0;
		search->pending.overflowed = false;
		traversal.least_tlas_key = INT32_MAX;
		traverse(&traversal);
		search->over |= !search->pending.overflowed;
		search->near = search->cursor.t;
		search->far = MIN(search->tmax, sink->tmax);
	}
}
