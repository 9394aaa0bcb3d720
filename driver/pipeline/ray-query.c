// SPDX-License-Identifier: MIT
#include "pipeline/ray-query.h"

#include "base/error.h"

int rta_ray_query_proceed(struct rta_ray_query *query, struct rta_error *error)
{
	const struct rta_hit *candidate;

	query->candidate.status = RTA_MISS;
	while (!(candidate = rta_search_take(query->search))) {
		int ret;

		if (!rta_search_can_fetch(query->search)) {
			rta_ray_query_abort(query);
			return 0;
		}
		ret = query->source->fetch(query, error);
		if (ret)
			return ret;
	}
	query->candidate = *candidate;
	return 1;
}

void rta_ray_query_abort(struct rta_ray_query *query)
{
	query->search->ended = true;
	if (query->source->end)
		query->source->end(query);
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
	const struct rta_query_source *source = query->source;

	return rta_get_object_space(source->spaces, source->device, source->scene, hit->instance,
				    &query->search->ray.ray, space, error);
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
