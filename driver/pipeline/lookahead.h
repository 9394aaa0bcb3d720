/* SPDX-License-Identifier: MIT */
/*
 * Searches that a caller takes up one at a time. To spare round trips, a pass
 * for one also fetches for its neighbours, and each keeps its own candidates.
 */
#ifndef RTA_PIPELINE_LOOKAHEAD_H
#define RTA_PIPELINE_LOOKAHEAD_H

#include <rtaccel/query.h>

#include "pipeline/pass.h"

struct rta_kept_search {
	struct rta_search search;
	struct rta_hit *kept; /* the memory that the search's next and end point into */
};

/* Start with zeros, the pass's device and @hit_format. */
struct rta_lookahead {
	struct rta_pass pass;
	uint32_t hit_format;
	rta_address scene;
	struct rta_kept_search *searches;
	uint32_t count;
};

/* Replaces the searches with @count rays of @batch, from @first on. */
int rta_lookahead_start(struct rta_lookahead *lookahead, const struct rta_ray_batch *batch,
			uint32_t first, uint32_t count, struct rta_error *error);
void rta_lookahead_free(struct rta_lookahead *lookahead);

/* Runs one more pass for search @index, which is open. */
int rta_lookahead_fetch(struct rta_lookahead *lookahead, uint32_t index, struct rta_error *error);

/* Ends a search, and frees its candidates. */
void rta_kept_search_end(struct rta_kept_search *search);

#endif
