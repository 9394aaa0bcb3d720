// SPDX-License-Identifier: MIT
/* A ray query inside a shader, which lives in the shader's own memory. */
#include "pipeline/batch.h"
#include "pipeline/coroutines.h"
#include "pipeline/ray-query.h"

struct shader_query {
	struct rta_ray_query query;
	struct rta_query_source source;
	struct rta_coroutine *coroutine; /* NULL in rta_dispatch() */
	struct rta_search search;
	struct rta_hit records[RTA_SHADER_QUERY_RECORDS];
};

_Static_assert(sizeof(struct shader_query) <= sizeof(struct rta_query_storage), "it must fit");

static int fetch(struct rta_ray_query *query, struct rta_error *error)
{
	struct shader_query *own = container_of(query, struct shader_query, query);
	const struct rta_pass pass = { own->source.device, own->source.scene, RTA_HITS_CANDIDATES,
				       .length = RTA_SHADER_QUERY_RECORDS };

	if (!rta_coroutine_is_running(own->coroutine))
		return rta_pass_run_alone(&pass, &own->search, own->records, error);
	memcpy(own->records, rta_coroutine_fetch(own->coroutine, pass.scene, &own->search),
	       sizeof(own->records));
	rta_search_receive(&own->search, own->records, pass.length, pass.hit_format);
	return 0;
}

struct rta_ray_query *rta_shader_query(struct rta_shader *shader, struct rta_query_storage *storage,
				       rta_address scene, const struct rta_ray_options *options,
				       const struct rta_ray *ray)
{
	struct rta_pipeline *pipeline = shader->pipeline;
	struct shader_query *own = (void *)storage;

	own->source = (struct rta_query_source){ pipeline->device, scene, &pipeline->spaces,
						 .fetch = fetch };
	own->coroutine = shader->ray->task.coroutine;
	own->search.ray = (struct rta_long_ray){ *ray, rta_options_or_default(options) };
	rta_ray_query_init(&own->query, &own->source, &own->search);
	return &own->query;
}
