/* SPDX-License-Identifier: MIT */
/* One ray's way through its candidates. */
#include "pipeline/search.h"

#include <string.h>

#include "base/flush.h"

/* Flushed bits, which order distances as integers. Negatives and NaNs come after infinity. */
static uint32_t rank(float t)
{
	uint32_t bits;

	memcpy(&bits, &t, sizeof(bits));
	return rta_flush_bits(bits);
}

bool rta_search_is_open(const struct rta_search *search)
{
	return !search->ended && !search->fetched_all &&
	       rank(search->cursor.t) <= rank(search->ray.ray.tmax);
}

const struct rta_hit *rta_search_take(struct rta_search *search)
{
	while (!search->ended && search->next != search->end) {
		const struct rta_hit *hit = search->next++;
		uint32_t t = rank(hit->t), tmax = rank(search->ray.ray.tmax);

		if (hit->status == RTA_INVALID_RAY) {
			search->committed = *hit;
			search->ended = true;
		} else if (t > tmax) {
			search->ended = true;
		} else if (rta_is_aabb(hit)) {
			return hit;
		} else if (t < tmax) {
			if (hit->status == RTA_CANDIDATE_TRIANGLE)
				return hit;
			rta_search_commit(search, hit);
		}
	}
	return NULL;
}

struct rta_hit rta_triangle_hit(const struct rta_hit *candidate)
{
	struct rta_hit hit = *candidate;

	hit.status = RTA_HIT_TRIANGLE;
	return hit;
}

bool rta_procedural_hit(const struct rta_search *search, const struct rta_hit *candidate, float t,
			struct rta_hit *hit)
{
	uint32_t bits = rank(t);

	*hit = *candidate;
	hit->status = RTA_HIT_PROCEDURAL;
	memcpy(&hit->t, &bits, sizeof(bits));
	return rank(search->ray.ray.tmin) <= bits && bits <= rank(search->ray.ray.tmax);
}

void rta_search_commit(struct rta_search *search, const struct rta_hit *hit)
{
	search->committed = *hit;
	search->ray.ray.tmax = hit->t;
	if (hit->status == RTA_HIT_TRIANGLE ||
	    search->ray.options.flags & RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH)
		search->ended = true;
}
