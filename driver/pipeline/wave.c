// SPDX-License-Identifier: MIT
#include "pipeline/wave.h"

#include "base/error.h"
#include "pipeline/batch.h"

/* The most records that a pass for one ray fetches. */
#define MOST_ALONE 8

/* One call of rta_wave_search(). */
struct rounds {
	struct rta_wave *wave;
	struct rta_pipeline *pipeline;
	struct rta_pass pass;
	struct rta_search **open; /* those that go on after this round, in ray order */
	struct rta_search **fetching;
	struct rta_cursor_ray *spare_rays;
	uint32_t open_count;
	uint32_t quota; /* of candidates for each ray in this round */
	struct rta_hit alone[MOST_ALONE];
};

void rta_wave_free(struct rta_wave *wave)
{
	free(wave->firsts.memory);
	free(wave->records.memory);
	free(wave->rays.memory);
	free(wave->searches.memory);
}

/* It fetches no more than the round will take, since the next ray reuses the memory. */
static int fetch_alone(struct rounds *rounds, struct rta_search *search, uint32_t quota_left)
{
	struct rta_pass pass = rounds->pass;

	pass.length = MIN(quota_left, MOST_ALONE);
	return rta_pass_run_alone(&pass, search, rounds->alone, rounds->pipeline->error);
}

/* Gives a ray its candidates of this round. */
static inline int shade(struct rounds *rounds, struct rta_search *search)
{
	struct rta_active_ray *ray = container_of(search, struct rta_active_ray, search);
	struct rta_pipeline *pipeline = rounds->pipeline;
	uint32_t given = 0;

	while (given < rounds->quota && !search->ended) {
		const struct rta_hit *candidate = rta_search_take(search);
		int ret;

		if (candidate) {
			rta_shade_candidate(pipeline, ray, candidate);
			ret = pipeline->failure;
			given++;
		} else if (rta_search_can_fetch(search)) {
			ret = fetch_alone(rounds, search, rounds->quota - given);
		} else {
			/* It took one more record to see that the search is over. */
			given++;
			search->ended = true;
			break;
		}
		if (unlikely(ret))
			return ret;
	}
	if (!search->ended)
		rounds->open[rounds->open_count++] = search;
	if (rounds->quota == 1 ? search->ended : rounds->quota < RTA_FORECAST_RECORDS)
		rta_forecast_add(&rounds->wave->forecast, given + (rounds->quota > 1));
	return 0;
}

static bool needs_shaders(const struct rta_pipeline *pipeline, const struct rta_ray_batch *batch)
{
	const struct rta_long_ray *rays = batch->rays;

	if (batch->ray_format == RTA_RAYS_PLAIN)
		return rta_pipeline_decides(pipeline, rta_options_or_default(batch->options).flags);
	for (uint32_t i = 0; i < batch->count; i++)
		if (rta_pipeline_decides(pipeline, rays[i].options.flags))
			return true;
	return false;
}

static int run_first_round(struct rounds *rounds, const struct rta_ray_batch *batch)
{
	const struct rta_pass *pass = &rounds->pass;
	struct rta_wave *wave = rounds->wave;
	struct rta_hit *firsts =
		rta_scratch_array(&wave->firsts, batch->count * pass->length, sizeof(*firsts));
	int ret;

	if (!firsts)
		return rta_fail_memory(rounds->pipeline->error);
	wave->first_length = pass->length;
	ret = rta_pass_begin_rays(pass, batch, (void *)rounds->spare_rays, firsts,
				  rounds->pipeline->error);
	if (pass->hit_format == RTA_HITS_FULL)
		return ret;
	for (uint32_t i = 0; i < batch->count && !ret; i++, firsts += pass->length) {
		struct rta_search *search;

		if (!rta_needs_decision(firsts))
			continue;
		search = &wave->activate(wave, i)->search;
		rta_search_start(search);
		rta_search_receive(search, firsts, pass->length, pass->hit_format);
		ret = shade(rounds, search);
	}
	return ret;
}

/* Runs a pass for those of the searches that have no records left, as far as it has room. */
static int fetch(struct rounds *rounds, struct rta_search **searches, uint32_t *count)
{
	const struct rta_pass *pass = &rounds->pass;
	const uint32_t room = rta_pass_room(pass, *count);
	uint32_t fetching = 0, served = 0;
	struct rta_hit *records;
	int ret;

	for (; served < *count && fetching < room; served++)
		if (searches[served]->next == searches[served]->end &&
		    rta_search_can_fetch(searches[served]))
			rounds->fetching[fetching++] = searches[served];
	*count = served;
	if (!fetching)
		return 0;
	records = rta_scratch_array(&rounds->wave->records, fetching * pass->length,
				    sizeof(*records));
	if (!records)
		return rta_fail_memory(rounds->pipeline->error);
	ret = rta_pass_run(pass, rounds->fetching, fetching, rounds->spare_rays, records,
			   rounds->pipeline->error);
	for (uint32_t i = 0; i < fetching && !ret; i++, records += pass->length)
		rta_search_receive(rounds->fetching[i], records, pass->length, pass->hit_format);
	return ret;
}

/* A @length of zero leaves each ray to the records that it has, and to passes of its own. */
static int run_later_round(struct rounds *rounds, uint32_t length)
{
	const uint32_t total = rounds->open_count;
	int ret = 0;

	rounds->pass.length = length;
	rounds->open_count = 0;
	for (uint32_t first = 0, count; first < total && !ret; first += count) {
		count = total - first;
		if (length)
			ret = fetch(rounds, &rounds->open[first], &count);
		for (uint32_t i = first; i < first + count && !ret; i++)
			ret = shade(rounds, rounds->open[i]);
	}
	return ret;
}

int rta_wave_search(struct rta_wave *wave, const struct rta_ray_batch *batch)
{
	struct rta_pipeline *pipeline = wave->pipeline;
	struct rta_fetch_plan plan = { 1, rta_next_length(1) };
	struct rounds rounds = {
		.wave = wave,
		.pipeline = pipeline,
		.pass = { pipeline->device, batch->scene, RTA_HITS_FULL, .length = 1 },
		.quota = 1,
	};
	int ret;

	if (!needs_shaders(pipeline, batch))
		return run_first_round(&rounds, batch);

	rounds.open = rta_scratch_array(&wave->searches, 2 * batch->count, sizeof(*rounds.open));
	rounds.spare_rays =
		rta_scratch_array(&wave->rays, batch->count, sizeof(*rounds.spare_rays));
	if (!rounds.open || !rounds.spare_rays)
		return rta_fail_memory(pipeline->error);
	rounds.fetching = rounds.open + batch->count;
	if (rta_traces_on_host(pipeline->device))
		plan = rta_forecast_plan(&wave->forecast, batch->count);
	rounds.pass.hit_format = RTA_HITS_CANDIDATES;
	rounds.pass.length = plan.first;
	rounds.pass.skip_aabbs = !pipeline->has_intersection;

	ret = run_first_round(&rounds, batch);
	while (!ret && rounds.open_count) {
		const bool is_second = rounds.quota == 1;

		rounds.quota = rta_next_length(rounds.quota);
		ret = run_later_round(&rounds, is_second ? plan.second : rounds.quota);
	}
	return ret;
}
