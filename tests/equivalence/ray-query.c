// SPDX-License-Identifier: MIT
/* Ray queries and hit lists: their states, their accessors and their passes. */
#include "watched-pipeline.h"

#define query_test(function) cmocka_unit_test_setup_teardown(function, create_set, destroy_set)

static struct rta_ray_queries *queries;

static int create_set(void **state)
{
	(void)state;
	return rta_ray_queries_create(device, &queries, NULL);
}

static int destroy_set(void **state)
{
	rta_ray_queries_destroy(queries);
	return free_scene(state);
}

static struct rta_ray_query *start(uint32_t flags)
{
	const struct rta_long_ray ray = long_ray(flags);
	const struct rta_ray_batch batch = batch_of(&ray, 1);

	MUST(rta_ray_queries_start(queries, &batch, &error));
	return rta_ray_queries_get(queries, 0);
}

static void expect_candidate(struct rta_ray_query *query, uint32_t status, uint32_t primitive)
{
	assert_int_equal(rta_ray_query_proceed(query, NULL), 1);
	assert_int_equal(rta_ray_query_candidate(query)->status, status);
	assert_int_equal(rta_ray_query_candidate(query)->primitive, primitive);
}

static void expect_end(struct rta_ray_query *query, uint32_t status, float t)
{
	for (int again = 0; again < 2; again++)
		assert_int_equal(rta_ray_query_proceed(query, NULL), 0);
	assert_null(rta_ray_query_candidate(query));
	assert_int_equal(rta_ray_query_committed(query)->status, status);
	assert_true(rta_ray_query_ray(query)->ray.tmax == t);
}

static void triangles_come_in_order_until_one_is_committed(void **state)
{
	struct rta_ray_query *query;

	(void)state;
	add_layers(3, 3, 0);
	add_layers(1, 4.5f, RTA_GEOMETRY_OPAQUE);
	build_scene();

	query = start(0);
	expect_candidate(query, RTA_CANDIDATE_TRIANGLE, 0);
	expect_candidate(query, RTA_CANDIDATE_TRIANGLE, 1);
	assert_int_equal(rta_ray_query_committed(query)->status, RTA_MISS);
	expect_end(query, RTA_HIT_TRIANGLE, 4.5f);

	query = start(0);
	expect_candidate(query, RTA_CANDIDATE_TRIANGLE, 0);
	for (int again = 0; again < 2; again++)
		MUST(rta_ray_query_commit_triangle(query, &error));
	expect_end(query, RTA_HIT_TRIANGLE, 3);

	query = start(0);
	expect_candidate(query, RTA_CANDIDATE_TRIANGLE, 0);
	rta_ray_query_abort(query);
	expect_end(query, RTA_MISS, INFINITY);

	expect_end(start(RTA_RAY_FORCE_OPAQUE), RTA_HIT_TRIANGLE, 3);
	expect_end(start(RTA_RAY_SKIP_CLOSEST_HIT_SHADER), RTA_INVALID_RAY, INFINITY);
}

static void an_aabb_commits_repeatedly_within_the_range(void **state)
{
	struct rta_ray_query *query;

	(void)state;
	add_box(3, RTA_GEOMETRY_OPAQUE);
	add_box(3.5f, 0);
	add_layers(1, 4, RTA_GEOMETRY_OPAQUE);
	build_scene();

	query = start(0);
	expect_candidate(query, RTA_CANDIDATE_OPAQUE_AABB, 0);
	MUST(rta_ray_query_commit_procedural(query, 5, &error));
	MUST(rta_ray_query_commit_procedural(query, 4, &error));
	assert_int_equal(rta_ray_query_commit_procedural(query, 4.5f, NULL), -ERANGE);
	assert_int_equal(rta_ray_query_commit_procedural(query, -1, NULL), -ERANGE);
	expect_candidate(query, RTA_CANDIDATE_AABB, 0);
	MUST(rta_ray_query_commit_procedural(query, 4, &error));
	expect_end(query, RTA_HIT_PROCEDURAL, 4);
	assert_int_equal(rta_ray_query_committed(query)->instance, 1);

	query = start(RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH);
	expect_candidate(query, RTA_CANDIDATE_OPAQUE_AABB, 0);
	MUST(rta_ray_query_commit_procedural(query, 5, &error));
	expect_end(query, RTA_HIT_PROCEDURAL, 5);
}

static void a_call_in_the_wrong_state_changes_nothing(void **state)
{
	struct rta_object_space space;
	struct rta_ray_query *query;
	struct rta_error problem;

	(void)state;
	assert_null(rta_ray_queries_get(queries, 0));
	add_box(1, 0);
	add_layers(1, 4, 0);
	build_scene();
	query = start(0);
	assert_null(rta_ray_queries_get(queries, 1));
	assert_int_equal(rta_ray_query_commit_procedural(query, 2, NULL), -EINVAL);
	assert_int_equal(rta_ray_query_candidate_space(query, &space, NULL), -EINVAL);
	assert_int_equal(rta_ray_query_committed_space(query, &space, NULL), -EINVAL);

	passes.failure = -EIO;
	assert_int_equal(rta_ray_query_proceed(query, NULL), -EIO);
	expect_candidate(query, RTA_CANDIDATE_AABB, 0);
	assert_int_equal(rta_ray_query_commit_triangle(query, &problem), -EINVAL);
	expect_message(&problem, -EINVAL, "no candidate that is a triangle");
	assert_int_equal(
		rta_ray_queries_start(queries, &(struct rta_ray_batch){ .count = 1 }, NULL),
		-EINVAL);

	expect_candidate(query, RTA_CANDIDATE_TRIANGLE, 0);
	assert_int_equal(rta_ray_query_commit_procedural(query, 2, NULL), -EINVAL);
	expect_end(query, RTA_MISS, INFINITY);
}

static void object_space_has_the_ray_and_both_matrices(void **state)
{
	struct rta_object_space expected = {
		.ray = { { 1, 1, -1 }, 0, { 0, 0, 0.25f }, INFINITY },
		.object_to_world = { { 0, -2, 0, 3 }, { 1, 0, 0, 1 }, { 0, 0, 4, 1 } },
		.world_to_object = { { 0, 1, 0, -1 },
				     { -0.5f, 0, 0, 1.5f },
				     { 0, 0, 0.25f, -0.25f } },
		.contribution = 77,
		.flags = RTA_INSTANCE_TRIANGLE_CULL_DISABLE,
	};
	struct rta_instance_desc *instance = add_layers(1, 3, 0);
	struct rta_object_space space;
	struct rta_ray_query *query;

	(void)state;
	memcpy(instance->transform, expected.object_to_world, sizeof(instance->transform));
	instance->contribution = expected.contribution;
	instance->flags = expected.flags;
	scene.flags = RTA_BUILD_ALLOW_UPDATE;
	build_scene();
	query = start(0);
	expect_candidate(query, RTA_CANDIDATE_TRIANGLE, 0);
	MUST(rta_ray_query_candidate_space(query, &space, &error));
	assert_memory_equal(&space, &expected, sizeof(space));

	/* A new start sees an update. */
	instance->contribution = expected.contribution = 78;
	expected.ray.tmax = 4;
	scene.blases[0].unchanged = true;
	scene_refit(&built, &scene);
	query = start(RTA_RAY_FORCE_OPAQUE);
	expect_end(query, RTA_HIT_TRIANGLE, 4);
	MUST(rta_ray_query_committed_space(query, &space, &error));
	assert_memory_equal(&space, &expected, sizeof(space));
}

static void queries_share_passes_in_any_order(void **state)
{
	const uint32_t count = on_rtl() ? 11 : 1001, layers = 12;
	const uint32_t strides[] = { 1, count - 1, 5 };
	struct rta_ray *rays = must_calloc(count, sizeof(*rays));
	struct rta_ray_batch batch = { .rays = rays, .count = count };

	(void)state;
	add_layers(layers, 3, 0);
	build_scene();
	batch.scene = built.address;
	for (uint32_t i = 0; i < count; i++)
		rays[i] = R;
	for (size_t order = 0; order < ARRAY_SIZE(strides); order++) {
		MUST(rta_ray_queries_start(queries, &batch, &error));
		forget_passes();
		for (uint32_t i = 1; i <= count; i++) {
			struct rta_ray_query *query =
				rta_ray_queries_get(queries, i * strides[order] % count);

			for (uint32_t layer = 0; layer < layers; layer++)
				expect_candidate(query, RTA_CANDIDATE_TRIANGLE, layer);
			expect_end(query, RTA_MISS, INFINITY);
		}
		/* On soft, the first few queries to go on fetch alone. */
		assert_in_range(passes.count, 1, on_rtl() ? 3 : 40);
	}
	free(rays);
}

static int stop_at_second(uint32_t ray, const struct rta_hit *hits, size_t count, void *visits)
{
	++*(int *)visits;
	assert_int_equal(count, 3);
	assert_true(hits[2].t == 5);
	return ray == 1 ? -EPIPE : 0;
}

static void a_visitor_can_stop_the_lists(void **state)
{
	const struct rta_long_ray rays[] = { long_ray(0),
					     long_ray(RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH),
					     long_ray(0) };
	struct rta_ray_batch batch;
	int visits = 0;

	(void)state;
	add_layers(3, 3, RTA_GEOMETRY_OPAQUE);
	build_scene();
	batch = batch_of(rays, 3);
	forget_passes();
	assert_int_equal(rta_trace_all(device, &batch, stop_at_second, &visits, NULL), -EPIPE);
	assert_int_equal(visits, 2);
	assert_int_equal(passes.count, 1);
	assert_int_equal(rta_trace_all(device, &batch, NULL, NULL, NULL), -EINVAL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		query_test(triangles_come_in_order_until_one_is_committed),
		query_test(an_aabb_commits_repeatedly_within_the_range),
		query_test(a_call_in_the_wrong_state_changes_nothing),
		query_test(object_space_has_the_ray_and_both_matrices),
		query_test(queries_share_passes_in_any_order),
		scene_test(a_visitor_can_stop_the_lists),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
