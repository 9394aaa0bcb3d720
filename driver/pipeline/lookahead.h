/* SPDX-License-Identifier: MIT */
/*
 * Searches that a caller takes up one at a time. To spare round trips, a pass
 * for one also fetches for its neighbours, and each keeps its own candidates.
 */
#ifndef RTA_PIPELINE_LOOKAHEAD_H
#define RTA_PIPELINE_LOOKAHEAD_H

#include "pipeline/pass.h"
#include "pipeline/scratch.h"

struct rta_kept_search {
	struct rta_search search;
	struct rta_records *records; /* that its next and end point into, if they are ours */
	uint32_t length;	     /* that its next pass asks for */
};

/* Start with zeros, and the pass's device and format. */
struct rta_lookahead {
	struct rta_pass pass;
	struct rta_kept_search *searches;
	uint32_t count;
	uint32_t ended, fetched_alone; /* since the last shared pass */
	struct rta_scratch joined, rays;
};

/* Ends the searches, and puts @count others of @scene in their place. It frees those later. */
void rta_lookahead_replace(struct rta_lookahead *lookahead, rta_address scene,
			   struct rta_kept_search *searches, uint32_t count);
void rta_lookahead_free(struct rta_lookahead *lookahead);

/* Runs one more pass for search @index, which can fetch. */
int rta_lookahead_fetch(struct rta_lookahead *lookahead, uint32_t index, struct rta_error *error);

/* Ends search @index, and lets go of its candidates. */
void rta_lookahead_end(struct rta_lookahead *lookahead, uint32_t index);

#endif
