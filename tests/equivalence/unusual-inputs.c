// SPDX-License-Identifier: MIT
/* Descriptors that look wrong but that DXR allows: AABBs without bounds, and leftover indices. */
#include "fixture.h"

static const float extremes[] = { FLT_MAX, INFINITY };
static const uint32_t routes[] = { 0, ROUTE_ALL };

/* Whether AABB @primitive is among the ray's candidates by @t, at which the ray is inside it. */
static bool is_candidate(struct rta_ray ray, uint32_t primitive, float t)
{
	const struct rta_trace_desc desc = { .count = 1 };
	const struct rta_cursor_ray whole = ref_get_ray(&desc, &ray, 0);
	struct rta_hit *list = ref_alloc_hits(&model.scene);
	size_t count = ref_list_hits(&model.scene, &whole, list);
	bool found = false;

	assert_int_equal(trace_checked(ray).count, count);
	for (size_t i = 0; i < count; i++)
		found |= list[i].primitive == primitive && list[i].t <= t;
	free(list);
	return found;
}

static void an_empty_box_becomes_its_centre(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(extremes) * ARRAY_SIZE(routes); i++) {
		const float far = extremes[i / 2];
		const struct rta_aabb boxes[] = {
			{ { far, far, far }, { -far, -far, -far } },
			{ { 0, 0, 0 }, { 4, 4, 1 } },
			{ { far, 6, -far }, { -far, 10, far } },
			{ { far, far, far }, { far, far, far } },
		};

		scene_add_blas(&scene, 0);
		scene_add_aabbs(&scene, boxes, ARRAY_SIZE(boxes), 0);
		scene_add_instance(&scene, 1);
		build_along(routes[i % 2]);
		assert_int_equal(trace_checked(R).count, 1);
		assert_true(is_candidate(R, 1, 3));
		assert_true(is_candidate(make_ray(0, 0, -3, 0, 0, 1), 0, 3));
		assert_true(is_candidate(make_ray(0, 8, -3, 0, 0, 1), 2, 3));
		assert_int_equal(trace_checked(make_ray(0, 7, -3, 0, 0, 1)).count, 0);
		free_scene(state);
	}
}

/* Both rays start at 10 units above the ground, wherever the instance has put that. */
static void check_ground(const float transform[3][4])
{
	static const float rays[][2][3] = {
		{ { 1, 10, 2 }, { 0, -1, 0 } },
		{ { 3e6f, 10, -5e6f }, { 1e3f, -1, -2e3f } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rays); i++) {
		struct rta_ray ray = { .tmax = INFINITY };

		for (int r = 0; r < 3; r++) {
			ray.origin[r] = ref_dot(transform[r], rays[i][0]) + transform[r][3];
			ray.direction[r] = ref_dot(transform[r], rays[i][1]);
		}
		assert_true(is_candidate(ray, 0, 10));
		assert_true(is_candidate(ray, 1, 10));
		assert_int_equal(is_candidate(ray, 2, 10), i == 0);
	}
}

static void unbounded_ground_is_a_candidate_under_any_instance(void **state)
{
	static const float transforms[][3][4] = {
		{ { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
		{ { 0.6f, -0.8f, 0, 5 }, { 0.8f, 0.6f, 0, 7 }, { 0, 0, 1, 0 } },
		{ { 1e30f, 0, 0, 0 }, { 0, -1e3f, 0, 0 }, { 0, 0, 1e3f, 0 } },
		{ { 1e-6f, 0, 0, 0 }, { 0, 1e-6f, 0, 0 }, { 0, 0, 1e-6f, 0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(transforms) * 4; i++) {
		const float far = extremes[i / 2 % 2];
		const struct rta_aabb boxes[] = {
			{ { -far, -1, -far }, { far, 0, far } },
			{ { -far, -far, -far }, { far, 0, far } },
			{ { 0, 4, 0 }, { 4, 5, 4 } },
		};

		scene_add_blas(&scene, 0);
		scene_add_aabbs(&scene, boxes, ARRAY_SIZE(boxes), 0);
		memcpy(scene_add_instance(&scene, 1)->transform, transforms[i / 4],
		       sizeof(transforms[0]));
		scene_add_instance(&scene, 1)->mask = 0;
		build_along(routes[i % 2]);
		check_ground(transforms[i / 4]);
		free_scene(state);
	}
}

static void unbounded_ground_hides_no_triangle(void **state)
{
	const struct rta_aabb ground = { { -INFINITY, -INFINITY, 5 }, { INFINITY, INFINITY, 6 } };

	(void)state;
	add_triangles(T, 1);
	scene_add_blas(&scene, 0);
	scene_add_aabbs(&scene, &ground, 1, 0);
	scene_add_instance(&scene, 2)->transform[0][0] = 2;
	for (int i = 0; i < 20; i++)
		scene_add_instance(&scene, 1)->transform[0][3] = 8 * (float)i;
	build_scene();
	expect_standard(trace_checked(R), 2);
}

static void an_update_may_empty_a_box_or_take_its_bounds_away(void **state)
{
	const struct rta_aabb frames[] = {
		{ { FLT_MAX, FLT_MAX, FLT_MAX }, { -FLT_MAX, -FLT_MAX, -FLT_MAX } },
		{ { -INFINITY, -INFINITY, 0 }, { INFINITY, INFINITY, 1 } },
		{ { 9, 9, 0 }, { 10, 10, 1 } },
		{ { 0, 0, 0 }, { FLT_MAX, FLT_MAX, FLT_MAX } },
		{ { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		scene.flags = RTA_BUILD_ALLOW_UPDATE;
		scene_add_blas(&scene, RTA_BUILD_ALLOW_UPDATE);
		scene_add_aabbs(&scene, &frames[0], 1, 0);
		scene_add_instance(&scene, 1)->transform[1][1] = 4;
		build_along(routes[i]);
		for (size_t frame = 0; frame < ARRAY_SIZE(frames); frame++) {
			memcpy(scene.memory, &frames[frame], sizeof(frames[0]));
			refit_scene();
			assert_int_equal(is_candidate(R, 0, 3), frame % 2);
		}
		free_scene(state);
	}
}

/* The leftovers would be errors if they were read. */
static void add_with_leftovers(uint32_t triangles, uint32_t leftovers, bool indexed)
{
	static const float vertices[5][3] = {
		{ 0, 0, 0 }, { 4, 0, 0 }, { 0, 4, 0 }, { INFINITY, NAN, 0 }, { 0, NAN, 0 }
	};
	static const uint32_t indices[] = { 0, 1, 2, UINT32_MAX, 3 };
	const struct rta_mesh mesh = { vertices[0], NULL, 5, 1, RTA_GEOMETRY_OPAQUE };
	struct scene_blas *blas = &scene.blases[0];
	struct rta_triangles_desc *desc;

	scene_add_mesh(&scene, &mesh);
	desc = &blas->geometries[blas->count - 1].triangles;
	if (!indexed) {
		desc->vertex_count = 3 * triangles + leftovers;
		return;
	}
	desc->index_format = RTA_FORMAT_R32_UINT;
	desc->index_count = 3 * triangles + leftovers;
	desc->indices = scene_store(&scene, indices, sizeof(indices));
}

static void leftover_indices_and_vertices_are_ignored(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		scene.flags = RTA_BUILD_ALLOW_UPDATE;
		scene_add_blas(&scene, RTA_BUILD_ALLOW_UPDATE);
		for (uint32_t g = 0; g < 8; g++)
			add_with_leftovers(g / 4, 1 + g / 2 % 2, g % 2);
		scene_add_instance(&scene, 1);
		build_along(routes[i]);
		expect_standard(trace_checked(R), 4);
		assert_int_equal(trace_checked(R).closest.geometry, 4);

		scene.instances[0].transform[2][3] = 1;
		refit_scene();
		expect_hits(trace_checked(R), 4, 4);
		free_scene(state);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(an_empty_box_becomes_its_centre),
		scene_test(unbounded_ground_is_a_candidate_under_any_instance),
		scene_test(unbounded_ground_hides_no_triangle),
		scene_test(an_update_may_empty_a_box_or_take_its_bounds_away),
		scene_test(leftover_indices_and_vertices_are_ignored),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
