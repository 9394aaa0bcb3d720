/* SPDX-License-Identifier: MIT */
/*
 * The first K hits of a ray in key order, gathered in any order. Spatial splits put
 * a triangle in several leaves, so a hit may be added again, and is listed once.
 */
#ifndef RTA_SOFT_SINGLE_CANDIDATES_H
#define RTA_SOFT_SINGLE_CANDIDATES_H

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

static inline bool same_key(const struct rta_hit *a, const struct rta_hit *b)
{
	return a->t == b->t && a->primitive == b->primitive && a->geometry == b->geometry &&
	       a->instance == b->instance;
}

/* Returns a hit after which no other can enter the list any more, or NULL. */
const struct rta_hit *rta_candidates_add(struct rta_candidates *list, const struct rta_hit *hit);

/*
 * Sorts the list, ends it after the first opaque triangle if asked, and fills its room with
 * misses. False if repeated hits took the room of later ones, which must be searched again.
 */
bool rta_candidates_finish(struct rta_candidates *list, bool end_at_opaque);

#endif
