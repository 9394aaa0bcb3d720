/* SPDX-License-Identifier: MIT */
/* The first K hits of a ray in key order, gathered in any order. */
#ifndef RTA_SOFT_CANDIDATES_H
#define RTA_SOFT_CANDIDATES_H

#include "base/formats.h"

struct rta_candidates {
	struct rta_hit *hits; /* once full, a heap with the last key on top */
	uint32_t count, room;
};

static inline bool key_before(const struct rta_hit *a, const struct rta_hit *b)
{
	if (a->t != b->t)
		return a->t < b->t;
	if (a->instance != b->instance)
		return a->instance < b->instance;
	if (a->geometry != b->geometry)
		return a->geometry < b->geometry;
	return a->primitive < b->primitive;
}

/* Returns the last hit that is kept if the list is now full, else NULL. */
const struct rta_hit *rta_candidates_add(struct rta_candidates *list, const struct rta_hit *hit);

/* Sorts the list and fills its room with misses, from the first opaque triangle on if asked. */
void rta_candidates_finish(struct rta_candidates *list, bool end_at_opaque);

#endif
