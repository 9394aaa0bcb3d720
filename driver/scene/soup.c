// SPDX-License-Identifier: MIT
/* Growing a mesh face by face, with its triangles in the file's order. */
#include "scene/soup.h"

#include <inttypes.h>

#include "scene/polygon.h"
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

int soup_add_vertex(struct soup *soup, const float position[3], struct rta_error *error)
{
	size_t count = soup->mesh.vertex_count;
	float *positions;
	int ret;

	ret = soup_check_counts(count + 1, 0, error);
	if (ret)
		return ret;
	positions =
		grow_array(soup->mesh.positions, &soup->vertex_room, count + 1, sizeof(float[3]));
	if (!positions)
		return fail_memory(error);
	memcpy(positions + 3 * count, position, sizeof(float[3]));
	soup->mesh.positions = positions;
	soup->mesh.vertex_count++;
	return 0;
}

static int add_triangle(struct soup *soup, const uint32_t corners[3], struct rta_error *error)
{
	size_t count = soup->mesh.triangle_count;
	uint32_t *indices;
	int ret;

	ret = soup_check_counts(0, count + 1, error);
	if (ret)
		return ret;
	indices = grow_array(soup->mesh.indices, &soup->triangle_room, count + 1,
			     sizeof(uint32_t[3]));
	if (!indices)
		return fail_memory(error);
	memcpy(indices + 3 * count, corners, sizeof(uint32_t[3]));
	soup->mesh.indices = indices;
	soup->mesh.triangle_count++;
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
		(struct polygon){ soup->mesh.triangle_count - (corners - 2), corners };
	soup->polygons = polygons;
	return 0;
}

int soup_make_model(struct soup *soup, struct rta_model *model, struct rta_error *error)
{
	int ret = 0;

	for (size_t i = 0; i < soup->polygon_count && !ret; i++)
		ret = polygon_triangulate(&soup->mesh, soup->polygons[i].first_triangle,
					  soup->polygons[i].corners, error);
	if (!ret)
		ret = model_allocate(model, 1, 1, 1, error);
	if (ret)
		return ret;
	model->meshes[0] = soup->mesh;
	soup->mesh = (struct rta_model_mesh){ 0 };
	vec_store(model->meshes[0].color, DEFAULT_COLOR);
	for (int axis = 0; axis < 3; axis++)
		model->instances[0].transform[axis][axis] = 1;
	return model_make_simple_blas(model, 0, error);
}

void soup_free(struct soup *soup)
{
	free(soup->mesh.positions);
	free(soup->mesh.indices);
	free(soup->polygons);
}
