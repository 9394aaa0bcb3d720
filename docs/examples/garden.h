/* SPDX-License-Identifier: MIT */
/*
 * The part of path-tracer.c that has nothing to do with rtaccel: vectors, optics, the scene and
 * the picture. It takes only square roots from libm, so its results are the same everywhere.
 */
#ifndef GARDEN_H
#define GARDEN_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rtaccel/rtaccel.h>

/* Vectors and colours */

typedef float vec __attribute__((vector_size(16)));

static inline vec load(const float v[3])
{
	return (vec){ v[0], v[1], v[2] };
}

static inline void store(float to[3], vec v)
{
	memcpy(to, &v, 3 * sizeof(*to));
}

static inline float dot(vec a, vec b)
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline vec unit(vec v)
{
	return v / sqrtf(dot(v, v));
}

/* From 0 to below 1, by O'Neill's PCG. */
static inline float uniform(uint32_t *random)
{
	uint32_t bits = *random = *random * 747796405u + 2891336453u;

	bits = (bits >> ((bits >> 28) + 4) ^ bits) * 277803737u;
	return (float)((bits >> 22 ^ bits) >> 8) * 0x1p-24f;
}

static inline vec in_ball(uint32_t *random)
{
	vec v = { 0 };

	do {
		for (int k = 0; k < 3; k++)
			v[k] = 2 * uniform(random) - 1;
	} while (dot(v, v) > 1 || dot(v, v) == 0);
	return v;
}

/* Optics */

static const vec eye = { 0, 2.2f, 9 }, to_sun = { -0.48f, 0.8f, 0.36f };
static const vec sunlight = { 1.3f, 1.15f, 0.9f };
static const vec soil = { 0.5f, 0.42f, 0.3f }, foliage = { 0.22f, 0.45f, 0.1f };

static inline vec sky(vec direction)
{
	return (vec){ 0.7f, 0.8f, 0.9f } - (vec){ 0.5f, 0.4f, 0.1f } * fabsf(direction[1]);
}

/* The direction through a random point of a pixel. */
static inline vec look(struct rta_extent at, struct rta_extent size, float pixel_height,
		       uint32_t *random)
{
	float x = (float)at.x + uniform(random) - (float)size.x / 2;
	float y = (float)at.y + uniform(random) - (float)size.y / 2;

	return unit((vec){ x / (float)size.x, -y * pixel_height / (float)size.x - 0.08f, -1 });
}

static inline vec facing(vec normal, vec direction)
{
	return dot(normal, direction) > 0 ? -normal : normal;
}

/* A diffuse bounce, whose directions follow the cosine. */
static inline vec scatter(vec normal, uint32_t *random)
{
	return unit(normal + 0.999f * unit(in_ball(random)));
}

/* Glass reflects or refracts, by Schlick's approximation. */
static inline vec bend(vec direction, vec outward, uint32_t *random)
{
	const vec normal = facing(outward, direction);
	const float ratio = dot(outward, direction) > 0 ? 1.5f : 1 / 1.5f;
	const float cosine = -dot(normal, direction), m = 1 - cosine;
	const float square = 1 - ratio * ratio * (1 - cosine * cosine);

	if (square < 0 || uniform(random) < 0.04f + 0.96f * m * m * m * m * m)
		return unit(direction + 2 * cosine * normal);
	return unit(ratio * direction + (ratio * cosine - sqrtf(square)) * normal);
}

/* The scene */

enum {
	CELLS = 64,
	HILL_TRIANGLES = 2 * CELLS * CELLS,
	BUSHES = 12,
	LEAVES = 1000 * BUSHES,
	SPHERES = 40,
};

/* How far a ray starts from a sphere. The library knows no error bound for our own primitives. */
#define CLEARANCE 1e-4f

static float hills[HILL_TRIANGLES][3][3], leaves[LEAVES][3][3];
static struct rta_aabb boxes[SPHERES];
static struct sphere {
	vec centre, albedo;
	float radius;
	bool is_glass;
} spheres[SPHERES];

/* A leaf is the disc inside its triangle's barycentrics. */
static inline bool is_on_leaf(float u, float v)
{
	return (u - 0.29f) * (u - 0.29f) + (v - 0.29f) * (v - 0.29f) < 0.08f;
}

/* The first crossing ahead of a ray with a @direction of unit length. */
static inline bool meet_sphere(const struct sphere *sphere, vec origin, vec direction, float *t)
{
	const float middle = dot(sphere->centre - origin, direction);
	const vec nearest = origin + middle * direction - sphere->centre;
	const float square = sphere->radius * sphere->radius - dot(nearest, nearest);

	if (square < 0)
		return false;
	*t = middle > sqrtf(square) ? middle - sqrtf(square) : middle + sqrtf(square);
	return *t > 0;
}

static inline float wave(float x)
{
	x = fabsf(x - 2 * floorf(x / 2) - 1);
	return x * x * (3 - 2 * x);
}

static inline vec ground(float x, float z)
{
	return (vec){ x, 0.5f * wave(x / 4) * wave(z / 3) + 0.006f * z * z, z };
}

static inline vec somewhere(uint32_t *random, float nearest)
{
	const float x = 14 * uniform(random) - 7;

	return ground(x, nearest - 7 * uniform(random));
}

static inline void plant_garden(void)
{
	static const int cell_corners[6][2] = { { 0, 0 }, { 0, 1 }, { 1, 0 },
						{ 1, 0 }, { 0, 1 }, { 1, 1 } };
	uint32_t random = 7;
	vec bush = { 0 };

	for (int i = 0; i < 3 * HILL_TRIANGLES; i++) {
		int x = i / 6 % CELLS + cell_corners[i % 6][0];
		int z = i / 6 / CELLS + cell_corners[i % 6][1];

		store(hills[i / 3][i % 3], ground((float)x / 2 - 16, (float)z / 2 - 20));
	}
	for (int i = 0; i < LEAVES; i++) {
		vec centre;

		if (i % (LEAVES / BUSHES) == 0)
			bush = somewhere(&random, -1) + (vec){ 0, 1 };
		centre = bush + 1.3f * in_ball(&random);
		for (int k = 0; k < 3; k++)
			store(leaves[i][k], centre + 0.2f * unit(in_ball(&random)));
	}
	for (int i = 0; i < SPHERES; i++) {
		struct sphere *sphere = &spheres[i];

		sphere->radius = i ? 0.15f + 0.35f * uniform(&random) : 1;
		sphere->centre =
			(i ? somewhere(&random, 5) : ground(0, 2)) + (vec){ 0, sphere->radius };
		sphere->albedo = 0.5f + 0.45f * in_ball(&random);
		sphere->is_glass = i % 3 == 0;
		store(boxes[i].min, sphere->centre - sphere->radius);
		store(boxes[i].max, sphere->centre + sphere->radius);
	}
}

/* The picture. These two return an exit status. */

static inline int to_byte(float value)
{
	return (int)(255 * sqrtf(value < 1 ? value : 1));
}

static inline int print_picture(const vec *pixels, uint32_t width, uint32_t height)
{
	for (uint32_t i = 0; i < width * height; i++)
		printf("%c%s", "@%#*+=-:.."[to_byte(pixels[i][1]) / 26],
		       (i + 1) % width ? "" : "\n");
	return EXIT_SUCCESS;
}

static inline int save_picture(const char *path, const vec *pixels, uint32_t width, uint32_t height)
{
	FILE *file = fopen(path, "wb");

	if (file) {
		fprintf(file, "P6\n%u %u\n255\n", width, height);
		for (uint32_t i = 0; i < 3 * width * height; i++)
			putc(to_byte(pixels[i / 3][i % 3]), file);
		if (!fclose(file))
			return EXIT_SUCCESS;
	}
	perror(path);
	return EXIT_FAILURE;
}

#endif
