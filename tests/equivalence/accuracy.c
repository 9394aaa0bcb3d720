// SPDX-License-Identifier: MIT
/*
 * The accuracy that docs/arithmetic.md states: the reference's t against a plane equation in
 * long double, and how far a bounced ray must start from its surface. The other tests hold every
 * device to the reference.
 *
 * usage: accuracy [HITS]
 */
#include <stdio.h>

#include "../support/random.h"
#include "../support/reference.h"
#include "../support/support.h"
#include "base/util.h"

#define MOST_ERROR 4e-7

/* The last is the one that the docs recommend. */
static const float offsets[] = { 0, 0x1p-24f, 0x1p-22f, 0x1p-20f };

struct trial {
	float vertices[3][3], origin[3], direction[3];
	long double normal[3]; /* of unit length, towards the ray's origin */
	long double height;    /* of the origin over the triangle's plane */
};

static long double dot(const long double a[3], const float b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static long double length(long double x, long double y, long double z)
{
	return sqrtl(x * x + y * y + z * z);
}

static float any_power(struct random *random, int least, int most)
{
	return ldexpf(1, random_between(random, least, most));
}

static void find_plane(struct trial *trial)
{
	long double a[3], b[3], *n = trial->normal, scale;

	for (int k = 0; k < 3; k++) {
		a[k] = (long double)trial->vertices[1][k] - trial->vertices[0][k];
		b[k] = (long double)trial->vertices[2][k] - trial->vertices[0][k];
	}
	for (int k = 0; k < 3; k++)
		n[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
	scale = (dot(n, trial->direction) > 0 ? -1 : 1) / length(n[0], n[1], n[2]);
	for (int k = 0; k < 3; k++)
		n[k] *= scale;
	trial->height = dot(n, trial->origin) - dot(n, trial->vertices[0]);
}

/* A triangle up to 64 sizes from zero, and a ray from a thousandth to a thousand sizes away. */
static void make_trial(struct trial *trial, struct random *random)
{
	float size = any_power(random, -10, 10), spread = size * any_power(random, -3, 6);
	float distance = size * any_power(random, -10, 10);
	float u = random_unit(random), v = (1 - u) * random_unit(random);

	for (int k = 0; k < 3; k++) {
		float centre = spread * random_signed(random), target = 0;

		for (int i = 0; i < 3; i++) {
			trial->vertices[i][k] = centre + size * random_signed(random);
			target += (float[]){ 1 - u - v, u, v }[i] * trial->vertices[i][k];
		}
		trial->direction[k] = random_signed(random);
		trial->origin[k] = target - distance * trial->direction[k];
	}
	find_plane(trial);
}

static bool cross(const struct trial *trial, const float origin[3], const float direction[3],
		  float *t)
{
	struct ref_crossing crossing;
	struct ref_line line;

	if (!ref_set_up_line(&line, origin, direction) ||
	    !ref_cross_triangle(&line, trial->vertices, &crossing))
		return false;
	*t = crossing.t;
	return true;
}

/* How far the hit lies off the plane, over the distance to the farthest vertex. */
static double relative_error(const struct trial *trial, float t)
{
	const long double o[3] = { trial->origin[0], trial->origin[1], trial->origin[2] };
	long double farthest = 0;

	for (int i = 0; i < 3; i++) {
		const float *v = trial->vertices[i];

		farthest = fmaxl(farthest, length(v[0] - o[0], v[1] - o[1], v[2] - o[2]));
	}
	return (double)(fabsl(trial->height + t * dot(trial->normal, trial->direction)) / farthest);
}

static bool bounce_hits_again(const struct trial *trial, float t, float offset,
			      struct random *random)
{
	const float *d = trial->direction;
	float origin[3], direction[3], largest = 0, again;
	bool inward;

	for (int i = 0; i < 9; i++)
		largest = fmaxf(largest, fabsf(trial->vertices[i / 3][i % 3]));
	offset *= largest + t * (float)length(d[0], d[1], d[2]);
	for (int k = 0; k < 3; k++) {
		origin[k] = trial->origin[k] + t * d[k] + offset * (float)trial->normal[k];
		direction[k] = random_signed(random);
	}
	inward = dot(trial->normal, direction) < 0;
	for (int k = 0; k < 3 && inward; k++)
		direction[k] = -direction[k];
	return cross(trial, origin, direction, &again) && again > 0;
}

int main(int argc, char **argv)
{
	unsigned long hits = argc > 1 ? strtoul(argv[1], NULL, 10) : 200000;
	unsigned long again[ARRAY_SIZE(offsets)] = { 0 };
	struct random random = { 1 };
	double worst = 0;

	for (unsigned long done = 0; done < hits;) {
		struct trial trial;
		float t;

		make_trial(&trial, &random);
		if (!cross(&trial, trial.origin, trial.direction, &t) || t <= 0)
			continue;
		worst = fmax(worst, relative_error(&trial, t));
		for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
			again[i] += bounce_hits_again(&trial, t, offsets[i], &random);
		done++;
	}
	printf("the worst error of %lu hits is %.2g\n", hits, worst);
	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
		printf("offset %a: %lu bounces hit their own triangle\n", offsets[i], again[i]);
	if (worst > MOST_ERROR || !again[0] || again[ARRAY_SIZE(offsets) - 1])
		errx(EXIT_FAILURE, "docs/arithmetic.md says otherwise");
	return EXIT_SUCCESS;
}
