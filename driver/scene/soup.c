// SPDX-License-Identifier: MIT
/* Growing a mesh face by face, with its triangles in the file's order. */
#include "scene/soup.h"

#include <inttypes.h>

#include "scene/util.h"

int soup_check_counts(uint64_t vertices, uint64_t triangles, struct rta_error *error)
{
	if (triangles > RTA_MAX_PRIMITIVES)
		return failure(error, -E2BIG, "%" PRIu64 " faces exceed the limit of %u triangles",
			       triangles, RTA_MAX_PRIMITIVES);
	if (vertices > MAX_VERTICES)
		return failure(error, -E2BIG, "%" PRIu64 " vertices exceed the limit of %u",
			       vertices, MAX_VERTICES);
	return 0;
}

int soup_add_vertex(struct soup *soup, const double position[3], struct rta_error *error)
{
	size_t count = soup->vertex_count;
	double *positions;
	int ret;

	ret = soup_check_counts(count + 1, 0, error);
	if (ret)
		return ret;
	positions = grow_array(soup->positions, &soup->vertex_room, count + 1, sizeof(double[3]));
	if (!positions)
		return fail_memory(error);
	memcpy(positions + 3 * count, position, sizeof(double[3]));
	soup->positions = positions;
	soup->vertex_count++;
	return 0;
}

static int add_triangle(struct soup *soup, const uint32_t corners[3], struct rta_error *error)
{
	size_t count = soup->triangle_count;
	uint32_t *indices;
	int ret;

	ret = soup_check_counts(0, count + 1, error);
	if (ret)
		return ret;
	indices = grow_array(soup->indices, &soup->triangle_room, count + 1, sizeof(uint32_t[3]));
	if (!indices)
		return fail_memory(error);
	memcpy(indices + 3 * count, corners, sizeof(uint32_t[3]));
	soup->indices = indices;
	soup->triangle_count++;
	return 0;
}

int soup_add_corner(struct soup *soup, uint32_t vertex, struct rta_error *error)
{
	const uint32_t corners[3] = { soup->first_corner, soup->last_corner, vertex };

	if (!soup->corners)
		soup->first_corner = vertex;
	soup->last_corner = vertex;
	return ++soup->corners < 3 ? 0 : add_triangle(soup, corners, error);
}

int soup_end_face(struct soup *soup, struct rta_error *error)
{
	uint32_t corners = soup->corners;
	struct polygon *polygons;

	soup->corners = 0;
	if (corners <= 3)
		return 0;
	polygons = grow_array(soup->polygons, &soup->polygon_room, soup->polygon_count + 1,
			      sizeof(*polygons));
	if (!polygons)
		return fail_memory(error);
	polygons[soup->polygon_count++] =
		(struct polygon){ soup->triangle_count - (corners - 2), corners };
	soup->polygons = polygons;
	return 0;
}

void soup_free(struct soup *soup)
{
	free(soup->positions);
	free(soup->indices);
	free(soup->polygons);
	free(soup->mask);
	*soup = (struct soup){ 0 };
}
