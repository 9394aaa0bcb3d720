// SPDX-License-Identifier: MIT
/* A mesh becomes a BLAS, with a geometry for each of its primitives. */
#include "scene/gltf/gltf.h"

/* A skin that moves no vertex by more than this share of the mesh's size is in its bind pose. */
#define BIND_POSE_TOLERANCE 0x1p-16

static int add_primitive(struct gltf *gltf, const struct mesh_request *request, size_t index,
			 struct gltf_array *posed, struct rta_error *error)
{
	struct primitive primitive;
	int ret;

	ret = primitive_open(gltf, request->mesh, index, &primitive, error);
	if (!ret)
		ret = primitive_morph(&primitive, request->weights, error);
	if (!ret && request->pose)
		ret = primitive_skin(&primitive, request->pose, request->node, posed, error);
	if (!ret)
		ret = primitive_read_material(&primitive, error);
	if (!ret)
		ret = budget_spend(gltf->import->budget, 1, sizeof(struct soup), error);
	if (!ret)
		ret = import_add_mesh(gltf->import, &primitive.soup, error);
	primitive_close(&primitive);
	return blame(error, ret, "mesh %d, primitive %zu", request->mesh, index);
}

/*
 * Whether the skin leaves the mesh where its node puts it anyway. Such a mesh stays
 * in its own space, which keeps the rounding errors of the joints out of its hits.
 */
static bool is_bind_pose(const struct soup *soups, const struct gltf_array *posed, size_t count,
			 const struct transform *node)
{
	struct bounds bounds = EMPTY_BOUNDS;
	double moved = 0;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < soups[i].vertex_count; j++) {
			struct vec place = vec_load_double(&posed[i].values[3 * j]);
			struct vec unskinned = transform_point(node, soup_vertex(&soups[i], j));

			bounds_include(&bounds, place);
			moved = MAX(vec_max_norm(vec_sub(place, unskinned)), moved);
		}
	}
	return moved <= BIND_POSE_TOLERANCE * vec_max_norm(vec_sub(bounds.high, bounds.low));
}

int gltf_add_mesh(struct gltf *gltf, const struct mesh_request *request, uint32_t *blas,
		  bool *is_in_world, struct rta_error *error)
{
	struct import *import = gltf->import;
	const uint32_t first = import->soup_count;
	struct gltf_array *posed;
	struct gltf_mesh mesh;
	int ret;

	ret = gltf_get_mesh(gltf->document, request->mesh, &mesh, error);
	if (ret)
		return ret;
	posed = new_array(mesh.primitive_count, sizeof(*posed));
	if (!posed)
		return fail_memory(error);
	for (size_t i = 0; i < mesh.primitive_count && !ret; i++)
		ret = add_primitive(gltf, request, i, &posed[i], error);

	*is_in_world =
		!ret && request->pose &&
		!is_bind_pose(import->soups + first, posed, mesh.primitive_count, request->node);
	for (size_t i = 0; i < mesh.primitive_count; i++) {
		if (*is_in_world) {
			free(import->soups[first + i].positions);
			import->soups[first + i].positions = posed[i].values;
		} else {
			free(posed[i].values);
		}
	}
	free(posed);
	return ret ?: import_add_blas(import, NULL, mesh.primitive_count, blas, error);
}
