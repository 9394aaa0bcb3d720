// SPDX-License-Identifier: MIT
/* Dispatches, ray queries and hit lists against the reference's candidates, on seeded scenes. */
#include <float.h>
#include <string.h>

#include "../support/devices.h"
#include "../support/generate.h"
#include "base/util.h"
#include "script.h"

#define FIRST_SEED (2 * LEVEL_FLAGS)

struct fixture {
	uint64_t seed;
	const struct ref_scene *scene;
	struct rta_ray_batch batch;
	struct rta_long_ray *rays;
	struct rta_hit *list;
	uint32_t visited;
};

/* One ray under the script. */
struct ray_state {
	uint64_t digest;
	struct rta_hit committed;
	float tmin, tmax;
	bool first_ends, ended;
};

static size_t list_hits(struct fixture *fixture, uint32_t index)
{
	const struct rta_cursor_ray ray = { .ray = fixture->rays[index].ray,
					    .options = fixture->rays[index].options };

	return ref_list_hits(fixture->scene, &ray, fixture->list);
}

/* DXR's control flow, straight from the whole list */

static float saturate(float x)
{
	return fmaxf(fminf(x, FLT_MAX), -FLT_MAX);
}

static float saturated_dot(const float a[3], const float b[3])
{
	float sum = 0;

	for (int k = 0; k < 3; k++)
		sum = saturate(ref_add(sum, saturate(ref_mul(a[k], ref_flush(b[k])))));
	return sum;
}

static struct rta_ray to_object(const struct ref_instance *instance, struct rta_ray ray, float tmax)
{
	struct rta_ray object = { .tmin = ray.tmin, .tmax = tmax };

	for (int k = 0; k < 3; k++)
		ray.origin[k] = ref_sub(ref_flush(ray.origin[k]), instance->translation[k]);
	for (int k = 0; k < 3; k++) {
		object.origin[k] = saturated_dot(instance->inverse[k], ray.origin);
		object.direction[k] = saturated_dot(instance->inverse[k], ray.direction);
	}
	return object;
}

static bool offer(struct ray_state *ray_state, const struct rta_hit *hit, bool opaque,
		  uint64_t attribute)
{
	enum rta_verdict verdict =
		opaque ? RTA_ACCEPT_HIT :
			 script_any_hit(&ray_state->digest, hit, hit->t, attribute);

	if (verdict == RTA_IGNORE_HIT)
		return false;
	ray_state->committed = *hit;
	ray_state->tmax = hit->t;
	ray_state->ended = verdict == RTA_ACCEPT_HIT_AND_END_SEARCH || ray_state->first_ends ||
			   hit->status == RTA_HIT_TRIANGLE;
	return true;
}

static bool meet_triangle(struct ray_state *ray_state, struct rta_hit hit)
{
	bool opaque = hit.status == RTA_HIT_TRIANGLE;
	uint64_t barycentrics;

	hit.status = RTA_HIT_TRIANGLE;
	memcpy(&barycentrics, (const char *)&hit + offsetof(struct rta_hit, u),
	       sizeof(barycentrics));
	return offer(ray_state, &hit, opaque, barycentrics);
}

/* Makes the same commits in @query, unless that is NULL. */
static void meet_aabb(struct ray_state *ray_state, const struct rta_hit *aabb,
		      const struct rta_ray *object_ray, struct rta_ray_query *query)
{
	struct script_report reports[SCRIPT_MOST_REPORTS];
	unsigned int count = script_intersect(&ray_state->digest, aabb, object_ray, reports);

	for (unsigned int i = 0; i < count; i++) {
		struct rta_hit hit = *aabb;
		bool in_range, committed;

		hit.t = ref_flush(reports[i].t);
		hit.status = RTA_HIT_PROCEDURAL;
		hit.kind = reports[i].kind;
		in_range =
			hit.t >= ref_flush(ray_state->tmin) && hit.t <= ref_flush(ray_state->tmax);
		committed = in_range && !ray_state->ended &&
			    offer(ray_state, &hit, aabb->status == RTA_CANDIDATE_OPAQUE_AABB,
				  reports[i].attribute);
		note(&ray_state->digest, &committed, sizeof(committed));
		if (query && (committed || !in_range))
			assert_int_equal(rta_ray_query_commit_procedural(query, reports[i].t, NULL),
					 committed ? 0 : -ERANGE);
	}
}

static struct ray_state start_state(const struct rta_long_ray *ray)
{
	return (struct ray_state){
		.tmin = ray->ray.tmin,
		.tmax = ray->ray.tmax,
		.first_ends = ray->options.flags & RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH,
	};
}

static struct ray_state expected_state(struct fixture *fixture, uint32_t index)
{
	const struct rta_long_ray *ray = &fixture->rays[index];
	struct ray_state ray_state = start_state(ray);
	size_t count = list_hits(fixture, index);

	for (size_t i = 0; i < count && !ray_state.ended; i++) {
		const struct rta_hit *hit = &fixture->list[i];

		if (hit->status == RTA_INVALID_RAY) {
			ray_state.committed = *hit;
		} else if (hit->kind) {
			if (hit->t < ray_state.tmax)
				meet_triangle(&ray_state, *hit);
		} else if (hit->t <= ref_flush(ray_state.tmax)) {
			struct rta_ray object = to_object(&fixture->scene->instances[hit->instance],
							  ray->ray, ray_state.tmax);

			meet_aabb(&ray_state, hit, &object, NULL);
		}
	}
	return ray_state;
}

static void check_state(const struct fixture *fixture, uint32_t index,
			const struct ray_state *expected, uint64_t digest,
			const struct rta_hit *hit)
{
	if (digest != expected->digest || memcmp(hit, &expected->committed, sizeof(*hit)) != 0)
		fail_msg("seed %u, ray %u: %s differ", (unsigned int)fixture->seed, index,
			 digest != expected->digest ? "the shader calls" : "the outcomes");
}

/* The interfaces */

/* Returns the digest of the order of all calls. */
static uint64_t check_script(struct fixture *fixture, __typeof__(script_dispatch) *run)
{
	uint64_t *digests = must_calloc(fixture->batch.count, sizeof(*digests));
	struct rta_hit *hits = must_calloc(fixture->batch.count, sizeof(*hits));
	const uint64_t order = run(device, &fixture->batch, digests, hits);

	for (uint32_t i = 0; i < fixture->batch.count; i++) {
		struct ray_state expected = expected_state(fixture, i);

		check_state(fixture, i, &expected, digests[i], &hits[i]);
	}
	free(hits);
	free(digests);
	return order;
}

/* A launch that is all in flight at once is one wave, and so has the order of a dispatch. */
static void check_dispatch(struct fixture *fixture)
{
	const uint64_t order = check_script(fixture, script_dispatch);
	const uint64_t launch_order = check_script(fixture, script_launch);

	assert_true(launch_order == order || fixture->batch.count > 200);
}

static bool step_query(struct rta_ray_query *query, struct ray_state *ray_state)
{
	const struct rta_hit *candidate;
	struct rta_object_space space;
	int found = rta_ray_query_proceed(query, NULL);

	assert_in_range(found, 0, 1);
	if (!found)
		return false;
	candidate = rta_ray_query_candidate(query);
	MUST(rta_ray_query_candidate_space(query, &space, &error));
	if (candidate->status != RTA_CANDIDATE_TRIANGLE)
		meet_aabb(ray_state, candidate, &space.ray, query);
	else if (meet_triangle(ray_state, *candidate))
		MUST(rta_ray_query_commit_triangle(query, &error));
	if (ray_state->ended && !ray_state->first_ends &&
	    candidate->status != RTA_CANDIDATE_TRIANGLE)
		rta_ray_query_abort(query);
	return true;
}

/* Steps queries at random for a while, and then finishes them from the last to the first. */
static void check_queries(struct fixture *fixture)
{
	const uint32_t count = fixture->batch.count;
	struct ray_state *states = must_calloc(count, sizeof(*states));
	struct random random = { fixture->seed };
	struct rta_ray_queries *queries;

	for (uint32_t i = 0; i < count; i++) {
		fixture->rays[i].options.flags &= ~RTA_RAY_SKIP_CLOSEST_HIT_SHADER;
		states[i] = start_state(&fixture->rays[i]);
	}
	MUST(rta_ray_queries_create(device, &queries, &error));
	MUST(rta_ray_queries_start(queries, &fixture->batch, &error));
	for (uint32_t steps = fixture->seed % 3 * count; steps; steps--) {
		uint32_t i = random_below(&random, count);

		step_query(rta_ray_queries_get(queries, i), &states[i]);
	}
	for (uint32_t i = count; i--;) {
		struct rta_ray_query *query = rta_ray_queries_get(queries, i);
		struct ray_state expected = expected_state(fixture, i);

		while (step_query(query, &states[i]))
			continue;
		/* A query's hit has no kind of its own. */
		if (expected.committed.status == RTA_HIT_PROCEDURAL)
			expected.committed.kind = 0;
		check_state(fixture, i, &expected, states[i].digest,
			    rta_ray_query_committed(query));
	}
	rta_ray_queries_destroy(queries);
	free(states);
}

static int check_list(uint32_t ray, const struct rta_hit *hits, size_t count, void *context)
{
	struct fixture *fixture = context;

	assert_int_equal(ray, fixture->visited++);
	if (count != list_hits(fixture, ray) ||
	    (count && memcmp(hits, fixture->list, count * sizeof(*hits)) != 0))
		fail_msg("seed %u, ray %u: the lists differ", (unsigned int)fixture->seed, ray);
	return 0;
}

static void check_lists(struct fixture *fixture)
{
	MUST(rta_trace_all(device, &fixture->batch, check_list, fixture, &error));
	assert_int_equal(fixture->visited, fixture->batch.count);
}

static void check_counts(struct fixture *fixture)
{
	uint32_t *counts = must_calloc(fixture->batch.count, sizeof(*counts));

	MUST(rta_count_hits(device, &fixture->batch, counts, &error));
	for (uint32_t i = 0; i < fixture->batch.count; i++) {
		size_t count = list_hits(fixture, i);

		assert_int_equal(counts[i],
				 count && fixture->list->status == RTA_INVALID_RAY ? 0 : count);
	}
	free(counts);
}

static void check_seed(void (*check)(struct fixture *), uint64_t seed, uint32_t rays)
{
	struct random random = random_stream(seed, 100);
	struct fixture fixture = { .seed = seed };
	struct generated_trace trace;
	struct built_scene built;
	struct scene_model model;
	struct scene scene;

	generate_scene(&scene, seed, 0, on_rtl() ? 40 : 300);
	scene_model_init(&model, &scene);
	scene_build(&built, device, &scene, 0);
	generate_trace(&trace, &model.scene, scene_level(seed), LONG_RAYS_TRACE, rays, &random);
	fixture.scene = &model.scene;
	fixture.rays = trace.rays;
	fixture.list = ref_alloc_hits(&model.scene);
	fixture.batch = (struct rta_ray_batch){ .scene = built.address,
						.rays = trace.rays,
						.count = trace.desc.count,
						.ray_format = RTA_RAYS_LONG };
	check(&fixture);

	free(fixture.list);
	free(trace.rays);
	built_scene_free(&built);
	scene_model_free(&model);
	scene_free(&scene);
}

static void check_seeds(void (*check)(struct fixture *))
{
	for (uint64_t seed = FIRST_SEED; seed < (is_abridged() ? 13 : 60); seed++)
		check_seed(check, seed, is_abridged() ? 24 : 100);
	/* More rays than one pass holds. */
	if (!on_rtl())
		check_seed(check, 2 * LEVEL_AABBS, 18000);
}

static void dispatch_calls_the_shaders_that_the_reference_would(void **state)
{
	(void)state;
	check_seeds(check_dispatch);
}

static void queries_meet_the_same_candidates_in_any_order_of_use(void **state)
{
	(void)state;
	check_seeds(check_queries);
}

static void lists_hold_every_hit(void **state)
{
	(void)state;
	check_seeds(check_lists);
}

static void counts_are_the_lengths_of_the_lists(void **state)
{
	(void)state;
	check_seeds(check_counts);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(dispatch_calls_the_shaders_that_the_reference_would),
		cmocka_unit_test(queries_meet_the_same_candidates_in_any_order_of_use),
		cmocka_unit_test(lists_hold_every_hit),
		cmocka_unit_test(counts_are_the_lengths_of_the_lists),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
