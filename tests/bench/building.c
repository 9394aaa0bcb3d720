// SPDX-License-Identifier: MIT
/*
 * Prints a timber-framed house as an OBJ file, in metres. Like a model exported from CAD,
 * it is made of boards, beams and pipes whose triangles are long and thin.
 */
#include <stdio.h>
#include <stdlib.h>

#include "scene/vector.h"

#define LENGTH 16.0 /* along x */
#define WIDTH 10.0  /* along z */
#define STOREY 3.0
#define STOREYS 2
#define ROOF_RISE 3.5
#define BAY 4.0 /* each has a window */
#define TUBE_SIDES 12

static const struct vec up = { 0, 1, 0 };

/* A closed bar from @from to @to, whose section has @sides corners on the axes @a and @b. */
static void prism(struct vec from, struct vec to, struct vec a, struct vec b, int sides)
{
	for (int i = 0; i < 2 * sides; i++) {
		struct vec on = vec_on_circle((i % sides + 0.5) / sides);
		struct vec v = vec_step(vec_step(i < sides ? from : to, a, on.x), b, on.y);

		printf("v %.4f %.4f %.4f\n", v.x, v.y, v.z);
	}
	/* Negative indices count back from the last vertex. */
	for (int i = 0; i < sides; i++) {
		int here = i - 2 * sides, next = (i + 1) % sides - 2 * sides;

		printf("f %d %d %d\nf %d %d %d\n", here, next, next + sides, here, next + sides,
		       here + sides);
	}
	for (int first = -2 * sides; first < 0; first += sides)
		for (int i = 1; i < sides - 1; i++)
			printf("f %d %d %d\n", first, first + i, first + i + 1);
}

/* The unit vector that lies level and square to a bar. */
static struct vec sideways(struct vec from, struct vec to)
{
	struct vec side = vec_cross(vec_sub(to, from), up);

	return vec_length(side) > 0 ? vec_unit(side) : vec(1, 0, 0);
}

static void bar(struct vec from, struct vec to, double width, double height, int sides)
{
	struct vec side = sideways(from, to), top = vec_unit(vec_cross(side, vec_sub(to, from)));

	prism(from, to, vec_scale(side, width / sqrt(2)), vec_scale(top, height / sqrt(2)), sides);
}

static void beam(struct vec from, struct vec to, double width, double height)
{
	bar(from, to, width, height, 4);
}

static void tube(struct vec from, struct vec to, double thickness)
{
	bar(from, to, thickness, thickness, TUBE_SIDES);
}

static struct vec raised(struct vec point, double by)
{
	return vec_step(point, up, by);
}

/* Studs, braces and boards, which leave an opening from @sill to 2.2 m in each bay. */
static void wall(struct vec from, struct vec to, double sill)
{
	struct vec out = vec_scale(sideways(from, to), 0.07);
	double length = vec_length(vec_sub(to, from));
	int bays = (int)round(length / BAY);

	for (int i = 0; i < 20; i++) {
		double y = (i + 0.5) * STOREY / 20;
		struct vec a = raised(vec_add(from, out), y), b = raised(vec_add(to, out), y);

		if (y < sill || y > 2.2)
			beam(a, b, 0.02, 0.145);
		else
			for (int bay = 0; bay <= bays; bay++)
				beam(vec_mix(a, b, fmax(bay - 0.3, 0) / bays),
				     vec_mix(a, b, fmin(bay + 0.3, bays) / bays), 0.02, 0.145);
	}
	for (int i = 0; i <= 10 * bays; i++) {
		struct vec foot = vec_mix(from, to, i / (10.0 * bays));

		if (i % 10 < 4 || i % 10 > 6)
			beam(foot, raised(foot, STOREY), 0.06, 0.1);
		if (i % 10 == 3 || i % 10 == 7)
			beam(foot, raised(vec_mix(from, to, round(i / 10.0) / bays), STOREY), 0.04,
			     0.1);
	}
	beam(raised(from, STOREY), raised(to, STOREY), 0.12, 0.1);
}

/* Boards on joists. An upper floor leaves the first bay open, as a gallery. */
static void floor_at(double y)
{
	double start = y > 0 ? BAY : 0;

	for (int i = 0; i < 80; i++)
		beam(vec(start, y, (i + 0.5) * WIDTH / 80), vec(LENGTH, y, (i + 0.5) * WIDTH / 80),
		     0.122, 0.025);
	for (int i = (int)(start / 0.4); i <= 40; i++)
		beam(vec(i * 0.4, y - 0.125, 0), vec(i * 0.4, y - 0.125, WIDTH), 0.05, 0.22);
	for (int i = 0; i < 6; i++)
		tube(vec(0, y - 0.3, 1.5 * i + 1), vec(LENGTH, y - 0.3, 1.5 * i + 1), 0.05);
}

static void railing(struct vec from, struct vec to)
{
	int balusters = (int)(vec_length(vec_sub(to, from)) / 0.12);

	tube(raised(from, 1), raised(to, 1), 0.04);
	for (int i = 0; i <= balusters; i++) {
		struct vec foot = vec_mix(from, to, (double)i / balusters);

		tube(foot, raised(foot, 1), 0.015);
	}
}

static void stairs(struct vec foot, struct vec head)
{
	const struct vec half = vec_scale(sideways(foot, head), 0.55);

	for (int i = 1; i <= 16; i++) {
		struct vec tread = vec_mix(foot, head, i / 16.0);

		beam(vec_sub(tread, half), vec_add(tread, half), 0.28, 0.04);
	}
	for (int side = -1; side <= 1; side += 2) {
		beam(vec_step(foot, half, side), vec_step(head, half, side), 0.05, 0.3);
		railing(vec_step(foot, half, side), vec_step(head, half, side));
	}
}

/* Trusses, with boards along the house on top of them. */
static void roof(double y)
{
	for (int side = -1; side <= 1; side += 2) {
		struct vec ridge = vec(0, y + ROOF_RISE, WIDTH / 2), tie = vec(0, y, WIDTH / 2);
		struct vec eave = vec(0, y, WIDTH / 2 * (1 + side));

		for (int i = 0; i <= 20; i++) {
			ridge.x = eave.x = tie.x = i * LENGTH / 20;
			beam(eave, ridge, 0.06, 0.2);
			beam(eave, tie, 0.06, 0.15);
			beam(vec_mix(eave, tie, 0.65), ridge, 0.04, 0.1);
			beam(vec_mix(eave, tie, 0.65), vec_mix(eave, ridge, 0.5), 0.04, 0.1);
		}
		for (int i = -4; i < 60; i++) {
			struct vec end = raised(vec_mix(eave, ridge, i / 59.0), 0.16);

			beam(vec(-0.5, end.y, end.z), vec(LENGTH + 0.5, end.y, end.z), 0.13, 0.02);
		}
	}
}

int main(void)
{
	for (int storey = 0; storey < STOREYS; storey++) {
		double y = storey * STOREY;
		const struct vec corners[] = { vec(0, y, 0), vec(0, y, WIDTH),
					       vec(LENGTH, y, WIDTH), vec(LENGTH, y, 0) };

		floor_at(y);
		for (int i = 0; i < 4; i++)
			wall(corners[i], corners[(i + 1) % 4], 0.9);
		wall(vec(2.5 * BAY, y, 0), vec(2.5 * BAY, y, WIDTH), 0);
		wall(vec(2.5 * BAY, y, WIDTH / 2), vec(LENGTH, y, WIDTH / 2), 0);
	}
	stairs(vec(0.3, 0, 1), vec(BAY, STOREY, 1));
	railing(vec(BAY, STOREY, 1.6), vec(BAY, STOREY, WIDTH));
	roof(STOREYS * STOREY);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
