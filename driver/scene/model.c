// SPDX-License-Identifier: MIT
/* A scene's arrays, and its measurements. */
#include "scene/model.h"

#include "scene/util.h"

static const struct bounds no_bounds = { { INFINITY, INFINITY, INFINITY },
					 { -INFINITY, -INFINITY, -INFINITY } };

int model_allocate(struct rta_model *model, uint32_t meshes, uint32_t blases, uint32_t instances,
		   struct rta_error *error)
{
	if (instances > RTA_MAX_INSTANCES)
		return failure(error, -E2BIG, "%u instances exceed the limit of %u", instances,
			       RTA_MAX_INSTANCES);
	model->meshes = new_array(meshes, sizeof(*model->meshes));
	model->blases = new_array(blases, sizeof(*model->blases));
	model->instances = new_array(instances, sizeof(*model->instances));
	if (!model->meshes || !model->blases || !model->instances)
		return fail_memory(error);
	model->mesh_count = meshes;
	model->blas_count = blases;
	model->instance_count = instances;
	return 0;
}

int model_make_simple_blas(struct rta_model *model, uint32_t index, struct rta_error *error)
{
	struct rta_model_blas *blas = &model->blases[index];

	blas->meshes = malloc(sizeof(*blas->meshes));
	if (!blas->meshes)
		return fail_memory(error);
	blas->meshes[0] = index;
	blas->mesh_count = 1;
	return 0;
}

int mesh_allocate(struct rta_model_mesh *mesh, uint32_t vertices, uint32_t triangles,
		  struct rta_error *error)
{
	if (triangles > RTA_MAX_PRIMITIVES)
		return failure(error, -E2BIG, "%u triangles in one mesh exceed the limit of %u",
			       triangles, RTA_MAX_PRIMITIVES);
	*mesh = (struct rta_model_mesh){
		.positions = new_array(vertices, sizeof(float[3])),
		.indices = new_array(triangles, sizeof(uint32_t[3])),
		.vertex_count = vertices,
		.triangle_count = triangles,
	};
	return mesh->positions && mesh->indices ? 0 : fail_memory(error);
}

void rta_model_free(struct rta_model *model)
{
	for (uint32_t i = 0; i < model->mesh_count; i++) {
		free(model->meshes[i].positions);
		free(model->meshes[i].indices);
	}
	for (uint32_t i = 0; i < model->blas_count; i++)
		free(model->blases[i].meshes);
	free(model->meshes);
	free(model->blases);
	free(model->instances);
	free(model->colors);
	free(model->structures);
	input_close(&model->file);
	*model = (struct rta_model){ 0 };
}

uint64_t blas_triangles(const struct rta_model *model, const struct rta_model_blas *blas)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < blas->mesh_count; i++)
		count += model->meshes[blas->meshes[i]].triangle_count;
	return count;
}

uint64_t model_triangles(const struct rta_model *model)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < model->blas_count; i++)
		count += blas_triangles(model, &model->blases[i]);
	return count;
}

uint64_t model_placed_triangles(const struct rta_model *model)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < model->instance_count; i++)
		count += blas_triangles(model, &model->blases[model->instances[i].blas]);
	return count;
}

struct vec bounds_corner(const struct bounds *bounds, unsigned int index)
{
	return vec(index & 1 ? bounds->high.x : bounds->low.x,
		   index & 2 ? bounds->high.y : bounds->low.y,
		   index & 4 ? bounds->high.z : bounds->low.z);
}

static void include_point(struct bounds *b, struct vec p)
{
	if (!isfinite(p.x + p.y + p.z))
		return;
	b->low = vec(MIN(b->low.x, p.x), MIN(b->low.y, p.y), MIN(b->low.z, p.z));
	b->high = vec(MAX(b->high.x, p.x), MAX(b->high.y, p.y), MAX(b->high.z, p.z));
}

static void include_mesh(struct bounds *bounds, const struct rta_model_mesh *mesh)
{
	for (uint32_t i = 0; i < mesh->triangle_count; i++)
		for (unsigned int corner = 0; corner < 3; corner++)
			include_point(bounds, mesh_corner(mesh, i, corner));
}

int model_bounds(const struct rta_model *model, struct bounds *bounds, struct rta_error *error)
{
	struct bounds *of_blas = new_array(model->blas_count, sizeof(*of_blas));

	if (!of_blas)
		return fail_memory(error);
	for (uint32_t i = 0; i < model->blas_count; i++) {
		of_blas[i] = no_bounds;
		for (uint32_t j = 0; j < model->blases[i].mesh_count; j++)
			include_mesh(&of_blas[i], &model->meshes[model->blases[i].meshes[j]]);
	}

	*bounds = no_bounds;
	for (uint32_t i = 0; i < model->instance_count; i++) {
		const struct rta_model_instance *instance = &model->instances[i];

		for (unsigned int corner = 0; corner < 8; corner++)
			include_point(bounds, vec_transform(instance->transform,
							    bounds_corner(&of_blas[instance->blas],
									  corner)));
	}
	if (bounds->low.x > bounds->high.x)
		*bounds = (struct bounds){ 0 };
	free(of_blas);
	return 0;
}
