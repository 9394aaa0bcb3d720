// SPDX-License-Identifier: MIT
#include "scene/import.h"

#include "scene/util.h"

int import_add_mesh(struct import *import, struct soup *soup, struct rta_error *error)
{
	struct soup *soups = grow_array(import->soups, &import->soup_room, import->soup_count + 1,
					sizeof(*soups));

	if (!soups) {
		soup_free(soup);
		return fail_memory(error);
	}
	import->soups = soups;
	soups[import->soup_count++] = *soup;
	*soup = (struct soup){ 0 };
	return 0;
}

int import_add_blas(struct import *import, const uint32_t *meshes, uint32_t count, uint32_t *blas,
		    struct rta_error *error)
{
	struct rta_model *model = import->model;
	struct rta_model_blas *blases = grow_array(model->blases, &import->blas_room,
						   model->blas_count + 1, sizeof(*blases));
	uint32_t *list;

	if (!blases)
		return fail_memory(error);
	model->blases = blases;
	list = new_array(count, sizeof(*list));
	if (!list)
		return fail_memory(error);
	for (uint32_t i = 0; i < count; i++)
		list[i] = meshes ? meshes[i] : import->soup_count - count + i;
	*blas = model->blas_count++;
	blases[*blas] = (struct rta_model_blas){ .meshes = list, .mesh_count = count };
	return 0;
}

int import_add_instance(struct import *import, uint32_t blas, const struct placement *placement,
			struct rta_error *error)
{
	struct rta_model *model = import->model;
	const uint32_t index = model->instance_count;
	struct rta_model_instance *instances;
	struct transform *transforms;

	if (index == RTA_MAX_INSTANCES)
		return failure(error, -E2BIG, "the instances exceed the limit of %u",
			       RTA_MAX_INSTANCES);
	instances =
		grow_array(model->instances, &import->instance_room, index + 1, sizeof(*instances));
	if (!instances)
		return fail_memory(error);
	model->instances = instances;
	transforms = grow_array(import->transforms, &import->transform_room, index + 1,
				sizeof(*transforms));
	if (!transforms)
		return fail_memory(error);
	import->transforms = transforms;

	transforms[index] = placement->exact;
	instances[index] = (struct rta_model_instance){ .blas = blas };
	transform_store(instances[index].transform, &placement->rounded);
	model->instance_count++;
	return 0;
}

/* Leaves @soup empty. */
static int make_mesh(struct soup *soup, struct rta_model_mesh *mesh, struct rta_error *error)
{
	int ret = 0;

	*mesh = (struct rta_model_mesh){
		.positions = new_array(soup->vertex_count, sizeof(float[3])),
		.indices = soup->indices ?: new_array(0, sizeof(uint32_t)),
		.vertex_count = soup->vertex_count,
		.triangle_count = soup->triangle_count,
		.mask = soup->mask,
	};
	soup->indices = NULL;
	soup->mask = NULL;
	if (!mesh->positions || !mesh->indices)
		return fail_memory(error);
	vec_store(mesh->color, soup->color);
	for (size_t i = 0; i < 3 * (size_t)soup->vertex_count; i++)
		mesh->positions[i] = (float)soup->positions[i];

	/* After rounding, since that may make a face concave. */
	for (size_t i = 0; i < soup->polygon_count && !ret; i++)
		ret = polygon_triangulate(mesh, soup->polygons[i], soup->fan_order, error);
	soup_free(soup);
	return ret;
}

int import_finish(struct import *import, struct rta_error *error)
{
	struct rta_model *model = import->model;
	int ret;

	ret = import_recentre(import, error);
	if (ret)
		return ret;
	model->meshes = new_array(import->soup_count, sizeof(*model->meshes));
	if (!model->meshes)
		return fail_memory(error);
	model->mesh_count = import->soup_count;
	for (uint32_t i = 0; i < model->mesh_count && !ret; i++)
		ret = make_mesh(&import->soups[i], &model->meshes[i], error);
	return ret;
}

void import_free(struct import *import)
{
	for (uint32_t i = 0; i < import->soup_count; i++)
		soup_free(&import->soups[i]);
	free(import->soups);
	free(import->transforms);
}
