/* SPDX-License-Identifier: MIT */
/* The candidates that an ordered search has found, and that wait until nothing can precede them. */
#ifndef RTA_SOFT_SINGLE_PENDING_H
#define RTA_SOFT_SINGLE_PENDING_H

#include "soft/single/candidates.h"

#define MAX_PENDING 64

struct pending {
	uint32_t count;
	bool overflowed; /* then hits after @horizon are left to another traversal */
	struct rta_hit horizon;
	struct rta_hit hits[MAX_PENDING]; /* sorted, with the first key last */
};

static inline const struct rta_hit *first_pending(const struct pending *pending)
{
	return &pending->hits[pending->count - 1];
}

static inline void add_pending(struct pending *pending, const struct rta_hit *hit)
{
	struct rta_hit *hits = pending->hits;
	uint32_t at = pending->count;

	if (unlikely(pending->overflowed) && key_before(&pending->horizon, hit))
		return;
	while (at && key_before(&hits[at - 1], hit))
		at--;
	if (at && same_key(&hits[at - 1], hit))
		return;
	if (likely(pending->count < MAX_PENDING)) {
		for (uint32_t i = pending->count++; i > at; i--)
			hits[i] = hits[i - 1];
		hits[at] = *hit;
		return;
	}
	if (at) {
		memmove(hits, hits + 1, (at - 1) * sizeof(*hits));
		hits[at - 1] = *hit;
	}
	pending->overflowed = true;
	pending->horizon = hits[0];
}

#endif
