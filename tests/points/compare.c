// SPDX-License-Identifier: MIT
/*
 * Holds both kernels of the point queries to the brute-force reference, byte for byte.
 * usage: compare [SCENES [DEVICE [FIRST-SEED]]]
 */
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../support/generate.h"
#include "../support/support.h"
#include "base/util.h"
#include "points/queries.h"
#include "reference.h"

#define POINTS 160

struct trial {
	uint64_t seed;
	float points[POINTS][3], radii[POINTS];
	struct rta_point_batch batch;
	struct rta_closest_point expected[POINTS];
};

static uint64_t side_counts[RTA_SIDE_SURFACE + 1];

/* A vertex, a point of an edge, or one in a triangle's plane; then perhaps moved off it. */
static void aim_point(float point[3], const struct ref_instance *instance, struct random *random)
{
	static const float weights[] = { 0, 0, 0.25f, 0.5f, 0.3f, 1, -2 };
	const struct ref_blas *blas = instance->blas;
	const float(*vertex)[3] = blas->primitives[random_below(random, blas->count)].points;
	double u = RANDOM_ITEM(random, weights), v = RANDOM_ITEM(random, weights), local[3];
	int distance = random_between(random, -26, 8), moved_axes = random_below(random, 8);

	for (int k = 0; k < 3; k++) {
		local[k] = (1 - u - v) * vertex[0][k] + u * vertex[1][k] + v * vertex[2][k];
		if (moved_axes >> k & 1)
			local[k] += ldexp(random_signed(random),
					  distance > -8 ? distance : distance / 2) *
				    ((double)blas->high[k] - blas->low[k]);
	}
	for (int r = 0; r < 3; r++) {
		const float *m = instance->desc.transform[r];

		point[r] = (float)(m[0] * local[0] + m[1] * local[1] + m[2] * local[2] + m[3]);
	}
}

static void make_point(float point[3], const struct ref_scene *scene, struct random *random)
{
	static const float extremes[] = {
		0, -0.0f, FLT_MIN, FLT_MIN / 2, 0x1p125f, -0x1p126f, NAN
	};
	const struct ref_instance *instance =
		scene->count ? &scene->instances[random_below(random, scene->count)] : NULL;

	for (int k = 0; k < 3; k++)
		point[k] = random_signed(random);
	if (instance && instance->blas && !instance->blas->aabbs)
		aim_point(point, instance, random);
	if (one_in(random, 32)) {
		float extreme = RANDOM_ITEM(random, extremes);

		point[random_below(random, 3)] = extreme;
	}
}

/* A radius at, or just below, the distance decides most. */
static float make_radius(float distance, struct random *random)
{
	const float radii[] = { distance, distance, nextafterf(distance, 0), 2 * distance, 0,
				-1,	  NAN };

	return RANDOM_ITEM(random, radii);
}

static void make_trial(struct trial *trial, const struct ref_scene *scene, struct random *random)
{
	static const uint32_t radius_counts[] = { 0, 0, 1, POINTS };
	struct rta_point_batch *batch = &trial->batch;

	*batch = (struct rta_point_batch){ 0, trial->points[0], trial->radii, .count = POINTS };
	batch->radius_count = RANDOM_ITEM(random, radius_counts);
	batch->mask = one_in(random, 4) ? random_below(random, 256) : 0;
	for (uint32_t i = 0; i < POINTS; i++) {
		const float *point = trial->points[i];
		float radius = i && batch->radius_count == 1 ? trial->radii[0] : INFINITY;

		make_point(trial->points[i], scene, random);
		if (i < batch->radius_count)
			radius = make_radius(
				ref_closest_point(scene, point, radius, batch->mask).distance,
				random);
		trial->radii[i] = radius;
		trial->expected[i] = ref_signed_distance(scene, point, radius, batch->mask);
		side_counts[trial->expected[i].side]++;
	}
}

static void print_result(const char *label, const struct rta_closest_point *r)
{
	printf("  %-9s status %u side %u distance %a instance %u geometry %u primitive %u u %a v %a at %a %a %a\n",
	       label, r->status, r->side, r->distance, r->instance, r->geometry, r->primitive, r->u,
	       r->v, r->position[0], r->position[1], r->position[2]);
}

static void expect(const struct trial *trial, uint32_t index, const char *query,
		   const struct rta_closest_point *expected, const struct rta_closest_point *got)
{
	const float *point = trial->points[index];

	if (!memcmp(expected, got, sizeof(*got)) && !isnan(got->distance + got->u + got->v))
		return;
	printf("FAIL: seed %" PRIu64 ", %s of %a %a %a within %a\n", trial->seed, query, point[0],
	       point[1], point[2], trial->radii[index]);
	print_result("reference", expected);
	print_result("driver", got);
	exit(EXIT_FAILURE);
}

static void check_kernel(struct rta_device *device, const struct trial *trial, bool portable)
{
	struct rta_closest_point closest[POINTS], signed_distances[POINTS];
	const struct rta_point_batch *batch = &trial->batch;
	uint8_t sides[POINTS];

	MUST(rta_query_points(device, RTA_QUERY_CLOSEST, portable, batch, closest, &error));
	MUST(rta_query_points(device, RTA_QUERY_SIDE, portable, batch, sides, &error));
	MUST(rta_query_points(device, RTA_QUERY_SIGNED_DISTANCE, portable, batch, signed_distances,
			      &error));
	for (uint32_t i = 0; i < POINTS; i++) {
		struct rta_closest_point expected = trial->expected[i], got = expected;

		expect(trial, i, "the signed distance", &expected, &signed_distances[i]);
		got.side = sides[i];
		if (trial->radii[i] >= 0)
			expect(trial, i, "the side", &expected, &got);
		expected.distance = fabsf(expected.distance);
		expected.side = RTA_SIDE_UNKNOWN;
		expect(trial, i, "the closest point", &expected, &closest[i]);
	}
}

static void check_scene(struct rta_device *device, uint64_t seed)
{
	struct random random = random_stream(seed, 100);
	const bool updates = scene_level(seed) >= LEVEL_UPDATES;
	struct trial trial = { .seed = seed };
	struct built_scene built;

	for (uint32_t frame = 0; frame <= updates; frame++) {
		struct scene_model model;
		struct scene scene;

		generate_scene(&scene, seed, frame, seed % 16 == 3 ? 3000 : 200);
		scene_model_init(&model, &scene);
		if (frame)
			scene_refit(&built, &scene);
		else
			scene_build(&built, device, &scene, updates ? seed % (ROUTE_ALL + 1) : 0);
		make_trial(&trial, &model.scene, &random);
		trial.batch.scene = built.address;
		check_kernel(device, &trial, true);
		check_kernel(device, &trial, false);
		scene_model_free(&model);
		scene_free(&scene);
	}
	built_scene_free(&built);
}

int main(int argc, char **argv)
{
	uint64_t scenes = argc > 1 ? strtoull(argv[1], NULL, 0) : 120;
	uint64_t first = argc > 3 ? strtoull(argv[3], NULL, 0) : 0;
	struct rta_device *device;

	MUST(rta_device_open(argc > 2 ? argv[2] : "soft", &device, &error));
	for (uint64_t seed = first; seed < first + scenes; seed++)
		check_scene(device, seed);
	rta_device_close(device);
	printf("%" PRIu64 " outside, %" PRIu64 " inside, %" PRIu64 " on the surface, %" PRIu64
	       " invalid\n",
	       side_counts[RTA_SIDE_OUTSIDE], side_counts[RTA_SIDE_INSIDE],
	       side_counts[RTA_SIDE_SURFACE], side_counts[RTA_SIDE_UNKNOWN]);
	return side_counts[RTA_SIDE_INSIDE] && side_counts[RTA_SIDE_SURFACE] ? EXIT_SUCCESS :
									       EXIT_FAILURE;
}
