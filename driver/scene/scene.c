// SPDX-License-Identifier: MIT
/* Building a model's BLASes and TLAS on a device. */
#include "scene/scene.h"

#include "scene/call.h"
#include "scene/storage.h"
#include "scene/util.h"

static struct rta_strided_mesh describe_mesh(const struct rta_model_mesh *mesh)
{
	return (struct rta_strided_mesh){ .positions = mesh->positions,
					  .indices = mesh->indices,
					  .vertex_count = mesh->vertex_count,
					  .triangle_count = mesh->triangle_count,
					  .flags = mesh->mask ? 0 : RTA_GEOMETRY_OPAQUE };
}

static int build_blases(struct rta_scene *scene, uint32_t flags, struct rta_error *error)
{
	const struct rta_model *model = scene->model;
	struct rta_mesh_group *groups = new_array(model->blas_count, sizeof(*groups));
	struct rta_strided_mesh *meshes;
	size_t count = 0, next = 0;
	int ret;

	for (uint32_t i = 0; i < model->blas_count; i++)
		count += model->blases[i].mesh_count;
	meshes = new_array(count, sizeof(*meshes));
	ret = groups && meshes ? 0 : fail_memory(error);
	for (uint32_t i = 0; i < model->blas_count && !ret; i++) {
		const struct rta_model_blas *blas = &model->blases[i];

		groups[i] = (struct rta_mesh_group){ .meshes = &meshes[next],
						     .count = blas->mesh_count,
						     .build_flags = flags };
		for (uint32_t j = 0; j < blas->mesh_count; j++)
			meshes[next++] = describe_mesh(&model->meshes[blas->meshes[j]]);
	}
	if (!ret)
		ret = rta_build_mesh_groups(scene->device, groups, model->blas_count,
					    scene->structures, error);
	free(meshes);
	free(groups);
	return ret;
}

static int build_tlas(struct rta_scene *scene, uint32_t flags, struct rta_error *error)
{
	const struct rta_model *model = scene->model;
	struct rta_instance_desc *descs = scene_describe_instances(scene);
	int ret;

	if (!descs)
		return fail_memory(error);
	ret = rta_build_instances(scene->device, descs, model->instance_count, flags,
				  &scene->structures[model->blas_count], error);
	free(descs);
	return ret;
}

static int build_structures(struct rta_scene *scene, uint32_t flags, struct rta_error *error)
{
	return build_blases(scene, flags, error) ?: build_tlas(scene, flags, error);
}

static int make_scene(struct rta_device *device, const struct rta_model *model, bool deserialize,
		      uint32_t build_flags, struct rta_scene *scene, struct rta_error *error)
{
	struct call call;
	int ret;

	call_begin(&call);
	ret = scene_allocate(scene, device, model, &call.error);
	if (!ret)
		ret = deserialize ? scene_deserialize(scene, &call.error) :
				    build_structures(scene, build_flags, &call.error);
	if (ret)
		rta_scene_close(scene);
	else
		scene->address = rta_buffer_address(scene->structures[model->blas_count]);
	return call_end(&call, ret, error);
}

int rta_scene_build(struct rta_device *device, const struct rta_model *model, uint32_t build_flags,
		    struct rta_scene *scene, struct rta_error *error)
{
	return make_scene(device, model, false, build_flags, scene, error);
}

int rta_scene_load(struct rta_device *device, const struct rta_model *model,
		   struct rta_scene *scene, struct rta_error *error)
{
	return make_scene(device, model, model->storage && model->storage->structures, 0, scene,
			  error);
}

static int open_scene(struct rta_device *device, const char *path,
		      const struct rta_model_options *options, struct rta_scene *scene,
		      struct rta_error *error)
{
	struct rta_model *model = malloc(sizeof(*model));
	int ret;

	if (!model)
		return fail_memory(error);
	ret = rta_model_read(path, options, model, error);
	if (ret)
		goto free_model;
	ret = rta_scene_load(device, model, scene, error);
	if (!ret) {
		scene->owned_model = model;
		return 0;
	}
	ret = blame_file(error, ret, path);
	rta_model_free(model);
free_model:
	free(model);
	return ret;
}

int rta_scene_open(struct rta_device *device, const char *path,
		   const struct rta_model_options *options, struct rta_scene *scene,
		   struct rta_error *error)
{
	struct call call;

	call_begin(&call);
	*scene = (struct rta_scene){ 0 };
	return call_end(&call, open_scene(device, path, options, scene, &call.error), error);
}

uint64_t rta_scene_bytes(const struct rta_scene *scene)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; scene->structures && i <= scene->model->blas_count; i++)
		bytes += roundup(rta_buffer_size(scene->structures[i]), RTA_STRUCTURE_ALIGNMENT);
	return bytes;
}

void rta_scene_close(struct rta_scene *scene)
{
	if (scene->structures)
		for (uint32_t i = scene->model->blas_count + 1; i--;)
			rta_buffer_destroy(scene->structures[i]);
	free(scene->structures);
	if (scene->owned_model)
		rta_model_free(scene->owned_model);
	free(scene->owned_model);
	*scene = (struct rta_scene){ 0 };
}
