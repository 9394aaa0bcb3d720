/* SPDX-License-Identifier: MIT */
/* DXR's RayQuery, whether it belongs to a set or to a shader. */
#ifndef RTA_PIPELINE_RAY_QUERY_H
#define RTA_PIPELINE_RAY_QUERY_H

#include "pipeline/search.h"
#include "pipeline/space.h"

/* Where queries get their candidates. */
struct rta_query_source {
	struct rta_device *device;
	rta_address scene;
	struct rta_space_cache *spaces;

	/* Gives the query's search more records. */
	int (*fetch)(struct rta_ray_query *query, struct rta_error *error);

	/* Hears that the search needs its records no more. It may be NULL. */
	void (*end)(struct rta_ray_query *query);
};

struct rta_ray_query {
	struct rta_query_source *source;
	struct rta_search *search;
	struct rta_hit candidate; /* RTA_MISS if there is none */
};

/* Starts @search too, which has its ray. */
static inline void rta_ray_query_init(struct rta_ray_query *query, struct rta_query_source *source,
				      struct rta_search *search)
{
	*query = (struct rta_ray_query){ .source = source, .search = search };
	rta_search_start(search);
	if (search->ray.options.flags & RTA_RAY_SKIP_CLOSEST_HIT_SHADER)
		rta_search_settle(search, &(struct rta_hit){ .status = RTA_INVALID_RAY });
}

#endif
