// SPDX-License-Identifier: MIT
/* The point queries against answers that are known without the reference, and their errors. */
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "../support/devices.h"
#include "../support/scene.h"
#include "../support/shapes.h"
#include "base/util.h"

#define points_test(function) cmocka_unit_test_teardown(function, free_scene)

static const float cube_corners[8][3] = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 1, 1, 0 },
					  { 0, 0, 1 }, { 1, 0, 1 }, { 0, 1, 1 }, { 1, 1, 1 } };
static const uint32_t cube_faces[12][3] = { { 0, 2, 1 }, { 1, 2, 3 }, { 4, 5, 6 }, { 5, 7, 6 },
					    { 0, 1, 4 }, { 1, 5, 4 }, { 2, 6, 3 }, { 3, 6, 7 },
					    { 0, 4, 2 }, { 2, 4, 6 }, { 1, 3, 5 }, { 3, 7, 5 } };
static const struct rta_mesh cube = { cube_corners[0], cube_faces[0], 8, 12, 0 };

static struct scene scene;
static struct built_scene built;

static int free_scene(void **state)
{
	(void)state;
	if (built.device)
		built_scene_free(&built);
	built.device = NULL;
	scene_free(&scene);
	return 0;
}

static struct rta_instance_desc *add(const struct rta_mesh *mesh)
{
	uint32_t blas = scene_add_blas(&scene, 0);

	scene_add_mesh(&scene, mesh);
	return scene_add_instance(&scene, blas);
}

static struct rta_closest_point ask(float x, float y, float z)
{
	struct rta_point_batch batch = { .points = (float[]){ x, y, z }, .count = 1 };
	struct rta_closest_point result;
	uint8_t side;

	if (!built.device)
		scene_build(&built, device, &scene, 0);
	batch.scene = built.address;
	MUST(rta_signed_distances(device, &batch, &result, &error));
	MUST(rta_classify_points(device, &batch, &side, &error));
	assert_int_equal(side, result.side);
	return result;
}

static double box_distance(const double point[3], const double size[3])
{
	double outside = 0, inside = -INFINITY;

	for (int k = 0; k < 3; k++) {
		double gap = fmax(-point[k], point[k] - size[k]);

		outside = hypot(outside, fmax(gap, 0));
		inside = fmax(inside, gap);
	}
	return outside + fmin(inside, 0);
}

/* The lattice's rays run along faces and through edges and corners. */
static void test_lattice_around_a_stretched_cube(void **state)
{
	static const float turned[3][4] = { { 0, -4, 0, 4 }, { 0.5f, 0, 0, 0 }, { 0, 0, -2, 2 } };

	(void)state;
	memcpy(add(&cube)->transform, turned, sizeof(turned));
	for (int i = 0; i < 21 * 21 * 21; i++) {
		const int cell[3] = { i % 21, i / 21 % 21, i / 21 / 21 };
		const double p[3] = { cell[0] / 4.0 - 0.5, cell[1] / 8.0 - 1, cell[2] / 4.0 - 1 };
		double distance = box_distance(p, (double[]){ 4, 0.5, 2 });
		struct rta_closest_point result = ask((float)p[0], (float)p[1], (float)p[2]);

		assert_true(result.distance == (float)distance);
		assert_int_equal(result.side, distance < 0 ? RTA_SIDE_INSIDE :
					      distance > 0 ? RTA_SIDE_OUTSIDE :
							     RTA_SIDE_SURFACE);
	}
}

static void test_each_region_of_a_triangle(void **state)
{
	static const float corners[] = { 0, 0, 0, 4, 0, 0, 0, 4, 0 };
	static const struct {
		float point[3], distance, u, v;
	} cases[] = {
		{ { 1, 2, 3 }, 3, 0.25f, 0.5f }, { { 1, 2, 0 }, 0, 0.25f, 0.5f },
		{ { -3, -4, 0 }, 5, 0, 0 },	 { { 7, 0, 4 }, 5, 1, 0 },
		{ { 0, 9, 0 }, 5, 0, 1 },	 { { 1, -2, 0 }, 2, 0.25f, 0 },
		{ { -3, 3, 4 }, 5, 0, 0.75f },	 { { 4, 4, 1 }, 3, 0.5f, 0.5f },
	};

	(void)state;
	add(&(struct rta_mesh){ corners, NULL, 3, 1, 0 })->id = 77;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const float *point = cases[i].point,
			    position[3] = { 4 * cases[i].u, 4 * cases[i].v };
		struct rta_closest_point result = ask(point[0], point[1], point[2]);

		assert_true(result.distance == cases[i].distance);
		assert_true(result.u == cases[i].u && result.v == cases[i].v);
		assert_memory_equal(result.position, position, sizeof(position));
		assert_int_equal(result.instance_id, 77);
	}
}

static void test_degenerate_triangles_are_left_out(void **state)
{
	static const float corners[][9] = { { 1, 1, 1, 1, 1, 1, 1, 1, 1 },
					    { 0, 0, 0, 1, 1, 1, 2, 2, 2 },
					    { 0, 0, 5, 9, 0, 5, 0, 9, 5 } };

	(void)state;
	add(&(struct rta_mesh){ corners[0], NULL, 9, 3, 0 });
	assert_true(ask(1, 1, 1).distance == 4);
}

static void test_overlapping_instances_form_a_union(void **state)
{
	(void)state;
	add(&cube);
	add(&cube)->transform[0][3] = 0.5f;
	assert_int_equal(ask(0.75f, 0.5f, 0.5f).side, RTA_SIDE_INSIDE);
	assert_int_equal(ask(1.25f, 0.5f, 0.5f).side, RTA_SIDE_INSIDE);
	assert_int_equal(ask(0.75f, 0.5f, 2).instance, 0);
}

/* Each shell of 150 adds a crossing, so the list of crossings overflows more than once. */
static void test_nested_shells(void **state)
{
	uint32_t blas = scene_add_blas(&scene, 0);

	(void)state;
	for (int shell = 1; shell <= 150; shell++) {
		float corners[8 * 3];

		for (int i = 0; i < 8 * 3; i++)
			corners[i] = (2 * cube_corners[i / 3][i % 3] - 1) * (float)shell;
		scene_add_mesh(&scene, &(struct rta_mesh){ corners, cube_faces[0], 8, 12, 0 });
	}
	scene_add_instance(&scene, blas);
	for (int i = 0; i <= 150; i++)
		assert_true(ask((float)i + 0.5f, 0, 0).distance == (i % 2 ? -0.5f : 0.5f));
}

static int note_parity(uint32_t ray, const struct rta_hit *hits, size_t count, void *odd)
{
	(void)ray;
	(void)hits;
	*(bool *)odd = count % 2;
	return 0;
}

static void test_sides_agree_with_the_hits_of_any_ray(void **state)
{
	struct random random = { 1 };
	unsigned int inside = 0, points = is_abridged() ? 60 : 3000;
	struct rta_mesh mesh;
	struct shape ball;

	(void)state;
	shape_init(&ball, SHAPE_CLOSED, 2000, &random, &random);
	mesh = shape_mesh(&ball, 0);
	add(&mesh)->transform[0][1] = 0.7f;
	shape_free(&ball);
	for (unsigned int i = 0; i < points; i++) {
		struct rta_ray ray = { .tmax = INFINITY };
		struct rta_ray_batch batch = { .rays = &ray, .count = 1 };
		uint8_t side;
		bool odd;

		for (int k = 0; k < 3; k++) {
			ray.origin[k] = random_signed(&random);
			ray.direction[k] = random_signed(&random);
		}
		side = ask(ray.origin[0], ray.origin[1], ray.origin[2]).side;
		batch.scene = built.address;
		MUST(rta_trace_all(device, &batch, note_parity, &odd, &error));
		assert_int_equal(side, odd ? RTA_SIDE_INSIDE : RTA_SIDE_OUTSIDE);
		inside += odd;
	}
	assert_in_range(inside, points / 20, points - points / 20);
}

static void expect_refusal(struct rta_point_batch batch, void *results, int code, const char *words)
{
	struct rta_error error;

	assert_int_equal(rta_closest_points(device, &batch, results, &error), code);
	if (!strstr(error.message, words))
		fail_msg("\"%s\" lacks \"%s\"", error.message, words);
}

static void test_refusals(void **state)
{
	struct rta_closest_point results[3];
	float points[9] = { 0 };
	const struct rta_point_batch good = { .points = points, .count = 3 };
	struct rta_point_batch bad = good;

	(void)state;
	MUST(rta_closest_points(device, &good, results, &error));
	assert_true(results[2].status == RTA_POINT_NOT_FOUND && isinf(results[2].distance));
	expect_refusal(good, NULL, -EINVAL, "results is NULL");
	expect_refusal(good, points, -EINVAL, "overlaps points");
	expect_refusal((struct rta_point_batch){ .count = 1 }, results, -EINVAL, "points is NULL");
	bad.radius_count = 2;
	expect_refusal(bad, results, -EINVAL, "radius_count is 2");
	bad.radius_count = 3;
	expect_refusal(bad, results, -EINVAL, "radii is NULL");
	bad = good;
	bad.reserved[6] = 1;
	expect_refusal(bad, results, -EINVAL, "reserved");
	bad = good;
	bad.scene = 0x123400;
	expect_refusal(bad, results, -EINVAL, "scene: 0x123400");

	add(&cube);
	ask(0, 0, 0);
	bad.scene = built.address;
	rta_buffer_destroy(built.blases[0]);
	built.blases[0] = NULL;
	expect_refusal(bad, results, -ESTALE, "stale");
}

static void *query_until_cancelled(void *result)
{
	enum {
		COUNT = 1 << 20
	};
	const struct rta_point_batch batch = { built.address, must_calloc(COUNT, sizeof(float[3])),
					       .count = COUNT };
	struct rta_closest_point *results = must_calloc(COUNT, sizeof(*results));

	*(int *)result = rta_signed_distances(device, &batch, results, NULL);
	free((void *)batch.points);
	free(results);
	return NULL;
}

/* Every copy ties, so each point tests them all, and the batch would take minutes. */
static void test_cancellation_on_a_small_stack(void **state)
{
	pthread_attr_t attributes;
	pthread_t thread;
	int result;

	(void)state;
	add(&cube);
	for (int i = 0; i < 4000; i++)
		scene_add_instance(&scene, 1);
	ask(0, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, MAX(64 << 10, PTHREAD_STACK_MIN));
	assert_int_equal(pthread_create(&thread, &attributes, query_until_cancelled, &result), 0);
	usleep(20000);
	rta_device_cancel(device);
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
	assert_int_equal(result, -ECANCELED);
	MUST(rta_device_reset(device, &error));
	assert_true(ask(0.5f, 0.5f, 0.25f).distance == -0.25f);
}

static uint64_t open_edges(const struct rta_mesh *meshes, uint32_t count)
{
	uint64_t edges;

	MUST(rta_count_open_edges(meshes, count, &edges, &error));
	return edges;
}

static void test_open_edges(void **state)
{
	struct rta_mesh parts[2] = { cube, { cube_corners[0], cube_faces[10], 8, 2, 0 } };
	struct rta_error error;
	float soup[36][3];
	uint64_t edges;

	(void)state;
	assert_int_equal(open_edges(&cube, 1), 0);
	parts[0].triangle_count = 10;
	assert_int_equal(open_edges(parts, 1), 4);
	assert_int_equal(open_edges(parts, 2), 0);

	for (int i = 0; i < 36; i++)
		memcpy(soup[i], cube_corners[cube_faces[i / 3][i % 3]], sizeof(*soup));
	soup[0][0] = -0.0f;
	assert_int_equal(open_edges(&(struct rta_mesh){ soup[0], NULL, 36, 12, 0 }, 1), 0);
	soup[0][0] = 1e-30f;
	assert_int_equal(open_edges(&(struct rta_mesh){ soup[0], NULL, 36, 12, 0 }, 1), 4);
	soup[0][0] = NAN;
	assert_int_equal(open_edges(&(struct rta_mesh){ soup[0], NULL, 36, 12, 0 }, 1), 3);

	parts[1].vertex_count = 7;
	assert_int_equal(rta_count_open_edges(parts, 2, &edges, &error), -EINVAL);
	assert_string_equal(error.message,
			    "meshes[1]: triangle 1 uses vertex 7, but vertex_count is 7");
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest tests[] = {
		points_test(test_lattice_around_a_stretched_cube),
		points_test(test_each_region_of_a_triangle),
		points_test(test_degenerate_triangles_are_left_out),
		points_test(test_overlapping_instances_form_a_union),
		points_test(test_nested_shells),
		points_test(test_sides_agree_with_the_hits_of_any_ray),
		points_test(test_refusals),
		points_test(test_cancellation_on_a_small_stack),
		points_test(test_open_edges),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
