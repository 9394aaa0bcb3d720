// SPDX-License-Identifier: MIT
/* Small inputs that each stand for a kind of fault that users of other ray tracers have met. */
#include "fixture.h"

static void a_ray_does_not_slip_through_an_edge(void **state)
{
	const float pair[] = { 0, 0, 0, 3, 0, 0, 3, 3, 0, 0, 0, 0, 3, 3, 0, 0, 3, 0 };

	(void)state;
	add_triangles(pair, 2);
	build_scene();
	expect_hits(trace_checked(make_ray(-2, 0.5f, -2.9f, 3, 0.5f, 2.9f)), 1, 1);
}

static void an_edge_counts_once(void **state)
{
	const float pair[] = { 0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 0, 0, 4, 4, 0, 0, 4, 0 };

	(void)state;
	add_triangles(pair, 2);
	build_scene();
	expect_hits(trace_checked(make_ray(1, 1, -3, 0, 0, 1)), 1, 3);
}

static void a_ray_almost_in_the_plane_misses(void **state)
{
	const float triangle[] = { -0.5f, 0.2f, 0.3f, 0.2f, 0.7f, -0.7f, 0, 0.9f, -0.3f };

	(void)state;
	add_triangles(triangle, 1);
	build_scene();
	assert_int_equal(trace_checked(make_ray(-0.7f, 0.4f, 0.7f, 3.1f, 2.9f, -4.2f)).count, 0);
}

static void a_ray_along_a_box_face_hits(void **state)
{
	const float left[] = { 0, 0, 0, 2, -2, 0, 2, 2, 0 },
		    right[] = { 4, 0, 0, 2, 2, 0, 2, -2, 0 };

	(void)state;
	/* Two geometries never share a leaf. */
	add_triangles(left, 1);
	add_triangles(right, 1);
	build_scene();
	expect_hits(trace_checked(make_ray(2, 1, -3, 0, 0, 1)), 1, 3);
}

static void negative_zero_swaps_no_planes(void **state)
{
	(void)state;
	add_triangles(T, 1);
	build_scene();
	for (int i = 0; i < 4; i++)
		expect_standard(
			trace_checked(make_ray(1, 2, -3, i & 1 ? -0.0f : 0, i & 2 ? -0.0f : 0, 1)),
			1);
}

static void an_axis_parallel_ray_visits_little(void **state)
{
	const struct rta_ray ray = make_ray(137, 42, -3, 0, 0, 1);
	struct shape grid = { 0 };
	struct answer answer;

	(void)state;
	for (int i = 0; i < 64; i++)
		for (int j = 0; j < 64; j++)
			add_copy(&grid, 1, 8 * i, 8 * j, 0);
	add_shape(&grid);
	build_scene();
	answer = trace_checked(ray);
	expect_standard(answer, 1);
	assert_int_equal(answer.closest.primitive, 17 * 64 + 5);
	/* An instance, one path of four to six nodes, and a leaf or two. */
	assert_in_range(steps_of(ray), 1, 10);
}

/* builds.sh also runs this under the sanitizers for float division and casts. */
static void a_flat_scene_builds(void **state)
{
	struct shape flat = { 0 };

	(void)state;
	add_copy(&flat, 1, 0, 0, 0);
	add_copy(&flat, 1, 8, 0, 0);
	add_shape(&flat);
	build_scene();
	expect_standard(trace_checked(R), 1);
}

static void tiny_and_huge_triangles_are_hit(void **state)
{
	const float scales[] = { 0x1p-20f, 0x1p-80f, 0x1p70f, 0x1p-120f, 0x1p123f };

	for (size_t i = 0; i < ARRAY_SIZE(scales); i++) {
		struct shape scaled = { 0 };

		add_copy(&scaled, scales[i], 0, 0, 0);
		add_shape(&scaled);
		build_scene();
		expect_standard(trace_checked(make_ray(scales[i], 2 * scales[i], -3, 0, 0, 1)), 1);
		free_scene(state);
	}
}

static void a_tree_is_no_deeper_than_the_stack(void **state)
{
	(void)state;
	for (uint32_t flags = 0; flags <= RTA_BUILD_PREFER_FAST_BUILD; flags += 4) {
		struct shape nest = { 0 };

		for (int k = -120; k <= 120; k++) {
			const float s = ldexpf(1, k);
			const uint32_t first = shape_add_vertex(&nest, s, 0, 0);

			shape_add_vertex(&nest, s, s, 0);
			shape_add_vertex(&nest, s, 0, s);
			shape_add_triangle(&nest, first, first + 1, first + 2);
		}
		scene_add_blas(&scene, flags);
		add_shape(&nest);
		build_scene();
		expect_hits(trace_checked(make_ray(0, 0x1p-122f, 0x1p-122f, 1, 0, 0)), 241,
			    0x1p-120f);
		free_scene(state);
	}
}

static void coincident_triangles_build_and_all_count(void **state)
{
	struct shape copies = { 0 };
	struct answer answer;

	(void)state;
	for (int i = 0; i < 1000; i++)
		add_copy(&copies, 1, 0, 0, 0);
	add_shape(&copies);
	build_scene();
	answer = trace_checked(R);
	expect_standard(answer, 1000);
	assert_int_equal(answer.closest.primitive, 0);
}

static void a_nan_vertex_hides_nothing(void **state)
{
	const float inactive[3][3] = { { 0, 0, -1 }, { NAN, 0, -1 }, { 0, 4, -1 } };

	for (uint32_t place = 0; place < 2; place++) {
		struct answer answer;
		float pair[2][3][3];

		memcpy(pair[place], T, sizeof(T));
		memcpy(pair[1 - place], inactive, sizeof(inactive));
		add_triangles(pair, 2);
		build_scene();
		answer = trace_checked(R);
		expect_standard(answer, 1);
		assert_int_equal(answer.closest.primitive, place);
		free_scene(state);
	}
}

static void an_instance_of_zero_scale_is_missed(void **state)
{
	struct answer answer;

	(void)state;
	add_triangles(T, 1);
	memset(scene_add_instance(&scene, 1)->transform, 0, sizeof(float[3][4]));
	scene_add_instance(&scene, 1)->transform[2][3] = 1;
	build_scene();
	answer = trace_checked(R);
	expect_hits(answer, 1, 4);
	assert_int_equal(answer.closest.instance, 1);
}

static void an_instance_whose_determinant_underflows_is_hit(void **state)
{
	const float s = 0x1p-60f;
	struct rta_instance_desc *instance;

	(void)state;
	add_triangles(T, 1);
	instance = scene_add_instance(&scene, 1);
	for (int k = 0; k < 3; k++)
		instance->transform[k][k] = s;
	build_scene();
	expect_standard(trace_checked(make_ray(s, 2 * s, -3, 0, 0, 1)), 1);
}

static void no_fused_operation_changes_the_side_of_an_edge(void **state)
{
	const float a = 1 + 0x1p-12f, b = 1 + 0x1p-11f;
	const float pair[] = { a, b, 1, -1, -a, 1, 2, -2, 1, -1, -a, 1, a, b, 1, -2, 2, 1 };
	struct answer answer;

	(void)state;
	add_triangles(pair, 2);
	build_scene();
	answer = trace_checked(make_ray(0, 0, 0, 0, 0, 1));
	expect_hits(answer, 1, 1);
	assert_true(answer.closest.t == 1);
	assert_int_equal(answer.closest.primitive, 1);
}

static void a_bad_pointer_to_a_blas_is_an_error(void **state)
{
	struct rta_instance_desc instance;
	struct rta_buffer *tlas;
	struct rta_hit hit;

	(void)state;
	add_triangles(T, 1);
	build_scene();
	instance = scene.instances[0];
	instance.structure = rta_buffer_address(built.blases[0]) + 0x100;
	assert_true(rta_build_instances(device, &instance, 1, 0, &tlas, NULL) < 0);
	expect_standard(trace_checked(R), 1);

	rta_buffer_destroy(built.blases[0]);
	built.blases[0] = NULL;
	assert_int_equal(rta_trace_ray(device, built.address, &R, NULL, &hit, NULL), -ESTALE);
}

static void a_collinear_triangle_seals_a_t_junction(void **state)
{
	/* A tetrahedron whose edge from vertex 0 to 1 is split, on one side, at vertex 4. */
	static const float vertices[5][3] = { { -1.25f, 0.375f, 0.5f },
					      { 1.75f, 0.875f, -0.25f },
					      { 0, -2, 1.5f },
					      { 0.25f, -1.5f, -2 },
					      { 0.25f, 0.625f, 0.125f } };
	static const uint32_t indices[] = { 0, 1, 2, 1, 0, 4, 4, 0, 3, 1, 4, 3, 0, 2, 3, 2, 1, 3 };
	struct random random = { 1 };
	int on_sliver = 0;

	(void)state;
	scene_add_blas(&scene, 0);
	scene_add_mesh(&scene, &(struct rta_mesh){ vertices[0], indices, 5, 6, 0 });
	build_scene();
	for (int i = 0; i < (is_abridged() ? 60 : 1000); i++) {
		struct rta_ray ray = make_ray(0.2f, -0.6f, 0, 0, 0, 0);
		const float along = random_unit(&random);
		struct answer answer;

		for (int k = 0; k < 3; k++) {
			ray.origin[k] += 0.1f * random_signed(&random);
			ray.direction[k] = vertices[0][k] - ray.origin[k] +
					   along * (vertices[1][k] - vertices[0][k]);
		}
		answer = trace_checked(ray);
		assert_int_equal(answer.count % 2, 1);
		on_sliver += answer.closest.primitive == 1;
	}
	assert_int_not_equal(on_sliver, 0);
}

static void a_distant_flattened_instance_stays_whole(void **state)
{
	const float axis[3] = { 2 / 7.0f, 3 / 7.0f, 6 / 7.0f };
	struct rta_instance_desc *instance;
	struct random random = { 2 };
	struct shape ball;

	(void)state;
	shape_init(&ball, SHAPE_CLOSED, 200, &random, &random);
	add_shape(&ball);
	instance = scene_add_instance(&scene, 1);
	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 3; c++)
			instance->transform[r][c] -= (1 - 1e-4f) * axis[r] * axis[c];
	build_scene();
	for (int i = 0; i < (is_abridged() ? 10 : 1000); i++) {
		struct rta_ray ray = R;
		size_t count;

		for (int k = 0; k < 3; k++) {
			ray.origin[k] = 2000 * (axis[k] + 0.5f * random_signed(&random));
			ray.direction[k] = 0.1f * random_signed(&random) - ray.origin[k];
		}
		count = trace_checked(ray).count;
		assert_true(count && count % 2 == 0);
	}
}

/* Spatial splits put the plank in many leaves, and half of the rays aim at the border of two. */
static void a_split_triangle_is_hit_once_within_an_ulp(void **state)
{
	const float along[3] = { 900, 0, 700 }, across[3] = { 0.01f, 0, -0.01f };
	const uint32_t rays = is_abridged() ? 40 : 2000;
	struct random random = { 1 };
	struct shape plank = { 0 };

	(void)state;
	for (int i = 0; i < 4; i++) {
		float end = i % 2 ? 1 : -1, side = i / 2 ? 1 : -1;

		shape_add_vertex(&plank, end * along[0] + side * across[0],
				 end * along[1] + side * across[1],
				 end * along[2] + side * across[2]);
	}
	shape_add_triangle(&plank, 0, 1, 2);
	shape_add_triangle(&plank, 3, 2, 1);

	/* These take no leaves, and so leave room for pieces. */
	for (int i = 0; i < 300; i++)
		shape_add_triangle(&plank, 0, 0, 0);
	add_shape(&plank);
	build_scene();
	assert_in_range(steps_of(make_ray(-800, 600, 0, 0, 0, 1)), 1, 2);
	for (uint32_t i = 0; i < rays; i++) {
		float at = i % 2 ? random_signed(&random) : random_signed(&random) * 0x1p-22f;
		struct rta_ray ray = { .tmax = INFINITY };
		struct answer answer;

		for (int k = 0; k < 3; k++) {
			ray.direction[k] = random_signed(&random);
			ray.origin[k] = at * along[k] - 0.01f * ray.direction[k];
		}
		answer = trace_checked(ray);
		if (!answer.count)
			continue;
		ray.tmin = nextafterf(answer.closest.t, 0);
		ray.tmax = nextafterf(answer.closest.t, INFINITY);
		assert_int_equal(trace_checked(ray).count, 1);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_ray_does_not_slip_through_an_edge),
		scene_test(an_edge_counts_once),
		scene_test(a_ray_almost_in_the_plane_misses),
		scene_test(a_ray_along_a_box_face_hits),
		scene_test(negative_zero_swaps_no_planes),
		scene_test(an_axis_parallel_ray_visits_little),
		scene_test(a_flat_scene_builds),
		scene_test(tiny_and_huge_triangles_are_hit),
		scene_test(a_tree_is_no_deeper_than_the_stack),
		scene_test(coincident_triangles_build_and_all_count),
		scene_test(a_nan_vertex_hides_nothing),
		scene_test(an_instance_of_zero_scale_is_missed),
		scene_test(an_instance_whose_determinant_underflows_is_hit),
		scene_test(no_fused_operation_changes_the_side_of_an_edge),
		scene_test(a_bad_pointer_to_a_blas_is_an_error),
		scene_test(a_collinear_triangle_seals_a_t_junction),
		scene_test(a_distant_flattened_instance_stays_whole),
		scene_test(a_split_triangle_is_hit_once_within_an_ulp),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
