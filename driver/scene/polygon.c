// SPDX-License-Identifier: MIT
/* Ear clipping (Meisters, "Polygons Have Ears", 1975), for faces that are not convex. */
#include "scene/polygon.h"

#include "scene/util.h"

/* A corner that is not yet clipped, projected to a plane so that the polygon runs anticlockwise. */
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

/* Positive if the three run anticlockwise. */
static double orientation(const struct corner *a, const struct corner *b, const struct corner *c)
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
	if (!(orientation(a, tip, c) > 0))
		return false;
	for (const struct corner *p = c->after; p != a; p = p->after)
		if (orientation(c, a, p) >= 0 && orientation(a, tip, p) >= 0 &&
		    orientation(tip, c, p) >= 0 && !coincide(p, a) && !coincide(p, tip) &&
		    !coincide(p, c))
			return false;
	return true;
}

/* Drops the normal's largest axis, which rounds nothing. */
static void project(struct corner *corner, struct vec p, struct vec normal)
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

/* Corner @i of the polygon that @fan covers. */
static uint32_t fan_corner(const uint32_t *fan, uint32_t i)
{
	return i < 2 ? fan[i] : fan[3 * (size_t)(i - 2) + 2];
}

/* Makes the last corner the apex. */
static void rotate_fan(uint32_t *fan, uint32_t corners)
{
	const uint32_t apex = fan_corner(fan, corners - 1);
	uint32_t previous = fan[0];

	for (uint32_t *triangle = fan; triangle < fan + 3 * (size_t)(corners - 2); triangle += 3) {
		triangle[0] = apex;
		triangle[2] = triangle[1];
		triangle[1] = previous;
		previous = triangle[2];
	}
}

static int replace_fan(const struct rta_model_mesh *mesh, uint32_t *fan, uint32_t corners,
		       struct vec normal, struct rta_error *error)
{
	struct corner *ring;

	if (corners > MAX_CONCAVE_CORNERS)
		return failure(error, -E2BIG, "a concave face has %u corners; the limit is %d",
			       corners, MAX_CONCAVE_CORNERS);
	ring = new_array(corners, sizeof(*ring));
	if (!ring)
		return fail_memory(error);
	for (uint32_t i = 0; i < corners; i++) {
		ring[i].vertex = fan_corner(fan, i);
		ring[i].after = &ring[(i + 1) % corners];
		ring[i].after->before = &ring[i];
		project(&ring[i], vec_load(&mesh->positions[3 * (size_t)ring[i].vertex]), normal);
	}
	clip_ears(&ring[1], corners, fan);
	free(ring);
	return 0;
}

/* Sets @normal to twice the polygon's area, as a vector. */
static bool fan_folds(const struct rta_model_mesh *mesh, struct polygon polygon, struct vec *normal)
{
	const uint32_t first = polygon.first_triangle, triangles = polygon.corners - 2;

	*normal = vec(0, 0, 0);
	for (uint32_t i = 0; i < triangles; i++)
		*normal = vec_add(*normal, area_of_triangle(mesh, first + i));
	for (uint32_t i = 0; i < triangles; i++)
		if (vec_dot(*normal, area_of_triangle(mesh, first + i)) < 0)
			return true;
	return false;
}

int polygon_triangulate(struct rta_model_mesh *mesh, struct polygon polygon, enum fan_order order,
			struct rta_error *error)
{
	uint32_t *fan = mesh->indices + 3 * (size_t)polygon.first_triangle;
	struct vec normal;

	if (order == LARGE_FANS_FROM_LAST && polygon.corners > 4)
		rotate_fan(fan, polygon.corners);
	return fan_folds(mesh, polygon, &normal) ?
		       replace_fan(mesh, fan, polygon.corners, normal, error) :
		       0;
}

static struct vec position_of(const float *positions, const uint32_t *corners, uint32_t index)
{
	return vec_load(&positions[3 * (size_t)corners[index]]);
}

uint32_t polygon_find_reflex(const float *positions, const uint32_t *corners, uint32_t count)
{
	const struct vec first = position_of(positions, corners, 0);
	struct vec normal = { 0 };

	for (uint32_t i = 2; i < count; i++)
		normal = vec_add(normal,
				 vec_cross(vec_sub(position_of(positions, corners, i - 1), first),
					   vec_sub(position_of(positions, corners, i), first)));
	for (uint32_t i = 0; i < count; i++) {
		struct corner around[3];

		for (uint32_t j = 0; j < 3; j++)
			project(&around[j],
				position_of(positions, corners, (i + count - 1 + j) % count),
				normal);

		/* A repeated corner hides its angle, and is not left to chance. */
		if (orientation(&around[0], &around[1], &around[2]) < 0 ||
		    (count > 4 && coincide(&around[0], &around[1])))
			return i;
	}
	return count;
}
