/* SPDX-License-Identifier: MIT */
/*
 * rta_dispatch(): rays are traced in waves. A wave's searches share passes until
 * all have ended, and then its closest-hit and miss shaders run in ray order.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "pipeline/batch.h"
#include "pipeline/pass.h"
#include "pipeline/shaders.h"

struct dispatch {
	struct rta_pipeline pipeline;
	struct rta_pass pass;
	uint32_t launched; /* of the batch's rays */
	struct rta_flight *wave;
	uint32_t wave_size, wave_room;
};

/* Filling a wave */

static int size_wave(struct dispatch *dispatch, size_t waiting, struct rta_error *error)
{
	const uint32_t size = MIN(waiting, RTA_PASS_RAYS);

	if (size > dispatch->wave_room) {
		free(dispatch->wave);
		dispatch->wave = malloc(size * sizeof(*dispatch->wave));
		if (!dispatch->wave)
			return rta_fail_memory(error);
		dispatch->wave_room = size;
	}
	dispatch->wave_size = size;
	return 0;
}

static void launch_from_batch(struct dispatch *dispatch)
{
	const struct rta_dispatch_desc *desc = &dispatch->pipeline.desc;
	char *payloads = desc->payloads;

	dispatch->pipeline.scene = desc->batch.scene;
	for (uint32_t i = 0; i < dispatch->wave_size; i++) {
		const uint32_t index = dispatch->launched++;
		const struct rta_long_ray ray = rta_batch_ray(&desc->batch, index);

		rta_search_start(&dispatch->wave[i].search, &ray);
		dispatch->wave[i].launch = (struct rta_launch){
			.payload = payloads ? payloads + index * desc->payload_stride : NULL,
			.outcome = desc->hits ? &desc->hits[index] : NULL,
			.index = index,
			.depth = 1,
		};
	}
}

static void launch_from_lane(struct dispatch *dispatch, struct rta_lane *lane)
{
	dispatch->pipeline.scene = lane->scene;
	lane->count -= dispatch->wave_size;
	for (uint32_t i = 0; i < dispatch->wave_size; i++) {
		const struct rta_waiting_ray *waiting = &lane->rays[lane->count + i];

		rta_search_start(&dispatch->wave[i].search, &waiting->ray);
		dispatch->wave[i].launch = waiting->launch;
	}
}

/* Queued rays go first once they fill a wave, so that they do not pile up. */
static int fill_wave(struct dispatch *dispatch, struct rta_error *error)
{
	struct rta_lane *lane = rta_backlog_fullest(&dispatch->pipeline.backlog);
	const uint32_t unlaunched = dispatch->pipeline.desc.batch.count - dispatch->launched;
	const bool queued = lane && (lane->count >= RTA_PASS_RAYS || !unlaunched);
	int ret = size_wave(dispatch, queued ? lane->count : unlaunched, error);

	if (ret)
		return ret;
	if (queued)
		launch_from_lane(dispatch, lane);
	else
		launch_from_batch(dispatch);
	return 0;
}

/* Tracing a wave */

static int run_pass(struct dispatch *dispatch, struct rta_error *error)
{
	struct rta_pipeline *pipeline = &dispatch->pipeline;
	struct rta_pass *pass = &dispatch->pass;
	const bool skip_aabbs = pass->desc.candidates && !pipeline->has_intersection;
	int ret = rta_pass_run(pass, skip_aabbs ? RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES : 0, error);

	for (uint32_t i = 0; i < pass->count && !ret; i++) {
		struct rta_search *search = pass->searches[i];
		size_t count;

		search->next = rta_pass_records(pass, i, &count);
		search->end = search->next + count;
		rta_pass_advance(pass, i, count);
		rta_shade_candidates(pipeline, container_of(search, struct rta_flight, search));
		ret = pipeline->failure;
	}
	return ret;
}

/*
 * Gives one more pass to each open search of the wave that @hit_format suits.
 * Returns how many of those there were, or a negative errno.
 */
static int run_round(struct dispatch *dispatch, uint32_t hit_format, struct rta_error *error)
{
	struct rta_pass *pass = &dispatch->pass;
	int served = 0, ret = 0;

	pass->count = 0;
	for (uint32_t i = 0; i < dispatch->wave_size && !ret; i++) {
		struct rta_search *search = &dispatch->wave[i].search;

		if (!rta_search_is_open(search) ||
		    (hit_format == RTA_HITS_FULL &&
		     rta_pipeline_decides(&dispatch->pipeline, search->ray.options.flags)))
			continue;
		if (!pass->count)
			ret = rta_pass_begin(pass, dispatch->pipeline.scene, hit_format,
					     search->round, dispatch->wave_size - i, error);
		if (ret)
			return ret;
		pass->searches[pass->count++] = search;
		served++;
		if (pass->count == pass->room) {
			ret = run_pass(dispatch, error);
			pass->count = 0;
		}
	}
	if (!ret)
		ret = run_pass(dispatch, error);
	return ret ? ret : served;
}

static int trace_wave(struct dispatch *dispatch, struct rta_error *error)
{
	/* Rays that no shader can turn aside take the device's fastest path, and end there. */
	int ret = run_round(dispatch, RTA_HITS_FULL, error);

	if (ret >= 0 && (uint32_t)ret < dispatch->wave_size) {
		do
			ret = run_round(dispatch, RTA_HITS_CANDIDATES, error);
		while (ret > 0);
	}
	ret = MIN(ret, 0);

	for (uint32_t i = 0; i < dispatch->wave_size; i++) {
		if (!ret) {
			rta_shade_outcome(&dispatch->pipeline, &dispatch->wave[i]);
			ret = dispatch->pipeline.failure;
		}
		rta_launch_release(&dispatch->wave[i].launch);
	}
	return ret;
}

static int trace_waves(struct dispatch *dispatch, struct rta_error *error)
{
	const struct rta_error *unheard = &dispatch->pipeline.unheard;
	int ret;

	while (!(ret = fill_wave(dispatch, error)) && dispatch->wave_size) {
		ret = trace_wave(dispatch, error);
		if (ret)
			return ret;
	}
	if (!ret && unheard->code)
		return rta_fail(error, unheard->code, "%s", unheard->message);
	return ret;
}

int rta_dispatch(struct rta_device *device, const struct rta_dispatch_desc *desc,
		 struct rta_error *error)
{
	struct dispatch dispatch = { .pass.device = device };
	int ret = rta_pipeline_init(&dispatch.pipeline, device, desc, error);

	if (ret)
		return ret;
	ret = trace_waves(&dispatch, error);
	rta_backlog_free(&dispatch.pipeline.backlog);
	rta_pass_free(&dispatch.pass);
	free(dispatch.wave);
	return ret;
}
