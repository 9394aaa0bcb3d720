// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for the point queries. The input is a struct plan and then the triangles of one
 * BLAS. Both kernels must give the answers of the brute-force reference, byte for byte.
 * The seed, octahedron.points, has a point inside, one outside, and two on the surface.
 */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "../points/reference.h"
#include "../support/scene.h"
#include "../support/support.h"
#include "base/util.h"
#include "points/queries.h"

#define POINTS 4
#define INSTANCES 2
#define VERTICES 16
#define MAX_TRIANGLES 48

/* Unlike a float's own bytes, these often give ties, near ties and numbers of one scale. */
struct number {
	int8_t mantissa, exponent, ulps;
};

struct plan {
	uint8_t build_flags, route, instance_count;
	struct number points[POINTS][3], radii[POINTS], vertices[VERTICES][3];
	struct number transforms[INSTANCES][3][4]; /* added to the identity */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static float to_float(struct number number)
{
	float value = ldexpf(number.mantissa, number.exponent);
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	bits += number.ulps;
	memcpy(&value, &bits, sizeof(bits));
	return value;
}

/* A build would refuse any other. */
static float to_coordinate(struct number number)
{
	float value = to_float(number);

	return fabsf(value) <= 0x1p125f ? value : 0;
}

static void make_scene(struct scene *scene, const struct plan *plan, const uint8_t *corners,
		       size_t count)
{
	static const uint32_t flags[] = { 0, RTA_BUILD_PREFER_FAST_TRACE,
					  RTA_BUILD_PREFER_FAST_BUILD, RTA_BUILD_ALLOW_UPDATE };
	uint32_t indices[3 * MAX_TRIANGLES];
	float positions[VERTICES][3];
	const struct rta_mesh mesh = { positions[0], indices, VERTICES,
				       MIN(count / 3, MAX_TRIANGLES), 0 };
	uint32_t blas = scene_add_blas(scene, flags[plan->build_flags % ARRAY_SIZE(flags)]);

	for (uint32_t i = 0; i < 3 * mesh.triangle_count; i++)
		indices[i] = corners[i] % VERTICES;
	for (int i = 0; i < 3 * VERTICES; i++)
		positions[i / 3][i % 3] = to_coordinate(plan->vertices[i / 3][i % 3]);
	scene_add_mesh(scene, &mesh);
	for (int i = 0; i <= plan->instance_count % INSTANCES; i++) {
		struct rta_instance_desc *instance = scene_add_instance(scene, blas);

		for (int k = 0; k < 12; k++)
			instance->transform[k / 4][k % 4] +=
				to_coordinate(plan->transforms[i][k / 4][k % 4]);
	}
}

static void compare(const struct built_scene *built, const struct ref_scene *scene,
		    const struct plan *plan)
{
	struct rta_closest_point expected[POINTS], got[POINTS];
	float points[POINTS][3], radii[POINTS];
	const struct rta_point_batch batch = { built->address, points[0], radii, POINTS,
					       .radius_count = POINTS };

	for (int i = 0; i < POINTS; i++) {
		for (int k = 0; k < 3; k++)
			points[i][k] = to_float(plan->points[i][k]);
		radii[i] = plan->radii[i].mantissa ? to_float(plan->radii[i]) : INFINITY;
		expected[i] = ref_signed_distance(scene, points[i], radii[i], 0);
	}
	for (int portable = 0; portable < 2; portable++) {
		MUST(rta_query_points(built->device, RTA_QUERY_SIGNED_DISTANCE, portable, &batch,
				      got, &error));
		assert(!memcmp(got, expected, sizeof(got)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct rta_device *device;
	struct scene scene = { 0 };
	struct scene_model model;
	struct built_scene built;
	struct plan plan;

	if (size < sizeof(plan) + 3)
		return 0;
	if (!device)
		MUST(rta_device_open("soft:threads=1", &device, &error));
	memcpy(&plan, data, sizeof(plan));
	make_scene(&scene, &plan, data + sizeof(plan), size - sizeof(plan));
	scene_model_init(&model, &scene);
	scene_build(&built, device, &scene, plan.route & ROUTE_SERIALIZE);
	compare(&built, &model.scene, &plan);
	built_scene_free(&built);
	scene_model_free(&model);
	scene_free(&scene);
	return 0;
}
