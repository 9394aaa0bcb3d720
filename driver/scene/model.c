// SPDX-License-Identifier: MIT
/* A model's arrays, and its measurements. */
#include "scene/model.h"

#include "scene/util.h"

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

int scene_allocate(struct rta_scene *scene, struct rta_device *device,
		   const struct rta_model *model, struct rta_error *error)
{
	*scene = (struct rta_scene){
		.device = device,
		.model = model,
		.structures = new_array(model->blas_count + 1, sizeof(*scene->structures)),
	};
	return scene->structures ? 0 : fail_memory(error);
}

struct rta_instance_desc *scene_describe_instances(const struct rta_scene *scene)
{
	const struct rta_model *model = scene->model;
	struct rta_instance_desc *descs = new_array(model->instance_count, sizeof(*descs));

	for (uint32_t i = 0; descs && i < model->instance_count; i++) {
		const struct rta_model_instance *instance = &model->instances[i];

		memcpy(descs[i].transform, instance->transform, sizeof(descs[i].transform));
		descs[i].id = i;
		descs[i].mask = 0xff;
		descs[i].structure = rta_buffer_address(scene->structures[instance->blas]);
	}
	return descs;
}

static uint64_t blas_triangles(const struct rta_model *model, const struct rta_model_blas *blas)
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

const struct rta_model_mesh *model_find_mesh(const struct rta_model *model, uint32_t instance,
					     uint32_t geometry)
{
	const struct rta_model_blas *blas;

	if (instance >= model->instance_count)
		return NULL;
	blas = &model->blases[model->instances[instance].blas];
	return geometry < blas->mesh_count ? &model->meshes[blas->meshes[geometry]] : NULL;
}

bool model_is_converted(const struct rta_model *model)
{
	/* A caller who fills in a model may leave it zero. */
	if (vec_is_zero(vec_load(model->conversion[0])))
		return false;
	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 3; c++)
			if (model->conversion[r][c] != (float)(r == c))
				return true;
	return false;
}

struct vec bounds_corner(const struct bounds *bounds, unsigned int index)
{
	return vec(index & 1 ? bounds->high.x : bounds->low.x,
		   index & 2 ? bounds->high.y : bounds->low.y,
		   index & 4 ? bounds->high.z : bounds->low.z);
}

static void include_mesh(struct bounds *bounds, const struct rta_model_mesh *mesh)
{
	for (uint32_t i = 0; i < mesh->triangle_count; i++)
		for (unsigned int corner = 0; corner < 3; corner++)
			bounds_include(bounds, mesh_corner(mesh, i, corner));
}

int model_bounds(const struct rta_model *model, struct bounds *bounds, struct rta_error *error)
{
	struct bounds *of_blas = new_array(model->blas_count, sizeof(*of_blas));

	if (!of_blas)
		return fail_memory(error);
	for (uint32_t i = 0; i < model->blas_count; i++) {
		of_blas[i] = EMPTY_BOUNDS;
		for (uint32_t j = 0; j < model->blases[i].mesh_count; j++)
			include_mesh(&of_blas[i], &model->meshes[model->blases[i].meshes[j]]);
	}

	*bounds = EMPTY_BOUNDS;
	for (uint32_t i = 0; i < model->instance_count; i++) {
		const struct rta_model_instance *instance = &model->instances[i];

		for (unsigned int corner = 0; corner < 8; corner++)
			bounds_include(bounds, vec_transform(instance->transform,
							     bounds_corner(&of_blas[instance->blas],
									   corner)));
	}
	if (bounds->low.x > bounds->high.x)
		*bounds = (struct bounds){ 0 };
	free(of_blas);
	return 0;
}
