// SPDX-License-Identifier: MIT
/* Single rays, for occlusion and with a filter, against the reference's lists. */
#include <errno.h>
#include <fenv.h>

#include "../support/generate.h"
#include "fixture.h"

/* A filter that makes arbitrary choices, and checks that it sees what is left of a list. */
struct replay {
	const struct rta_hit *next; /* the list ends with a miss */
	struct rta_hit committed;
	float tmin, tmax;
	uint32_t flags, accept_one_in, calls, wrong_calls;
	struct random random;
	bool ended;
};

static bool is_aabb(const struct rta_hit *hit)
{
	return hit->status == RTA_CANDIDATE_AABB || hit->status == RTA_CANDIDATE_OPAQUE_AABB;
}

static void commit(struct replay *replay, const struct rta_hit *hit, enum rta_hit_status status)
{
	replay->committed = *hit;
	replay->committed.status = status;
	replay->tmax = ref_flush(hit->t);
	replay->ended = status != RTA_HIT_PROCEDURAL ||
			replay->flags & RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH;
}

/* The candidate that the filter must be shown next, or NULL. */
static const struct rta_hit *expected_candidate(struct replay *replay)
{
	while (!replay->ended && replay->next->status != RTA_MISS) {
		const struct rta_hit *hit = replay->next++;

		if (hit->status == RTA_INVALID_RAY)
			commit(replay, hit, RTA_INVALID_RAY);
		else if (is_aabb(hit) ? hit->t > replay->tmax : hit->t >= replay->tmax)
			continue;
		else if (hit->status == RTA_HIT_TRIANGLE)
			commit(replay, hit, RTA_HIT_TRIANGLE);
		else
			return hit;
	}
	return NULL;
}

static int filter(struct rta_hit *candidate, float tmax, void *context)
{
	static const float stretches[] = { 0.5f, 1, 1, 1.25f, 3, NAN };
	struct replay *replay = context;
	const struct rta_hit *expected = expected_candidate(replay);

	replay->calls++;
	/* A failed assertion would jump out of the filter, which must return. */
	if (!expected || memcmp(candidate, expected, sizeof(*expected)) != 0 ||
	    ref_flush(tmax) != replay->tmax) {
		replay->wrong_calls++;
		return 0;
	}
	if (!replay->accept_one_in || random_below(&replay->random, replay->accept_one_in))
		return 0;
	candidate->t = ref_flush(candidate->t *
				 stretches[random_below(&replay->random, ARRAY_SIZE(stretches))]);
	candidate->kind = random_below(&replay->random, 140);
	candidate->u = 7;
	if (!is_aabb(expected))
		commit(replay, expected, RTA_HIT_TRIANGLE);
	else if (candidate->t >= replay->tmin && candidate->t <= replay->tmax &&
		 candidate->kind <= RTA_KIND_MAX_PROCEDURAL)
		commit(replay, candidate, RTA_HIT_PROCEDURAL);
	candidate->primitive++;
	return 1;
}

/* Returns how often the filter was called. With @accept_one_in zero, it accepts nothing. */
static uint32_t check_ray(const struct rta_long_ray *ray, uint32_t accept_one_in, uint64_t seed)
{
	const struct rta_cursor_ray whole = { .ray = ray->ray, .options = ray->options };
	struct rta_hit *list = ref_alloc_hits(&model.scene), hit;
	size_t count = ref_list_hits(&model.scene, &whole, list);
	struct replay replay = { .next = list,
				 .tmin = ref_flush(ray->ray.tmin),
				 .tmax = ref_flush(ray->ray.tmax),
				 .flags = ray->options.flags,
				 .accept_one_in = accept_one_in,
				 .random = random_stream(seed, 1) };
	bool occluded = false;

	list[count] = (struct rta_hit){ .status = RTA_MISS };
	MUST(rta_trace_ray_filtered(device, built.address, &ray->ray, &ray->options, filter,
				    &replay, &hit, &error));
	assert_int_equal(replay.wrong_calls, 0);
	assert_null(expected_candidate(&replay));
	assert_memory_equal(&hit, &replay.committed, sizeof(hit));

	for (size_t i = 0; i < count; i++)
		occluded |= list[i].status == RTA_HIT_TRIANGLE ||
			    list[i].status == RTA_CANDIDATE_TRIANGLE;
	assert_int_equal(rta_ray_occluded(device, built.address, &ray->ray, &ray->options, NULL),
			 occluded);
	free(list);
	return replay.calls;
}

static void generated_rays_meet_the_candidates_of_the_reference(void **state)
{
	uint32_t calls = 0;

	for (uint64_t seed = 2 * LEVEL_FLAGS; seed < (is_abridged() ? 13 : 120); seed++) {
		struct random random = random_stream(seed, 100);
		struct generated_trace trace;

		generate_scene(&scene, seed, 0, on_rtl() ? 40 : 300);
		build_scene();
		generate_trace(&trace, &model.scene, scene_level(seed), LONG_RAYS_TRACE,
			       is_abridged() ? 12 : 100, &random);
		for (uint32_t i = 0; i < trace.desc.count; i++)
			calls += check_ray((const struct rta_long_ray *)trace.rays + i, i % 5,
					   seed + i);
		free(trace.rays);
		free_scene(state);
	}
	assert_true(calls > (is_abridged() ? 0 : 1000));
}

/* Two instances overlap, so the second has candidates among those that the first has found. */
static void check_layers(uint32_t count, float spacing)
{
	const struct rta_long_ray ray = { R, { .flags = RTA_RAY_FORCE_NON_OPAQUE, .mask = 0xff } };
	struct shape shape = { 0 };

	for (uint32_t i = 0; i < count; i++)
		add_copy(&shape, 1, 0, 0, spacing * (float)(i * 37 % count));
	add_shape(&shape);
	scene_add_instance(&scene, 1);
	scene_add_instance(&scene, 1);
	build_scene();
	assert_int_equal(check_ray(&ray, 0, 0), 2 * count);
	for (uint64_t seed = 0; seed < (on_rtl() ? 1 : 20); seed++)
		check_ray(&ray, count, seed);
}

static void more_candidates_than_can_wait_come_once_each(void **state)
{
	check_layers(on_rtl() ? 5 : 500, 0);
	free_scene(state);
	check_layers(on_rtl() ? 5 : 500, 0.5f);
}

static int note_mode(struct rta_hit *candidate, float tmax, void *context)
{
	volatile float tiny = FLT_MIN;

	(void)candidate;
	(void)tmax;
	*(bool *)context = fegetround() == FE_UPWARD && tiny / 3 > tiny / 4;
	return 1;
}

static void a_filter_runs_in_the_callers_mode(void **state)
{
	const struct rta_ray_options options = { .flags = RTA_RAY_FORCE_NON_OPAQUE, .mask = 0xff };
	bool in_mode = false;
	struct rta_hit hit;
	int ret;

	(void)state;
	add_triangles(T, 1);
	build_scene();
	fesetround(FE_UPWARD);
	ret = rta_trace_ray_filtered(device, built.address, &R, &options, note_mode, &in_mode, &hit,
				     NULL);
	assert_int_equal(fegetround(), FE_UPWARD);
	fesetround(FE_TONEAREST);
	assert_int_equal(ret, 0);
	assert_true(in_mode);
	expect_standard((struct answer){ hit, 1 }, 1);
}

static void bad_arguments_are_named_and_change_nothing(void **state)
{
	struct rta_hit hit = { .t = 5 };
	struct rta_error error;

	(void)state;
	assert_int_equal(rta_trace_ray_filtered(device, 0, &R, NULL, NULL, NULL, &hit, &error),
			 -EINVAL);
	assert_string_equal(error.message, "filter is NULL");
	assert_int_equal(rta_trace_ray_filtered(device, 256, &R, NULL, filter, NULL, &hit, NULL),
			 -EINVAL);
	assert_true(hit.t == 5);
	assert_int_equal(rta_ray_occluded(device, 0, NULL, NULL, NULL), -EINVAL);
	assert_int_equal(rta_ray_occluded(device, 0, &R, NULL, NULL), 0);
	assert_int_equal(rta_trace_ray_filtered(device, 0, &R, NULL, filter, NULL, &hit, NULL), 0);
	assert_int_equal(hit.status, RTA_MISS);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(generated_rays_meet_the_candidates_of_the_reference),
		scene_test(more_candidates_than_can_wait_come_once_each),
		scene_test(a_filter_runs_in_the_callers_mode),
		scene_test(bad_arguments_are_named_and_change_nothing),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
