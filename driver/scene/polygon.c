// SPDX-License-Identifier: MIT
/* Ear clipping (Meisters, "Polygons Have Ears", 1975), for faces that are not convex. */
#include "scene/polygon.h"

#include "scene/util.h"

/* Of what is left of the polygon, laid flat so that it runs anticlockwise. */
struct corner {
	double x, y;
	uint32_t vertex;
	struct corner *before, *after;
};

static struct vec area_of_triangle(const struct rta_model_mesh *mesh, size_t triangle)
{
	struct vec apex = mesh_corner(mesh, triangle, 0);

	return vec_cross(vec_sub(mesh_corner(mesh, triangle, 1), apex),
			 vec_sub(mesh_corner(mesh, triangle, 2), apex));
}

/* Positive for a left turn. */
static double turn(const struct corner *a, const struct corner *b, const struct corner *c)
{
	return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const struct corner *a, const struct corner *b)
{
	return a->x == b->x && a->y == b->y;
}

/* A cut that joins a hole to the outline visits its ends twice; they do not spoil an ear. */
static bool is_ear(const struct corner *tip)
{
	const struct corner *a = tip->before, *c = tip->after;

	if (coincide(a, tip) || coincide(a, c))
		return true;
	if (!(turn(a, tip, c) > 0))
		return false;
	for (const struct corner *p = c->after; p != a; p = p->after)
		if (turn(c, a, p) >= 0 && turn(a, tip, p) >= 0 && turn(tip, c, p) >= 0 &&
		    !coincide(p, a) && !coincide(p, tip) && !coincide(p, c))
			return false;
	return true;
}

/* Drops the normal's largest axis, which rounds nothing. */
static void lay_flat(struct corner *corner, struct vec p, struct vec normal)
{
	double x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);

	if (x >= y && x >= z) {
		corner->x = p.y;
		corner->y = normal.x > 0 ? p.z : -p.z;
	} else if (y >= z) {
		corner->x = p.z;
		corner->y = normal.y > 0 ? p.x : -p.x;
	} else {
		corner->x = p.x;
		corner->y = normal.z > 0 ? p.y : -p.y;
	}
}

static void clip_ears(struct corner *tip, uint32_t corners, uint32_t *indices)
{
	uint32_t refused = 0;
	bool tangled = false;

	while (corners > 2) {
		/* Only a polygon that crosses itself has no ear, and then any cut will do. */
		tangled |= refused == corners;
		if (!tangled && !is_ear(tip)) {
			tip = tip->after;
			refused++;
			continue;
		}
		*indices++ = tip->before->vertex;
		*indices++ = tip->vertex;
		*indices++ = tip->after->vertex;
		tip->before->after = tip->after;
		tip->after->before = tip->before;
		tip = tip->before;
		refused = 0;
		corners--;
	}
}

int polygon_triangulate(struct rta_model_mesh *mesh, uint32_t first, uint32_t corners,
			struct rta_error *error)
{
	uint32_t *fan = mesh->indices + 3 * (size_t)first;
	struct vec normal = { 0 };
	struct corner *ring;
	bool folds = false;

	for (uint32_t i = 0; i < corners - 2; i++)
		normal = vec_add(normal, area_of_triangle(mesh, first + i));
	for (uint32_t i = 0; i < corners - 2; i++)
		folds |= vec_dot(normal, area_of_triangle(mesh, first + i)) < 0;
	if (!folds)
		return 0;
	if (corners > MAX_CONCAVE_CORNERS)
		return failure(error, -E2BIG, "a concave face has %u corners; the limit is %d",
			       corners, MAX_CONCAVE_CORNERS);

	ring = new_array(corners, sizeof(*ring));
	if (!ring)
		return fail_memory(error);
	for (uint32_t i = 0; i < corners; i++) {
		ring[i].vertex = i < 2 ? fan[i] : fan[3 * (i - 2) + 2];
		ring[i].after = &ring[(i + 1) % corners];
		ring[i].after->before = &ring[i];
		lay_flat(&ring[i], vec_load(&mesh->positions[3 * (size_t)ring[i].vertex]), normal);
	}
	clip_ears(&ring[1], corners, fan);
	free(ring);
	return 0;
}
