// SPDX-License-Identifier: MIT
#include "pipeline/coroutines.h"

#include "core/services.h"

/* A stack has long left the cache when it resumes, so it is prefetched this many switches ahead. */
#define PREFETCH_DISTANCE 2
#define PREFETCH_BELOW 128
#define PREFETCH_ABOVE 448

/* In the coroutines */

/* A coroutine switches straight to the next, and the last one back to the thread. */
static inline struct rta_fiber *next_fiber(struct rta_coroutine_set *set)
{
	const struct rta_parked *next = &set->served.waits[set->resumed];

	if (set->resumed == set->served.count)
		return &set->thread;
	if (set->resumed++ + PREFETCH_DISTANCE < set->served.count && next[PREFETCH_DISTANCE].ray) {
		const char *frame = (const char *)next[PREFETCH_DISTANCE].ray;

		for (int offset = -PREFETCH_BELOW; offset <= PREFETCH_ABOVE; offset += 64)
			__builtin_prefetch(frame + offset, 1);
	}
	return &next->coroutine->fiber;
}

void rta_coroutine_exit(struct rta_coroutine *coroutine)
{
	rta_fiber_exit(&coroutine->fiber, next_fiber(coroutine->set));
}

/* Waits for @ray or for @query. Returns its place among those that were served with it. */
static inline __attribute__((always_inline)) uint32_t park(struct rta_coroutine *coroutine,
							   rta_address scene,
							   struct rta_active_ray *ray,
							   struct rta_search *query)
{
	struct rta_coroutine_set *set = coroutine->set;
	const uint32_t place = set->parked.count++;

	set->parked.waits[place] = (struct rta_parked){ coroutine, scene, ray, query };
	set->parked.rays[place] = ray ? ray->search.ray : query->ray;
	rta_fiber_switch(&coroutine->fiber, next_fiber(set));
	if (unlikely(set->pipeline.failure))
		rta_coroutine_exit(coroutine);
	return set->resumed - 1;
}

void rta_coroutine_search(struct rta_coroutine *coroutine, struct rta_active_ray *ray)
{
	const uint32_t place = park(coroutine, ray->scene, ray, NULL);
	const struct rta_hit *first = rta_wave_first(&coroutine->set->wave, place);

	if (!rta_needs_decision(first))
		rta_search_settle(&ray->search, first);
}

const struct rta_hit *rta_coroutine_fetch(struct rta_coroutine *coroutine, rta_address scene,
					  struct rta_search *query)
{
	const uint32_t place = park(coroutine, scene, NULL, query);
	const struct rta_hit *records = coroutine->set->query_records.memory;

	return &records[place * RTA_SHADER_QUERY_RECORDS];
}

static void run_coroutine(struct rta_fiber *fiber)
{
	struct rta_coroutine *coroutine = container_of(fiber, struct rta_coroutine, fiber);

	coroutine->set->run(coroutine);
	coroutine->set->exhausted = true;
	rta_coroutine_exit(coroutine);
}

/* On the thread's own stack */

static bool share_a_pass(const struct rta_parked *a, const struct rta_parked *b)
{
	return a->scene == b->scene && !a->query == !b->query;
}

/* Takes the coroutine that has waited longest, and those that can share its pass; or @all. */
static void choose_waits(struct rta_coroutine_set *set, bool all)
{
	struct rta_parked_list *parked = &set->parked, *served = &set->served, emptied = *served;
	uint32_t count = parked->count, alike = 1;

	*served = *parked;
	*parked = emptied;
	parked->count = set->resumed = 0;
	while (alike < count && (all || share_a_pass(&served->waits[0], &served->waits[alike])))
		alike++;
	served->count = alike;
	for (uint32_t i = alike; i < count; i++) {
		struct rta_parked_list *list =
			share_a_pass(&served->waits[0], &served->waits[i]) ? served : parked;

		list->waits[list->count] = served->waits[i];
		list->rays[list->count++] = served->rays[i];
	}
}

static struct rta_active_ray *activate(struct rta_wave *wave, uint32_t index)
{
	return container_of(wave, struct rta_coroutine_set, wave)->served.waits[index].ray;
}

static int serve_queries(struct rta_coroutine_set *set)
{
	const uint32_t count = set->served.count;
	const struct rta_pass pass = { set->pipeline.device, set->served.waits[0].scene,
				       RTA_HITS_CANDIDATES, .length = RTA_SHADER_QUERY_RECORDS };
	struct rta_search **searches =
		rta_scratch_array(&set->query_searches, count, sizeof(*searches));
	struct rta_cursor_ray *rays = rta_scratch_array(&set->query_rays, count, sizeof(*rays));
	struct rta_hit *records =
		rta_scratch_array(&set->query_records, count * pass.length, sizeof(*records));

	if (!searches || !rays || !records)
		return rta_fail_memory(set->pipeline.error);
	for (uint32_t i = 0; i < count; i++)
		searches[i] = set->served.waits[i].query;
	return rta_pass_run(&pass, searches, count, rays, records, set->pipeline.error);
}

static int serve(struct rta_coroutine_set *set)
{
	const struct rta_ray_batch batch = { .scene = set->served.waits[0].scene,
					     .rays = set->served.rays,
					     .count = set->served.count,
					     .ray_format = RTA_RAYS_LONG };

	if (set->team->failure)
		return rta_fail(set->pipeline.error, -ECANCELED, "another thread has failed");
	return set->served.waits[0].query ? serve_queries(set) :
					    rta_wave_search(&set->wave, &batch);
}

/* Returns how many of the @coroutines it started. */
static uint32_t start_coroutines(struct rta_coroutine_set *set, struct rta_coroutine *coroutines,
				 struct rta_stacks *stacks)
{
	struct rta_pipeline *pipeline = &set->pipeline;
	uint32_t count = 0;

	while (count < set->size && !set->exhausted && !pipeline->failure) {
		struct rta_coroutine *coroutine = &coroutines[count];
		struct rta_stack stack;

		pipeline->failure = rta_stacks_get(stacks, count, &stack, pipeline->error);
		if (pipeline->failure)
			break;
		*coroutine = (struct rta_coroutine){ .set = set };
		rta_fiber_init(&coroutine->fiber, stack.lowest, stack.size, run_coroutine);
		count++;
		rta_fiber_switch(&set->thread, &coroutine->fiber);
	}
	return count;
}

static void run_all(struct rta_coroutine_set *set, struct rta_coroutine *coroutines,
		    struct rta_stacks *stacks)
{
	const uint32_t count = start_coroutines(set, coroutines, stacks);

	while (set->parked.count) {
		choose_waits(set, set->pipeline.failure);
		if (!set->pipeline.failure)
			set->pipeline.failure = serve(set);
		rta_fiber_switch(&set->thread, next_fiber(set));
	}
	for (uint32_t i = 0; i < count; i++) {
		rta_fiber_release(&coroutines[i].fiber);
		rta_ray_task_release(&coroutines[i].queued);
		rta_backlog_free(&coroutines[i].backlog);
	}
}

int rta_coroutines_run(struct rta_coroutine_set *set)
{
	struct rta_pipeline *pipeline = &set->pipeline;
	struct rta_stack_cache *cache = rta_device_stacks(pipeline->device);
	struct rta_coroutine *coroutines = reallocarray(NULL, set->size, sizeof(*coroutines));
	struct rta_long_ray *rays = reallocarray(NULL, 2 * set->size, sizeof(*rays));
	struct rta_parked *waits = reallocarray(NULL, 2 * set->size, sizeof(*waits));
	struct rta_stacks *stacks;
	int ret;

	if (coroutines && rays && waits)
		ret = rta_stacks_take(cache, set->stack_size, set->size, &stacks, pipeline->error);
	else
		ret = rta_fail_memory(pipeline->error);
	if (!ret) {
		set->parked = (struct rta_parked_list){ waits, rays, 0 };
		set->served = (struct rta_parked_list){ waits + set->size, rays + set->size, 0 };
		set->wave = (struct rta_wave){ .pipeline = pipeline, .activate = activate };
		run_all(set, coroutines, stacks);
		rta_stacks_give_back(cache, stacks);
		ret = pipeline->failure;
	}
	rta_wave_free(&set->wave);
	free(set->query_searches.memory);
	free(set->query_rays.memory);
	free(set->query_records.memory);
	free(waits);
	free(rays);
	free(coroutines);
	return ret;
}
