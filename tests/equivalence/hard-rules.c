// SPDX-License-Identifier: MIT
/* DXR's rules for edges, extents and instances at their limits, where the corpus keeps away. */
#include "fixture.h"

/* Edges and vertices */

/* Of a square's own boundary, one edge of each opposite pair and one corner count. */
static void the_top_left_rule_tiles_the_plane(void **state)
{
	struct shape tiles = { 0 };

	(void)state;
	for (uint32_t y = 0; y <= 3; y++) {
		for (uint32_t x = 0; x <= 3; x++) {
			const uint32_t at = shape_add_vertex(&tiles, x, y, 0);

			if (x && y) {
				shape_add_triangle(&tiles, at - 5, at - 4,
						   (x + y) % 2 ? at : at - 1);
				shape_add_triangle(&tiles, (x + y) % 2 ? at - 5 : at - 4, at - 1,
						   at);
			}
		}
	}
	add_shape(&tiles);
	build_scene();
	for (int side = -1; side <= 1; side += 2) {
		size_t total = 0;

		for (int y = 0; y <= 6; y++) {
			for (int x = 0; x <= 6; x++) {
				size_t count = trace_checked(make_ray(x / 2.0f, y / 2.0f, side, 0,
								      0, -side))
						       .count;

				assert_in_range(count, x % 6 && y % 6, 1);
				total += count;
			}
		}
		assert_int_equal(total, 6 * 6);
	}
}

static void the_hub_of_a_fan_across_geometries_counts_once(void **state)
{
	const int blades = 50;

	(void)state;
	for (int i = 0; i < blades; i++) {
		const double a = 2 * M_PI * i / blades, b = 2 * M_PI * ((i + 1) % blades) / blades;
		const float blade[] = { 0.1f, 0.2f, 0.3f, cos(a), sin(a), 0, cos(b), sin(b), 0 };

		add_triangles(blade, 1);
	}
	build_scene();
	expect_hits(trace_checked(make_ray(0.1f, 0.2f, 5, 0, 0, -1)), 1, 4.7f);
	expect_hits(trace_checked(make_ray(0, 0, 0.0f, 0.1f, 0.2f, 0.3f)), 1, 1);
	expect_hits(trace_checked(make_ray(0.2f, 0.4f, 0.6f, -0.1f, -0.2f, -0.3f)), 1, 1);
}

static void an_edge_of_four_triangles_reports_those_on_one_side(void **state)
{
	const float tips[4][2] = { { 1, 1 }, { 1, -1 }, { 2, 0 }, { -1, 0 } };
	size_t from_below, from_above;

	(void)state;
	for (int i = 0; i < 4; i++) {
		const float page[] = { 0, -1, 0, 0, 1, 0, tips[i][0], 0, tips[i][1] };

		add_triangles(page, 1);
	}
	build_scene();
	from_below = trace_checked(make_ray(0, 0.25f, -3, 0, 0, 1)).count;
	from_above = trace_checked(make_ray(0, 0.25f, 3, 0, 0, -1)).count;
	assert_true(from_below == 1 || from_below == 3);
	assert_true(from_above == 1 || from_above == 3);
}

static void rays_along_the_faces_and_edges_of_a_cube_keep_parity(void **state)
{
	static const uint32_t faces[6][4] = { { 0, 1, 3, 2 }, { 4, 6, 7, 5 }, { 0, 4, 5, 1 },
					      { 2, 3, 7, 6 }, { 0, 2, 6, 4 }, { 1, 5, 7, 3 } };
	struct shape cube = { 0 };

	(void)state;
	for (int i = 0; i < 8; i++)
		shape_add_vertex(&cube, i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
	for (int i = 0; i < 6; i++) {
		shape_add_triangle(&cube, faces[i][0], faces[i][1], faces[i][2]);
		shape_add_triangle(&cube, faces[i][0], faces[i][2], faces[i][3]);
	}
	add_shape(&cube);
	build_scene();
	for (int i = 0; i < 27; i++) {
		const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;

		if (!x && !y && !z)
			continue;
		expect_hits(trace_checked(make_ray(0, 0, 0, x, y, z)), 1, 1);
		expect_hits(trace_checked(make_ray(-3 * x, -3 * y, -3 * z, x, y, z)), 2, 2);
		assert_int_equal(
			trace_checked(make_ray(1 - 3 * x, 1 - 3 * y, -3 * z, x, y, z)).count % 2,
			0);
	}
}

static void a_needle_is_hit_and_a_lone_line_is_not(void **state)
{
	const float needle[] = { 0, 0, 0, 1e6f, 0, 0, 1e6f, 0x1p-20f, 0 };
	const float line[] = { 0.125f, 0.25f, 5, 0.375f, 0.75f, 6, 0.625f, 1.25f, 7 };
	struct random random = { 3 };

	(void)state;
	add_triangles(needle, 1);
	add_triangles(line, 1);
	build_scene();
	expect_hits(trace_checked(make_ray(9e5f, 0x1p-22f, -3, 0, 0, 1)), 1, 3);
	for (int i = 0; i < 50; i++) {
		struct rta_ray ray = R;

		for (int k = 0; k < 3; k++) {
			ray.origin[k] = line[3 + k] + random_signed(&random);
			ray.direction[k] = line[3 + k] - ray.origin[k];
		}
		ray.tmax = 2;
		assert_int_equal(trace_checked(ray).count, 0);
	}
}

/* Extents and directions */

static size_t count_between(float tmin, float tmax)
{
	struct rta_ray ray = R;

	ray.tmin = tmin;
	ray.tmax = tmax;
	return trace_checked(ray).count;
}

static void a_triangle_excludes_both_ends_of_the_ray(void **state)
{
	(void)state;
	add_triangles(T, 1);
	build_scene();
	assert_int_equal(count_between(0, 3), 0);
	assert_int_equal(count_between(3, 4), 0);
	assert_int_equal(count_between(nextafterf(3, 0), nextafterf(3, 4)), 1);
	assert_int_equal(count_between(INFINITY, INFINITY), 0);
	assert_int_equal(trace_checked(make_ray(1, 2, 0, 0.25f, 0, 1)).count, 0);
}

static void flat_point_and_inverted_aabbs_are_candidates(void **state)
{
	const struct rta_aabb boxes[] = {
		{ { 0, 0, 0 }, { 4, 4, 0 } },	 { { 1, 2, 0 }, { 1, 2, 0 } },
		{ { 2, 0, -1 }, { 0, 4, 1 } },	 { { 9, 0, -1 }, { 0, 4, 1 } },
		{ { NAN, 0, -1 }, { 4, 4, 1 } },
	};

	(void)state;
	scene_add_blas(&scene, 0);
	scene_add_aabbs(&scene, boxes, ARRAY_SIZE(boxes), 0);
	build_scene();
	assert_int_equal(count_between(0, 3), 3);
	assert_int_equal(count_between(3, 3), 3);
	assert_int_equal(count_between(3, 9), 3);
	assert_int_equal(count_between(0, 2.99f), 0);
	assert_int_equal(count_between(3.01f, 9), 0);
}

static void the_length_of_a_direction_only_scales_t(void **state)
{
	(void)state;
	add_triangles(T, 1);
	build_scene();
	for (int k = -125; k <= 125; k += 25)
		expect_hits(trace_checked(make_ray(1, 2, -3, 0, 0, ldexpf(1, k))), 1,
			    ldexpf(3, -k));
	expect_standard(trace_checked(make_ray(1, 2, -3, 0x1p-149f, -FLT_MIN, 1)), 1);
	assert_int_equal(trace_checked(make_ray(1, 2, -3, 0, 0, 0x1p-127f)).closest.status,
			 RTA_INVALID_RAY);
	/* Its t would overflow. */
	assert_int_equal(trace_checked(make_ray(1, 2, -300, 0, 0, 0x1p-125f)).count, 0);
}

static void a_distant_origin_still_finds_a_small_triangle(void **state)
{
	struct shape row = { 0 };

	(void)state;
	for (int i = 0; i < 100; i++)
		add_copy(&row, 1, 8 * i, 0, 0);
	add_shape(&row);
	build_scene();
	for (int k = 20; k <= 120; k += 50)
		expect_hits(trace_checked(make_ray(401, 2, -ldexpf(1, k), 0, 0, 1)), 1,
			    ldexpf(1, k));
}

static void a_huge_floor_does_not_slow_the_rest(void **state)
{
	const struct rta_ray ray = make_ray(137, 42, -3, 0.01f, 0.02f, 1);
	struct shape grid = { 0 };

	(void)state;
	add_copy(&grid, 1e8f, -1e8f, -1e8f, 1);
	for (int i = 0; i < 32; i++)
		for (int j = 0; j < 32; j++)
			add_copy(&grid, 1, 8 * i, 8 * j, 0);
	add_shape(&grid);
	build_scene();
	expect_hits(trace_checked(ray), 2, 3);
	assert_in_range(steps_of(ray), 1, 20);
}

/* Instances */

/* The wall is hit along its foot, where the floor beside it is not. */
static void a_ray_in_the_plane_of_a_flat_mesh_skips_it(void **state)
{
	const float floor[] = { 0, 0, 0, 4, 0, 0, 0, 0, 4 }, wall[] = { 2, 0, 0, 2, 4, 0, 2, 0, 4 };
	const struct rta_ray along_the_floor = make_ray(-1, 0, 1, 1, 0, 0);

	add_triangles(floor, 1);
	build_scene();
	assert_int_equal(trace_checked(along_the_floor).count, 0);
	if (!on_rtl())
		assert_int_equal(steps_of(along_the_floor), 1);
	free_scene(state);

	add_triangles(floor, 1);
	add_triangles(wall, 1);
	build_scene();
	expect_hits(trace_checked(along_the_floor), 1, 3);
	free_scene(state);

	/* This instance's box ends below the object-space origin of a ray that hits it. */
	add_triangles(wall, 1);
	scene_add_instance(&scene, 1)->transform[1][3] = -8;
	build_scene();
	expect_hits(trace_checked(make_ray(-1, -7, 1, 1, 0, 0)), 1, 3);
}

static void a_mirrored_instance_keeps_its_facing(void **state)
{
	(void)state;
	add_triangles(T, 1);
	scene_add_instance(&scene, 1)->transform[0][0] = -1;
	build_scene();
	expect_standard(trace_checked(make_ray(-1, 2, -3, 0, 0, 1)), 1);
}

static void an_instance_far_from_the_origin_keeps_its_detail(void **state)
{
	const float far = 0x1p20f;
	struct rta_instance_desc *instance;

	(void)state;
	add_triangles(T, 1);
	instance = scene_add_instance(&scene, 1);
	for (int k = 0; k < 3; k++) {
		instance->transform[k][k] = 3;
		instance->transform[k][3] = far;
	}
	build_scene();
	expect_standard(trace_checked(make_ray(far + 3, far + 6, far - 3, 0, 0, 1)), 1);
}

/* Rounding moves the origin by up to 0.2 inside this instance, past the boxes of its nodes. */
static void hits_that_are_clamped_to_the_box_span_tie(void **state)
{
	const float far = 0x1.fp20f, scale = 1.0625f;
	struct rta_instance_desc *instance;
	struct shape pile = { 0 };

	(void)state;
	for (int i = 0; i < 12; i++)
		add_copy(&pile, 9, -((i + 6) % 12), -1, far);
	add_shape(&pile);
	instance = scene_add_instance(&scene, 1);
	instance->transform[2][2] = scale;
	instance->transform[2][3] = -scale * far;
	build_scene();
	for (int i = 0; i < 16; i++) {
		const float t = 3.01f + i / 16.0f, dz = i % 2 ? 1 : -1;
		struct answer answer = trace_checked(make_ray(0.5f, 0.5f, -t * dz, 0, 0, dz));

		assert_int_equal(answer.count, 12);
		assert_int_equal(answer.closest.primitive, 0);
		assert_true(fabsf(answer.closest.t - t) < 1e-4f);
	}
}

static void an_aabb_around_the_origin_is_met_at_plus_zero(void **state)
{
	const struct rta_aabb box = { { 0, 0, -3 }, { 4, 4, 0 } };

	(void)state;
	scene_add_blas(&scene, 0);
	scene_add_aabbs(&scene, &box, 1, 0);
	build_scene();
	assert_int_equal(count_between(-0.0f, 1), 1);
	assert_int_equal(count_between(-0.0f, -0.0f), 1);
}

/* The list fills up at t = 0, and must still let in the AABBs that tie with it. */
static void a_subnormal_tmin_loses_no_tie_at_zero(void **state)
{
	enum {
		BOXES = 100,
		RAYS = 32,
		LIST = 2
	};
	struct rta_trace_desc desc = { .count = RAYS,
				       .hit_format = RTA_HITS_ALL_CANDIDATES,
				       .candidates = LIST };
	struct rta_hit hits[RAYS][LIST];
	struct rta_aabb boxes[BOXES];
	struct rta_ray rays[RAYS];

	(void)state;
	for (int i = 0; i < BOXES; i++) {
		const float low = -1 - (float)(i * 37 % BOXES), high = 1 + (float)(i * 53 % BOXES);

		boxes[i] = (struct rta_aabb){ { low, -high, -1 }, { high, -low, 1 } };
	}
	scene_add_blas(&scene, 0);
	scene_add_aabbs(&scene, boxes, BOXES, 0);
	build_scene();
	for (int i = 0; i < RAYS; i++) {
		rays[i] = make_ray(0, 0, 0, i % 2 ? 1 : -1, (float)i, 3);
		rays[i].tmin = FLT_MIN / 2;
	}
	desc.scene = built.address;
	MUST(rta_trace(device, &desc, rays, hits, &error));
	for (int i = 0; i < RAYS * LIST; i++)
		assert_int_equal(hits[i / LIST][i % LIST].primitive, i % LIST);
}

static void instances_with_one_transform_show_no_seam(void **state)
{
	const float halves[2][9] = { { 0, 0, 0, 4, 0, 0, 4, 4, 0 }, { 0, 0, 0, 4, 4, 0, 0, 4, 0 } };
	const float rotation[3][4] = { { 0.6f, -0.8f, 0, 5 },
				       { 0.8f, 0.6f, 0, 7 },
				       { 0, 0, 1, 0 } };

	(void)state;
	for (uint32_t i = 0; i < 2; i++) {
		scene_add_blas(&scene, 0);
		add_triangles(halves[i], 1);
		memcpy(scene_add_instance(&scene, i + 1)->transform, rotation, sizeof(rotation));
	}
	build_scene();
	for (int i = 1; i < 40; i++)
		assert_int_equal(
			trace_checked(make_ray(1, 2, -3, 4 - 0.02f * i, 5 + 0.14f * i, 3)).count,
			1);
}

static void coincident_instances_all_count(void **state)
{
	struct answer answer;

	(void)state;
	add_triangles(T, 1);
	for (int i = 0; i < 300; i++)
		scene_add_instance(&scene, 1)->mask = i >= 7;
	build_scene();
	answer = trace_checked(R);
	expect_standard(answer, 293);
	assert_int_equal(answer.closest.instance, 7);
}

static void a_tlas_is_no_deeper_than_the_stack(void **state)
{
	const float triangle[] = { 1, 0, 0, 1, 1, 0, 1, 0, 1 };

	(void)state;
	add_triangles(triangle, 1);
	for (int e = -100; e <= 100; e++) {
		struct rta_instance_desc *instance = scene_add_instance(&scene, 1);

		for (int k = 0; k < 3; k++)
			instance->transform[k][k] = ldexpf(1, e);
	}
	build_scene();
	expect_hits(trace_checked(make_ray(0, 0, 0, 1, 0x1p-3f, 0x1p-3f)), 201, 0x1p-100f);
}

static void a_singular_instance_can_be_updated_back(void **state)
{
	(void)state;
	scene.flags = RTA_BUILD_ALLOW_UPDATE;
	add_triangles(T, 1);
	scene_add_instance(&scene, 1)->transform[2][2] = 0;
	build_scene();
	assert_int_equal(trace_checked(R).count, 0);

	scene.blases[0].unchanged = true;
	scene.instances[0].transform[2][2] = 1;
	refit_scene();
	expect_standard(trace_checked(R), 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(the_top_left_rule_tiles_the_plane),
		scene_test(the_hub_of_a_fan_across_geometries_counts_once),
		scene_test(an_edge_of_four_triangles_reports_those_on_one_side),
		scene_test(rays_along_the_faces_and_edges_of_a_cube_keep_parity),
		scene_test(a_needle_is_hit_and_a_lone_line_is_not),
		scene_test(a_triangle_excludes_both_ends_of_the_ray),
		scene_test(flat_point_and_inverted_aabbs_are_candidates),
		scene_test(the_length_of_a_direction_only_scales_t),
		scene_test(a_distant_origin_still_finds_a_small_triangle),
		scene_test(a_huge_floor_does_not_slow_the_rest),
		scene_test(a_ray_in_the_plane_of_a_flat_mesh_skips_it),
		scene_test(a_mirrored_instance_keeps_its_facing),
		scene_test(an_instance_far_from_the_origin_keeps_its_detail),
		scene_test(hits_that_are_clamped_to_the_box_span_tie),
		scene_test(an_aabb_around_the_origin_is_met_at_plus_zero),
		scene_test(a_subnormal_tmin_loses_no_tie_at_zero),
		scene_test(instances_with_one_transform_show_no_seam),
		scene_test(coincident_instances_all_count),
		scene_test(a_tlas_is_no_deeper_than_the_stack),
		scene_test(a_singular_instance_can_be_updated_back),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
