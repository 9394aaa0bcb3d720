/* SPDX-License-Identifier: MIT */
/*
 * One trace that fetches the next candidates of many searches.
 *
 * Most rays need one candidate and a few need thousands, so each round asks for
 * eight times as many as the last. The rounds do not depend on the device, which
 * keeps the order of all callbacks the same on each.
 */
#ifndef RTA_PIPELINE_PASS_H
#define RTA_PIPELINE_PASS_H

#include <rtaccel/queue.h>

#include "pipeline/search.h"

/* The most searches in a pass: enough to fill a device, few enough to stay in the cache. */
#define RTA_PASS_RAYS 8192u

/* Start with zeros and @device. The memory is kept from one pass to the next. */
struct rta_pass {
	struct rta_device *device;
	struct rta_search **searches; /* the caller appends to these, up to @room */
	uint32_t count, room;
	struct rta_trace_desc desc;
	void *memory;
	size_t size;
	char *rays;
	struct rta_hit *hits;
};

void rta_pass_free(struct rta_pass *pass);

/*
 * Prepares for up to @most searches that are all in @round. @hit_format is a
 * candidate format, or RTA_HITS_FULL for rays that need no decisions.
 */
int rta_pass_begin(struct rta_pass *pass, rta_address scene, uint32_t hit_format, uint32_t round,
		   uint32_t most, struct rta_error *error);

/* Traces the searches' rays, with @extra_flags, and changes none of them. */
int rta_pass_run(struct rta_pass *pass, uint32_t extra_flags, struct rta_error *error);

/* What came back for search @index, until the next rta_pass_begin(). */
const struct rta_hit *rta_pass_records(const struct rta_pass *pass, uint32_t index, size_t *count);

/* Moves search @index past its @count records, which the caller now has at its next and end. */
void rta_pass_advance(const struct rta_pass *pass, uint32_t index, size_t count);

#endif
