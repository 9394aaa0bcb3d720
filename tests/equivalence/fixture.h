/* SPDX-License-Identifier: MIT */
/*
 * Small, fixed scenes for cmocka tests. Fill in `scene`, call build_scene(), and then
 * trace_checked(), which also holds each ray's answers to the reference.
 */
#ifndef TESTS_EQUIVALENCE_FIXTURE_H
#define TESTS_EQUIVALENCE_FIXTURE_H

#include <float.h>
#include <string.h>

#include "../support/devices.h"
#include "../support/scene.h"
#include "../support/shapes.h"
#include "base/util.h"

#define BATCH 128
#define LONG_LIST 16

#define scene_test(function) cmocka_unit_test_teardown(function, free_scene)

static struct scene scene;
static struct scene_model model;
static struct built_scene built;

struct answer {
	struct rta_hit closest;
	size_t count; /* of all hits along the ray */
};

static inline int free_scene(void **state)
{
	(void)state;
	if (built.device) {
		built_scene_free(&built);
		scene_model_free(&model);
	}
	built.device = NULL;
	scene_free(&scene);
	return 0;
}

/* Adds opaque triangles, given by their corners, to the last BLAS. */
static inline void add_triangles(const void *corners, uint32_t count)
{
	if (!scene.blas_count)
		scene_add_blas(&scene, 0);
	scene_add_mesh(&scene,
		       &(struct rta_mesh){ corners, NULL, 3 * count, count, RTA_GEOMETRY_OPAQUE });
}

/* The same for a shape, which it frees. */
static inline void add_shape(struct shape *shape)
{
	const struct rta_mesh mesh = shape_mesh(shape, RTA_GEOMETRY_OPAQUE);

	if (!scene.blas_count)
		scene_add_blas(&scene, 0);
	scene_add_mesh(&scene, &mesh);
	shape_free(shape);
}

/* A scene without instances gets a plain one. */
static inline void build_along(uint32_t route)
{
	if (!scene.instance_count)
		scene_add_instance(&scene, 1);
	scene_model_init(&model, &scene);
	scene_build(&built, device, &scene, route);
}

static inline void build_scene(void)
{
	build_along(0);
}

static inline void refit_scene(void)
{
	scene_model_free(&model);
	scene_model_init(&model, &scene);
	scene_refit(&built, &scene);
}

static inline struct rta_ray make_ray(float ox, float oy, float oz, float dx, float dy, float dz)
{
	return (struct rta_ray){ { ox, oy, oz }, 0, { dx, dy, dz }, INFINITY };
}

static inline int check_list(uint32_t index, const struct rta_hit *hits, size_t count,
			     void *context)
{
	const struct rta_hit *expected = context;

	(void)index;
	for (size_t i = 0; i < count; i++)
		assert_memory_equal(&hits[i], &expected[i], sizeof(*hits));
	assert_int_equal(expected[count].status, RTA_MISS);
	return 0;
}

/* Checks only how a long list ends, since the RTL traverses the BVH again for each candidate. */
static inline void check_end_of_list(struct rta_cursor_ray ray, const struct rta_hit *list,
				     size_t count)
{
	struct rta_hit end[2];
	const struct rta_trace_desc desc = { .scene = built.address,
					     .count = 1,
					     .ray_format = RTA_RAYS_CURSOR,
					     .hit_format = RTA_HITS_ALL_CANDIDATES,
					     .candidates = ARRAY_SIZE(end) };

	memcpy(&ray.cursor, &list[count - 2], sizeof(ray.cursor));
	MUST(rta_trace(device, &desc, &ray, end, &error));
	assert_memory_equal(end, &list[count - 1], sizeof(end));
}

/* A software kernel has other paths for a packet, and for a batch of rays that disagree. */
static inline void check_in_a_batch(const struct rta_ray *ray, const struct rta_hit *expected)
{
	struct rta_ray rays[BATCH];
	struct rta_hit hits[BATCH];
	const struct rta_trace_desc desc = { .scene = built.address, .count = BATCH };

	for (int i = 0; i < BATCH; i++) {
		rays[i] = *ray;
		for (int k = 0; k < 3 && i >= BATCH / 2 && i % 2; k++)
			rays[i].direction[k] = -ray->direction[k];
	}
	MUST(rta_trace(device, &desc, rays, hits, &error));
	for (int i = 0; i < BATCH; i += 2)
		assert_memory_equal(&hits[i], expected, sizeof(*expected));
}

static inline struct answer trace_checked(struct rta_ray ray)
{
	const struct rta_trace_desc desc = { .count = 1 };
	const struct rta_cursor_ray whole = ref_get_ray(&desc, &ray, 0);
	const struct rta_ray_batch batch = { .scene = built.address, .rays = &ray, .count = 1 };
	struct rta_hit *list = ref_alloc_hits(&model.scene), closest;
	struct answer answer = { .count = ref_list_hits(&model.scene, &whole, list) };

	list[answer.count] = (struct rta_hit){ .status = RTA_MISS };
	if (answer.count > LONG_LIST && is_abridged())
		check_end_of_list(whole, list, answer.count);
	else
		MUST(rta_trace_all(device, &batch, check_list, list, &error));
	free(list);

	ref_trace(&model.scene, &desc, &ray, &closest);
	MUST(rta_trace_ray(device, built.address, &ray, NULL, &answer.closest, &error));
	assert_memory_equal(&answer.closest, &closest, sizeof(closest));
	if (!on_rtl())
		check_in_a_batch(&ray, &closest);
	return answer;
}

/* The nodes and leaves that a search for the closest hit visits. */
static inline uint32_t steps_of(struct rta_ray ray)
{
	const struct rta_trace_desc desc = { .scene = built.address,
					     .count = 1,
					     .hit_format = RTA_HITS_COST };
	struct rta_ray_cost cost;

	MUST(rta_trace(device, &desc, &ray, &cost, &error));
	return cost.steps;
}

/* Allows a few ulp in @t. */
static inline void expect_hits(struct answer answer, size_t count, float t)
{
	assert_int_equal(answer.count, count);
	assert_int_equal(answer.closest.status, RTA_HIT_TRIANGLE);
	if (!(fabs((double)answer.closest.t - t) <= 4.0 * FLT_EPSILON * t))
		fail_msg("t is %a, not %a", answer.closest.t, t);
}

/* The triangle that most tests use, and a ray that meets its back at (0.25, 0.5) and t = 3. */
static const float T[3][3] = { { 0, 0, 0 }, { 4, 0, 0 }, { 0, 4, 0 } };
static const struct rta_ray R = { { 1, 2, -3 }, 0, { 0, 0, 1 }, INFINITY };

static inline void expect_standard(struct answer answer, size_t count)
{
	expect_hits(answer, count, 3);
	assert_true(answer.closest.u == 0.25f && answer.closest.v == 0.5f);
	assert_int_equal(answer.closest.kind, RTA_KIND_BACK_FACE);
}

/* Adds T, times @scale and then moved, to a shape. */
static inline void add_copy(struct shape *shape, float scale, float x, float y, float z)
{
	const uint32_t first = shape->vertex_count;

	for (int i = 0; i < 3; i++)
		shape_add_vertex(shape, T[i][0] * scale + x, T[i][1] * scale + y, z);
	shape_add_triangle(shape, first, first + 1, first + 2);
}

/* A BLAS with an instance. Primitive i is a copy of T, at t = @t + i. */
static inline struct rta_instance_desc *add_layers(uint32_t count, float t, uint32_t flags)
{
	struct shape layers = { 0 };
	struct rta_mesh mesh;

	for (uint32_t i = 0; i < count; i++)
		add_copy(&layers, 1, 0, 0, t - 3 + i);
	mesh = shape_mesh(&layers, flags);
	scene_add_blas(&scene, 0);
	scene_add_mesh(&scene, &mesh);
	shape_free(&layers);
	return scene_add_instance(&scene, scene.blas_count);
}

/* The same with one AABB, which R crosses from @t to @t + 2. */
static inline struct rta_instance_desc *add_box(float t, uint32_t flags)
{
	scene_add_blas(&scene, 0);
	scene_add_aabbs(&scene, &(struct rta_aabb){ { 0, 0, t - 3 }, { 4, 4, t - 1 } }, 1, flags);
	return scene_add_instance(&scene, scene.blas_count);
}

#endif
