/* SPDX-License-Identifier: MIT */
/* A small scene and rays for it, for cmocka tests that hold a device to soft. */
#ifndef TESTS_SOC_TERRAIN_H
#define TESTS_SOC_TERRAIN_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <rtaccel/rtaccel.h>

#include <cmocka.h>

static struct rta_error error;

#define must(call)                                     \
	do {                                           \
		if (call)                              \
			fail_msg("%s", error.message); \
	} while (0)

#define must_fail(call, code, words)                                           \
	do {                                                                   \
		assert_int_equal(call, code);                                  \
		if (!strstr(error.message, words))                             \
			fail_msg("\"%s\" lacks \"%s\"", error.message, words); \
	} while (0)

static inline float noise(uint32_t n)
{
	n *= 0x9e3779b9;
	return (float)((n ^ n >> 15) * 0x85ebca6b >> 8) / (1 << 24);
}

/* Hills on the unit square, of 2 * @side * @side triangles. */
static inline struct rta_buffer *build_terrain(struct rta_device *device, uint32_t side,
					       uint32_t seed)
{
	static const uint8_t corners[6][2] = { { 0, 0 }, { 1, 0 }, { 0, 1 },
					       { 0, 1 }, { 1, 0 }, { 1, 1 } };
	const uint32_t count = 6 * side * side;
	float(*positions)[3] = calloc(count, sizeof(*positions));
	const struct rta_mesh mesh = { *positions, NULL, count, count / 3, RTA_GEOMETRY_OPAQUE };
	struct rta_buffer *scene;

	assert_non_null(positions);
	for (uint32_t i = 0; positions && i < count; i++) {
		uint32_t x = i / 6 % side + corners[i % 6][0], y = i / 6 / side + corners[i % 6][1];

		positions[i][0] = (float)x / (float)side;
		positions[i][1] = (float)y / (float)side;
		positions[i][2] = noise(seed + 1000 * y + x) / (float)side;
	}
	must(rta_build_scene(device, &mesh, 1, &scene, &error));
	free(positions);
	return scene;
}

/* They come from above, and about a fifth of them miss. */
static inline void make_rays(struct rta_ray *rays, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		rays[i] = (struct rta_ray){ { noise(3 * i), noise(3 * i + 1), 1 },
					    0,
					    { noise(3 * i + 2) - 0.5F, 0.1F, -1 },
					    10 };
}

#endif
