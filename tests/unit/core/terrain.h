/* SPDX-License-Identifier: MIT */
/* A bumpy grid of any size over the square from 0 to 4, and rays that all hit it. */
#ifndef TESTS_CORE_TERRAIN_H
#define TESTS_CORE_TERRAIN_H

#include <math.h>
#include <stdlib.h>

#include <rtaccel/rtaccel.h>

#include "../../support/random.h"

/* It has 2 * @side * @side triangles, at most 0.1 behind z = @depth. */
static inline struct rta_mesh terrain_create(uint32_t side, float depth)
{
	const uint32_t row = side + 1;
	float(*positions)[3] = calloc((size_t)row * row, sizeof(*positions));
	uint32_t(*quads)[6] = calloc((size_t)side * side, sizeof(*quads));
	struct random random = { side };

	if (!positions || !quads)
		abort();
	for (uint32_t i = 0; i < row * row; i++) {
		uint32_t y = i / row;

		positions[i][0] = 4.0f * (float)(i % row) / (float)side;
		positions[i][1] = 4.0f * (float)y / (float)side;
		positions[i][2] = depth + 0.1f * random_unit(&random) / (float)side;
	}
	for (uint32_t i = 0; i < side * side; i++) {
		const uint32_t v = i + i / side;
		const uint32_t corners[] = { v, v + 1, v + row, v + 1, v + row + 1, v + row };

		for (int k = 0; k < 6; k++)
			quads[i][k] = corners[k];
	}
	return (struct rta_mesh){ positions[0], quads[0], row * row, 2 * side * side,
				  RTA_GEOMETRY_OPAQUE };
}

static inline void terrain_destroy(struct rta_mesh *mesh)
{
	free((void *)mesh->positions);
	free((void *)mesh->indices);
}

/* They also hit the triangle of scene_create(). Each meets z = 0 at t = 3. */
static inline void terrain_rays(struct rta_ray *rays, uint32_t count)
{
	struct random random = { count };

	for (uint32_t i = 0; i < count; i++) {
		float x = 0.1f + random_unit(&random), y = 0.1f + random_unit(&random);

		rays[i] = (struct rta_ray){ { x, y, -3 }, 0, { 0, 0, 1 }, INFINITY };
	}
}

#endif
