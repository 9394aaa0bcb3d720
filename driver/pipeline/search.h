/* SPDX-License-Identifier: MIT */
/*
 * One ray's way through its candidates: the host's half of "Candidates" in
 * docs/arithmetic.md. It compares bits, so no floating-point mode affects it.
 */
#ifndef RTA_PIPELINE_SEARCH_H
#define RTA_PIPELINE_SEARCH_H

#include <rtaccel/device.h>

struct rta_search {
	struct rta_long_ray ray; /* each commit lowers its tmax */
	struct rta_hit committed;
	const struct rta_hit *next, *end; /* fetched, and not yet taken */
	struct rta_compact_hit cursor;	  /* the last that was fetched */
	uint32_t round;			  /* how far the length of its passes has grown */
	bool fetched_all;
	bool ended; /* nothing more may be committed */
};

static inline void rta_search_start(struct rta_search *search, const struct rta_long_ray *ray)
{
	*search = (struct rta_search){ .ray = *ray };
}

static inline bool rta_is_aabb(const struct rta_hit *hit)
{
	return hit->status == RTA_CANDIDATE_AABB || hit->status == RTA_CANDIDATE_OPAQUE_AABB;
}

static inline bool rta_is_hit(const struct rta_hit *hit)
{
	return hit->status == RTA_HIT_TRIANGLE || hit->status == RTA_HIT_PROCEDURAL;
}

/* Whether a device gives no more records after one with this status. */
static inline bool rta_ends_list(uint32_t status, uint32_t hit_format)
{
	return status == RTA_MISS || status == RTA_INVALID_RAY ||
	       (status == RTA_HIT_TRIANGLE && hit_format != RTA_HITS_ALL_CANDIDATES);
}

/* Whether another pass could bring a candidate that is still in range. */
bool rta_search_is_open(const struct rta_search *search);

/* The next fetched candidate that needs a decision, or NULL. Commits opaque triangles itself. */
const struct rta_hit *rta_search_take(struct rta_search *search);

/* The hit that a triangle candidate would be. */
struct rta_hit rta_triangle_hit(const struct rta_hit *candidate);

/* The hit that an AABB candidate would be at @t. False if that is out of range. */
bool rta_procedural_hit(const struct rta_search *search, const struct rta_hit *candidate, float t,
			struct rta_hit *hit);

void rta_search_commit(struct rta_search *search, const struct rta_hit *hit);

#endif
