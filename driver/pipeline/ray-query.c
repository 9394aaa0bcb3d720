/* SPDX-License-Identifier: MIT */
/* DXR's RayQuery, in sets. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "pipeline/batch.h"
#include "pipeline/lookahead.h"
#include "pipeline/space.h"

struct rta_ray_query {
	struct rta_ray_queries *set;
	struct rta_search *search;
	struct rta_hit candidate; /* RTA_MISS if there is none */
};

struct rta_ray_queries {
	struct rta_lookahead lookahead;
	struct rta_ray_query *queries; /* one for each of its searches */
	struct rta_space_cache spaces;
};

int rta_ray_queries_create(struct rta_device *device, struct rta_ray_queries **queries,
			   struct rta_error *error)
{
	struct rta_ray_queries *set = calloc(1, sizeof(*set));

	*queries = set;
	if (!set)
		return rta_fail_memory(error);
	set->lookahead.pass.device = device;
	set->lookahead.hit_format = RTA_HITS_CANDIDATES;
	return 0;
}

void rta_ray_queries_destroy(struct rta_ray_queries *queries)
{
	if (!queries)
		return;
	rta_lookahead_free(&queries->lookahead);
	free(queries->queries);
	free(queries);
}

int rta_ray_queries_start(struct rta_ray_queries *queries, const struct rta_ray_batch *batch,
			  struct rta_error *error)
{
	struct rta_ray_query *fresh;
	int ret = rta_batch_check(batch, error);

	if (ret)
		return ret;
	fresh = calloc(MAX(batch->count, 1), sizeof(*fresh));
	if (!fresh)
		return rta_fail_memory(error);
	ret = rta_lookahead_start(&queries->lookahead, batch, 0, batch->count, error);
	if (ret) {
		free(fresh);
		return ret;
	}
	for (uint32_t i = 0; i < batch->count; i++) {
		struct rta_search *search = &queries->lookahead.searches[i].search;

		fresh[i] = (struct rta_ray_query){ .set = queries, .search = search };
		if (search->ray.options.flags & RTA_RAY_SKIP_CLOSEST_HIT_SHADER) {
			search->committed.status = RTA_INVALID_RAY;
			search->ended = true;
		}
	}
	free(queries->queries);
	queries->queries = fresh;

	/* The scene may have been updated since the last start. */
	for (int i = 0; i < RTA_SPACE_CACHE_SLOTS; i++)
		queries->spaces.slots[i].scene = 0;
	return 0;
}

struct rta_ray_query *rta_ray_queries_get(struct rta_ray_queries *queries, uint32_t index)
{
	return index < queries->lookahead.count ? &queries->queries[index] : NULL;
}

int rta_ray_query_proceed(struct rta_ray_query *query, struct rta_error *error)
{
	const struct rta_hit *candidate;

	query->candidate.status = RTA_MISS;
	while (!(candidate = rta_search_take(query->search))) {
		int ret;

		if (!rta_search_is_open(query->search)) {
			rta_ray_query_abort(query);
			return 0;
		}
		ret = rta_lookahead_fetch(&query->set->lookahead, query - query->set->queries,
					  error);
		if (ret)
			return ret;
	}
	query->candidate = *candidate;
	return 1;
}

void rta_ray_query_abort(struct rta_ray_query *query)
{
	rta_kept_search_end(container_of(query->search, struct rta_kept_search, search));
}

int rta_ray_query_commit_triangle(struct rta_ray_query *query, struct rta_error *error)
{
	struct rta_hit hit = rta_triangle_hit(&query->candidate);

	if (query->candidate.status != RTA_CANDIDATE_TRIANGLE)
		return rta_fail(error, -EINVAL, "the query has no candidate that is a triangle");
	rta_search_commit(query->search, &hit);
	return 0;
}

int rta_ray_query_commit_procedural(struct rta_ray_query *query, float t, struct rta_error *error)
{
	struct rta_hit hit;

	if (!rta_is_aabb(&query->candidate))
		return rta_fail(error, -EINVAL, "the query has no candidate that is an AABB");
	if (!rta_procedural_hit(query->search, &query->candidate, t, &hit))
		return rta_fail(error, -ERANGE, "t is outside the ray's current [tmin, tmax]");
	rta_search_commit(query->search, &hit);
	return 0;
}

const struct rta_long_ray *rta_ray_query_ray(const struct rta_ray_query *query)
{
	return &query->search->ray;
}

const struct rta_hit *rta_ray_query_candidate(const struct rta_ray_query *query)
{
	return query->candidate.status == RTA_MISS ? NULL : &query->candidate;
}

const struct rta_hit *rta_ray_query_committed(const struct rta_ray_query *query)
{
	return &query->search->committed;
}

static int get_space(const struct rta_ray_query *query, const struct rta_hit *hit,
		     struct rta_object_space *space, struct rta_error *error)
{
	struct rta_ray_queries *set = query->set;

	return rta_get_object_space(&set->spaces, set->lookahead.pass.device, set->lookahead.scene,
				    hit->instance, &query->search->ray.ray, space, error);
}

int rta_ray_query_candidate_space(const struct rta_ray_query *query, struct rta_object_space *space,
				  struct rta_error *error)
{
	if (!rta_ray_query_candidate(query))
		return rta_fail(error, -EINVAL, "the query has no candidate");
	return get_space(query, &query->candidate, space, error);
}

int rta_ray_query_committed_space(const struct rta_ray_query *query, struct rta_object_space *space,
				  struct rta_error *error)
{
	if (!rta_is_hit(&query->search->committed))
		return rta_fail(error, -EINVAL, "the query has committed no hit");
	return get_space(query, &query->search->committed, space, error);
}
