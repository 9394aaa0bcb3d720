// SPDX-License-Identifier: MIT
/* The meshes of generated scenes. */
#include "shapes.h"

#include <math.h>

#include "support.h"

struct maker {
	struct shape *shape;
	uint32_t size;
	struct random *fixed, *varying;
};

/* Doubles an array whenever its count reaches a power of two. */
static void *make_room(void *array, uint32_t count, size_t size)
{
	return count & (count - 1) ? array : must_grow(array, 2 * count, size);
}

uint32_t shape_add_vertex(struct shape *shape, float x, float y, float z)
{
	float *vertex;

	shape->vertices = make_room(shape->vertices, shape->vertex_count, sizeof(float[3]));
	vertex = shape->vertices[shape->vertex_count];
	vertex[0] = x;
	vertex[1] = y;
	vertex[2] = z;
	return shape->vertex_count++;
}

void shape_add_triangle(struct shape *shape, uint32_t a, uint32_t b, uint32_t c)
{
	uint32_t *corners;

	shape->triangles = make_room(shape->triangles, shape->triangle_count, sizeof(uint32_t[3]));
	corners = shape->triangles[shape->triangle_count++];
	corners[0] = a;
	corners[1] = b;
	corners[2] = c;
}

/* Keeps the winding, but starts at any corner. */
static void add_triangle(const struct maker *maker, uint32_t a, uint32_t b, uint32_t c)
{
	const uint32_t round[] = { a, b, c, a, b }, *first = &round[random_below(maker->fixed, 3)];

	shape_add_triangle(maker->shape, first[0], first[1], first[2]);
}

static void join_last_three(const struct maker *maker)
{
	uint32_t count = maker->shape->vertex_count;

	add_triangle(maker, count - 3, count - 2, count - 1);
}

static void random_point(struct random *random, float p[3])
{
	for (int k = 0; k < 3; k++)
		p[k] = random_signed(random);
}

static void make_soup(const struct maker *maker)
{
	for (uint32_t i = 0; i < maker->size; i++) {
		float radius = i ? ldexpf(1, -random_between(maker->varying, 0, 4)) : 1, c[3], p[3];

		random_point(maker->varying, c);
		for (int corner = 0; corner < 3; corner++) {
			random_point(maker->varying, p);
			for (int k = 0; k < 3; k++)
				p[k] = c[k] * (1 - radius) + p[k] * radius;
			shape_add_vertex(maker->shape, p[0], p[1], p[2]);
		}
		join_last_three(maker);
	}
}

/* The ball's vertex over the point (x, y, z) of the octahedron |x| + |y| + |z| = n. */
static uint32_t ball_vertex(const struct maker *maker, uint32_t *known, int n, int x, int y, int z)
{
	uint32_t *number = &known[((x + n) * (2 * n + 1) + y + n) * 2 + (z < 0)];

	if (!*number) {
		float radius = 1 - 0.25f * random_unit(maker->varying);
		float scale = radius / sqrtf((float)(x * x + y * y + z * z));

		*number = 1 + shape_add_vertex(maker->shape, x * scale, y * scale, z * scale);
	}
	return *number - 1;
}

/* A face of the ball, from three points of the octahedron's first octant. */
static void ball_face(const struct maker *maker, uint32_t *known, int n, int octant,
		      const int points[3][2])
{
	int sx = octant & 1 ? -1 : 1, sy = octant & 2 ? -1 : 1, sz = octant & 4 ? -1 : 1;
	bool mirrored = sx * sy * sz < 0;
	uint32_t corners[3];

	for (int i = 0; i < 3; i++)
		corners[i] = ball_vertex(maker, known, n, sx * points[i][0], sy * points[i][1],
					 sz * (n - points[i][0] - points[i][1]));
	add_triangle(maker, corners[0], corners[1 + mirrored], corners[2 - mirrored]);
}

static void make_closed(const struct maker *maker)
{
	int n = (int)ceilf(sqrtf((float)maker->size / 8));
	uint32_t *known = must_calloc((size_t)2 * (2 * n + 1) * (2 * n + 1), sizeof(*known));

	for (int octant = 0; octant < 8; octant++) {
		for (int x = 0; x < n; x++) {
			for (int y = 0; x + y < n; y++) {
				const int up[3][2] = { { x, y }, { x + 1, y }, { x, y + 1 } };
				const int down[3][2] = { { x + 1, y },
							 { x + 1, y + 1 },
							 { x, y + 1 } };

				ball_face(maker, known, n, octant, up);
				if (x + y + 1 < n)
					ball_face(maker, known, n, octant, down);
			}
		}
	}
	free(known);
}

static void make_terrain(const struct maker *maker)
{
	uint32_t n = (uint32_t)ceilf(sqrtf((float)maker->size / 2));
	float step = ldexpf(1, -ilogbf((float)n));
	int axis = random_between(maker->varying, 0, 2);
	int height = random_between(maker->varying, 0, 1);

	for (uint32_t y = 0; y <= n; y++) {
		for (uint32_t x = 0; x <= n; x++) {
			float p[3] = { x * step - 1, y * step - 1,
				       step * random_between(maker->varying, -height, height) };
			uint32_t at = shape_add_vertex(maker->shape, p[axis], p[(axis + 1) % 3],
						       p[(axis + 2) % 3]);

			if (!x || !y)
				continue;
			add_triangle(maker, at - n - 2, at - n - 1, at);
			/* Neighbours need not agree on their winding. */
			if (one_in(maker->fixed, 4))
				add_triangle(maker, at - n - 2, at - 1, at);
			else
				add_triangle(maker, at - n - 2, at, at - 1);
		}
	}
}

static void make_stack(const struct maker *maker)
{
	static const float gaps[] = { 0, 0, 0x1p-24f, 0x1p-20f, 0x1p-7f };
	float gap = RANDOM_ITEM(maker->varying, gaps), p[3][3];

	for (int corner = 0; corner < 3; corner++)
		random_point(maker->varying, p[corner]);
	for (uint32_t i = 0; i < maker->size; i++) {
		float shift = gap * random_below(maker->varying, 64);

		for (int corner = 0; corner < 3; corner++)
			shape_add_vertex(maker->shape, p[corner][0], p[corner][1],
					 p[corner][2] + shift);
		join_last_three(maker);
	}
}

static void make_lattice(const struct maker *maker)
{
	uint32_t points = 4 + maker->size / 3, corners[3];
	int reach = random_between(maker->varying, 1, 2);

	for (uint32_t i = 0; i < points; i++) {
		float p[3];

		for (int k = 0; k < 3; k++)
			p[k] = (float)random_between(maker->varying, -reach, reach) / reach;
		shape_add_vertex(maker->shape, p[0], p[1], p[2]);
	}
	for (uint32_t i = 0; i < maker->size; i++) {
		for (int corner = 0; corner < 3; corner++)
			corners[corner] = random_below(maker->fixed, points);
		add_triangle(maker, corners[0], corners[1], corners[2]);
	}
}

static void make_slivers(const struct maker *maker)
{
	for (uint32_t i = 0; i < maker->size; i += 4) {
		uint32_t corners[4], middle;
		float p[4][3];

		/* Short fractions, so that the middle of an edge is exact. */
		for (int corner = 0; corner < 4; corner++) {
			for (int k = 0; k < 3; k++)
				p[corner][k] = random_between(maker->varying, -512, 512) / 512.0f;
			corners[corner] = shape_add_vertex(maker->shape, p[corner][0], p[corner][1],
							   p[corner][2]);
		}
		middle = shape_add_vertex(maker->shape, (p[0][0] + p[1][0]) / 2,
					  (p[0][1] + p[1][1]) / 2, (p[0][2] + p[1][2]) / 2);
		add_triangle(maker, corners[0], corners[1], corners[2]);
		add_triangle(maker, corners[1], corners[0], middle);
		add_triangle(maker, middle, corners[0], corners[3]);
		if (one_in(maker->fixed, 2))
			add_triangle(maker, corners[1], middle, corners[3]);
	}
}

static void make_nested(const struct maker *maker)
{
	float largest = 0.5f + 0.5f * random_unit(maker->varying);

	for (uint32_t i = 0; i < maker->size; i++) {
		float s = ldexpf(largest, -(int)(i % 140));

		shape_add_vertex(maker->shape, s, 0, 0);
		shape_add_vertex(maker->shape, s, s, 0);
		shape_add_vertex(maker->shape, s, 0, s);
		join_last_three(maker);
	}
}

static void make_on_plane(const struct maker *maker)
{
	float far = 1 + 10000 * random_unit(maker->varying);
	uint32_t first = shape_add_vertex(maker->shape, -far, -1, -far);

	shape_add_vertex(maker->shape, far, -1, -far);
	shape_add_vertex(maker->shape, far, -1, far);
	shape_add_vertex(maker->shape, -far, -1, far);
	add_triangle(maker, first, first + 1, first + 2);
	add_triangle(maker, first, first + 2, first + 3);
	make_closed(maker);
}

void shape_init(struct shape *shape, enum shape_kind kind, uint32_t size, struct random *fixed,
		struct random *varying)
{
	static void (*const makers[SHAPE_KINDS])(const struct maker *) = {
		make_soup,    make_closed,  make_terrain, make_stack,
		make_lattice, make_slivers, make_nested,  make_on_plane,
	};

	*shape = (struct shape){ 0 };
	makers[kind](&(struct maker){ shape, size, fixed, varying });
}

void shape_free(struct shape *shape)
{
	free(shape->vertices);
	free(shape->triangles);
}
