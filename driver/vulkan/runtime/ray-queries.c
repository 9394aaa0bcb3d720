// SPDX-License-Identifier: MIT
/* The requests of ray queries. */
#include "vulkan/runtime/runtime.h"

static void answer(struct runtime *runtime, struct frame *frame, bool has_candidate)
{
	frame->answer = has_candidate;
	resume(runtime, frame);
}

void continue_query(struct runtime *runtime, struct frame *frame, struct search *search,
		    const struct rta_hit *hit)
{
	if (is_candidate(hit)) {
		take_candidate(search, hit);
		add_object_space(runtime, frame->shader, search, &search->candidate);
	} else {
		end_search(search, hit);
		if (hit->status == RTA_HIT_TRIANGLE)
			add_object_space(runtime, frame->shader, search, &search->committed);
	}
	answer(runtime, frame, is_candidate(hit));
}

static void proceed(struct runtime *runtime, struct frame *frame, struct search *search)
{
	bool candidates = can_meet_candidates(runtime->device, search->flags, true, true);

	if (search->state == SEARCH_ENDED) {
		answer(runtime, frame, false);
		return;
	}
	if (search->state == SEARCH_NEW)
		search->committed.t = search->ray.tmax;
	queue_search(runtime, frame, search, candidates ? RTA_HITS_CANDIDATES : RTA_HITS_FULL);
}

void serve_query_request(struct runtime *runtime, struct frame *frame, enum request request)
{
	struct search *search = &frame->searches[frame->index];

	if (request == REQUEST_PROCEED) {
		proceed(runtime, frame, search);
		return;
	}
	if (request == REQUEST_GENERATE)
		search->candidate.t = frame->t;
	/* Vulkan leaves a hit outside the ray undefined. Like a report of one, it does nothing. */
	if (search->candidate.t >= search->ray.tmin && search->candidate.t <= search->ray.tmax) {
		commit_candidate(search);
		add_object_space(runtime, frame->shader, search, &search->committed);
	}
	resume(runtime, frame);
}
