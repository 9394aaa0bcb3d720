// SPDX-License-Identifier: MIT
/* Putting a test scene together, and handing it to the reference. */
#include "scene.h"

#include <string.h>

#include "base/util.h"
#include "support.h"

void scene_free(struct scene *scene)
{
	for (uint32_t i = 0; i < scene->blas_count; i++)
		free(scene->blases[i].geometries);
	free(scene->blases);
	free(scene->instances);
	free(scene->memory);
	*scene = (struct scene){ 0 };
}

rta_address scene_store(struct scene *scene, const void *data, size_t size)
{
	size_t start = ROUND_UP(scene->size, 16);

	scene->memory = must_grow(scene->memory, start + size, 1);
	memset(scene->memory + scene->size, 0xff, start - scene->size);
	memcpy(scene->memory + start, data, size);
	scene->size = start + size;
	return SCENE_BASE + start;
}

uint32_t scene_add_blas(struct scene *scene, uint32_t flags)
{
	scene->blases = must_grow(scene->blases, scene->blas_count + 1, sizeof(*scene->blases));
	scene->blases[scene->blas_count] = (struct scene_blas){ .flags = flags };
	return ++scene->blas_count;
}

void scene_add_geometry(struct scene *scene, const struct rta_geometry_desc *desc)
{
	struct scene_blas *blas = &scene->blases[scene->blas_count - 1];

	blas->geometries = must_grow(blas->geometries, blas->count + 1, sizeof(*desc));
	blas->geometries[blas->count++] = *desc;
}

void scene_add_mesh(struct scene *scene, const struct rta_mesh *mesh)
{
	struct rta_geometry_desc desc = { .type = RTA_GEOMETRY_TRIANGLES, .flags = mesh->flags };
	struct rta_triangles_desc *triangles = &desc.triangles;

	triangles->vertex_format = RTA_FORMAT_R32G32B32_FLOAT;
	triangles->vertex_count = mesh->vertex_count;
	triangles->vertices.stride = sizeof(float[3]);
	triangles->vertices.address =
		scene_store(scene, mesh->positions, mesh->vertex_count * sizeof(float[3]));
	if (mesh->indices) {
		triangles->index_format = RTA_FORMAT_R32_UINT;
		triangles->index_count = 3 * mesh->triangle_count;
		triangles->indices = scene_store(scene, mesh->indices,
						 triangles->index_count * sizeof(uint32_t));
	}
	scene_add_geometry(scene, &desc);
}

void scene_add_aabbs(struct scene *scene, const struct rta_aabb *aabbs, uint32_t count,
		     uint32_t flags)
{
	struct rta_geometry_desc desc = {
		.type = RTA_GEOMETRY_AABBS,
		.flags = flags,
		.aabbs = { count,
			   { scene_store(scene, aabbs, count * sizeof(*aabbs)), sizeof(*aabbs) } },
	};

	scene_add_geometry(scene, &desc);
}

struct rta_instance_desc *scene_add_instance(struct scene *scene, uint32_t blas)
{
	scene->instances =
		must_grow(scene->instances, scene->instance_count + 1, sizeof(*scene->instances));
	scene->instances[scene->instance_count] = (struct rta_instance_desc){
		.transform = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
		.mask = 0xff,
		.structure = blas,
	};
	return &scene->instances[scene->instance_count++];
}

void scene_model_init(struct scene_model *model, struct scene *scene)
{
	model->blas_count = scene->blas_count;
	model->blases = must_calloc(scene->blas_count, sizeof(*model->blases));
	model->instances = must_calloc(scene->instance_count, sizeof(*model->instances));
	model->scene = (struct ref_scene){ model->instances, scene->instance_count };

	for (uint32_t i = 0; i < scene->blas_count; i++)
		ref_blas_init(&model->blases[i], scene->blases[i].geometries,
			      scene->blases[i].count, scene->memory, SCENE_BASE);
	for (uint32_t i = 0; i < scene->instance_count; i++) {
		struct rta_instance_desc *desc = &scene->instances[i];
		const struct ref_blas *blas =
			desc->structure ? &model->blases[desc->structure - 1] : NULL;

		if (!ref_instance_init(&model->instances[i], desc, blas)) {
			desc->structure = 0;
			model->instances[i].blas = NULL;
		}
	}
}

void scene_model_free(struct scene_model *model)
{
	for (uint32_t i = 0; i < model->blas_count; i++)
		ref_blas_free(&model->blases[i]);
	free(model->blases);
	free(model->instances);
}
