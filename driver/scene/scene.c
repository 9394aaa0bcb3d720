// SPDX-License-Identifier: MIT
/* Building a scene's structures, and serializing them in both directions. */
#include "scene/scene.h"

#include "scene/util.h"

/* No structure grows by more when it is deserialized; a header that says so is damaged. */
#define MAX_GROWTH 64

static int build_sphere(struct rta_scene *scene, uint32_t index, uint32_t flags,
			struct rta_error *error)
{
	static const struct rta_aabb box = { { -1, -1, -1 }, { 1, 1, 1 } };
	struct rta_geometry_desc geometry = { .type = RTA_GEOMETRY_AABBS,
					      .flags = RTA_GEOMETRY_OPAQUE };
	const struct rta_build_inputs inputs = {
		.type = RTA_BOTTOM_LEVEL, .flags = flags, .count = 1, .geometries = &geometry
	};
	struct rta_buffer *buffer;
	int ret;

	ret = rta_buffer_create(scene->device, RTA_HEAP_HOST, sizeof(box), &buffer, error);
	if (ret)
		return ret;
	memcpy(rta_buffer_map(buffer), &box, sizeof(box));
	geometry.aabbs = (struct rta_aabbs_desc){ 1, { rta_buffer_address(buffer), sizeof(box) } };
	ret = rta_build_structure(scene->device, &inputs, &scene->structures[index], error);
	rta_buffer_destroy(buffer);
	return ret;
}

static enum surface_kind kind_of_blas(const struct rta_model *model, uint32_t index)
{
	return model->meshes[model->blases[index].meshes[0]].kind;
}

static int build_blas(struct rta_scene *scene, uint32_t index, uint32_t flags,
		      struct rta_error *error)
{
	const struct rta_model_blas *blas = &scene->model->blases[index];
	struct rta_mesh *meshes;
	int ret;

	if (kind_of_blas(scene->model, index) == SURFACE_SPHERE)
		return build_sphere(scene, index, flags, error);

	meshes = new_array(blas->mesh_count, sizeof(*meshes));
	if (!meshes)
		return fail_memory(error);
	for (uint32_t i = 0; i < blas->mesh_count; i++) {
		const struct rta_model_mesh *mesh = &scene->model->meshes[blas->meshes[i]];

		meshes[i] = (struct rta_mesh){
			.positions = mesh->positions,
			.indices = mesh->indices,
			.vertex_count = mesh->vertex_count,
			.triangle_count = mesh->triangle_count,
			.flags = mesh->kind == SURFACE_LATTICE ? 0 : RTA_GEOMETRY_OPAQUE,
		};
	}
	ret = rta_build_meshes(scene->device, meshes, blas->mesh_count, flags,
			       &scene->structures[index], error);
	free(meshes);
	return ret;
}

static int build_tlas(struct rta_scene *scene, uint32_t flags, struct rta_error *error)
{
	const struct rta_model *model = scene->model;
	struct rta_instance_desc *descs = new_array(model->instance_count, sizeof(*descs));
	int ret;

	if (!descs)
		return fail_memory(error);
	for (uint32_t i = 0; i < model->instance_count; i++) {
		const struct rta_model_instance *instance = &model->instances[i];

		memcpy(descs[i].transform, instance->transform, sizeof(descs[i].transform));
		descs[i].id = i;
		descs[i].mask = 0xff;
		descs[i].contribution = kind_of_blas(model, instance->blas);
		descs[i].structure = rta_buffer_address(scene->structures[instance->blas]);
	}
	ret = rta_build_instances(scene->device, descs, model->instance_count, flags,
				  &scene->structures[model->blas_count], error);
	free(descs);
	return ret;
}

static int build_structure(struct rta_scene *scene, uint32_t index, uint32_t flags,
			   struct rta_error *error)
{
	return index < scene->model->blas_count ? build_blas(scene, index, flags, error) :
						  build_tlas(scene, flags, error);
}

static int copy_structure(struct rta_device *device, const struct rta_buffer *dest,
			  const struct rta_buffer *source, uint32_t mode, struct rta_error *error)
{
	const struct rta_command command = {
		.type = RTA_COMMAND_COPY_STRUCTURE,
		.copy_structure = { rta_buffer_address(dest), rta_buffer_address(source), mode },
	};

	return rta_run(device, &command, 1, error);
}

/* Replaces each stand-in for a shape with the shape's address. */
static int resolve_pointers(const struct rta_scene *scene, uint32_t blases_loaded,
			    struct rta_serialized_header *header, struct rta_error *error)
{
	rta_address *pointers = (rta_address *)(header + 1);

	for (uint64_t i = 0; i < header->pointer_count; i++) {
		uint64_t blas = pointers[i] / RTA_STRUCTURE_ALIGNMENT - 1;

		if (!pointers[i])
			continue;
		if (blas >= blases_loaded)
			return failure(error, -EINVAL, "a saved instance refers to no shape");
		pointers[i] = rta_buffer_address(scene->structures[blas]);
	}
	return 0;
}

static int deserialize(struct rta_scene *scene, uint32_t index,
		       uint32_t flags __attribute__((unused)), struct rta_error *error)
{
	struct bytes saved = scene->model->structures[index];
	struct rta_serialized_header *header;
	struct rta_buffer *source;
	int ret;

	ret = rta_buffer_create(scene->device, RTA_HEAP_HOST, MAX(saved.size, sizeof(*header)),
				&source, error);
	if (ret)
		return ret;
	header = memcpy(rta_buffer_map(source), saved.data, saved.size);
	if (saved.size < sizeof(*header) || header->size != saved.size ||
	    header->pointer_count > (saved.size - sizeof(*header)) / sizeof(rta_address) ||
	    header->deserialized_size / MAX_GROWTH > saved.size)
		ret = failure(error, -EINVAL, "the header of saved structure %u is damaged", index);
	if (!ret)
		ret = resolve_pointers(scene, index, header, error);
	if (!ret)
		ret = rta_buffer_create(scene->device, RTA_HEAP_DEVICE, header->deserialized_size,
					&scene->structures[index], error);
	if (!ret)
		ret = copy_structure(scene->device, scene->structures[index], source,
				     RTA_COPY_DESERIALIZE, error);
	rta_buffer_destroy(source);
	return ret;
}

typedef int structure_maker(struct rta_scene *scene, uint32_t index, uint32_t flags,
			    struct rta_error *error);

static int make_structures(struct rta_scene *scene, const struct rta_model *model,
			   struct rta_device *device, structure_maker *make, uint32_t flags,
			   struct rta_error *error)
{
	*scene = (struct rta_scene){ .model = model, .device = device };
	scene->structures = new_array(model->blas_count + 1, sizeof(*scene->structures));
	if (!scene->structures)
		return fail_memory(error);
	for (uint32_t i = 0; i <= model->blas_count; i++) {
		int ret = make(scene, i, flags, error);

		if (ret) {
			rta_scene_close(scene);
			return ret;
		}
	}
	scene->address = rta_buffer_address(scene->structures[model->blas_count]);
	return 0;
}

int rta_scene_build(struct rta_device *device, const struct rta_model *model, uint32_t build_flags,
		    struct rta_scene *scene, struct rta_error *error)
{
	return make_structures(scene, model, device, build_structure, build_flags, error);
}

int rta_scene_load(struct rta_device *device, const struct rta_model *model,
		   struct rta_scene *scene, struct rta_error *error)
{
	return make_structures(scene, model, device,
			       model->structures ? deserialize : build_structure, 0, error);
}

void rta_scene_close(struct rta_scene *scene)
{
	if (scene->structures)
		for (uint32_t i = scene->model->blas_count + 1; i--;)
			rta_buffer_destroy(scene->structures[i]);
	free(scene->structures);
	*scene = (struct rta_scene){ 0 };
}

uint64_t rta_scene_bytes(const struct rta_scene *scene)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i <= scene->model->blas_count; i++)
		bytes += roundup(rta_buffer_size(scene->structures[i]), RTA_STRUCTURE_ALIGNMENT);
	return bytes;
}

static int serialized_size(const struct rta_scene *scene, uint32_t index, uint64_t *size,
			   struct rta_error *error)
{
	const rta_address source = rta_buffer_address(scene->structures[index]);
	struct rta_postbuild_desc desc = { .type = RTA_POSTBUILD_SERIALIZATION };
	const struct rta_command command = { .type = RTA_COMMAND_POSTBUILD_INFO,
					     .postbuild = { &desc, &source, 1 } };
	const struct rta_serialization_info *info;
	struct rta_buffer *buffer;
	int ret;

	ret = rta_buffer_create(scene->device, RTA_HEAP_HOST, sizeof(*info), &buffer, error);
	if (ret)
		return ret;
	desc.dest = rta_buffer_address(buffer);
	ret = rta_run(scene->device, &command, 1, error);
	info = rta_buffer_map(buffer);
	*size = info->size;
	rta_buffer_destroy(buffer);
	return ret;
}

struct stand_in {
	rta_address address, saved_as;
};

static int compare_stand_ins(const void *a, const void *b)
{
	const struct stand_in *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

/* The reverse of resolve_pointers(). */
static int hide_pointers(const struct rta_scene *scene, struct rta_serialized_header *header,
			 struct rta_error *error)
{
	rta_address *pointers = (rta_address *)(header + 1);
	uint32_t count = scene->model->blas_count;
	struct stand_in *table = new_array(count, sizeof(*table));

	if (!table)
		return fail_memory(error);
	for (uint32_t i = 0; i < count; i++)
		table[i] = (struct stand_in){ rta_buffer_address(scene->structures[i]),
					      (i + 1ull) * RTA_STRUCTURE_ALIGNMENT };
	qsort(table, count, sizeof(*table), compare_stand_ins);
	for (uint64_t i = 0; i < header->pointer_count; i++) {
		const struct stand_in key = { .address = pointers[i] };
		const struct stand_in *found =
			bsearch(&key, table, count, sizeof(*table), compare_stand_ins);

		pointers[i] = found ? found->saved_as : 0;
	}
	free(table);
	return 0;
}

int scene_serialize(const struct rta_scene *scene, uint32_t index, struct rta_buffer **serialized,
		    struct rta_error *error)
{
	uint64_t size;
	int ret;

	ret = serialized_size(scene, index, &size, error);
	if (!ret)
		ret = rta_buffer_create(scene->device, RTA_HEAP_HOST, size, serialized, error);
	if (ret)
		return ret;
	ret = copy_structure(scene->device, *serialized, scene->structures[index],
			     RTA_COPY_SERIALIZE, error);
	if (!ret && index == scene->model->blas_count)
		ret = hide_pointers(scene, rta_buffer_map(*serialized), error);
	if (ret)
		rta_buffer_destroy(*serialized);
	return ret;
}
