// SPDX-License-Identifier: MIT
/* Building a scene's structures, and serializing them in both directions. */
#include "cli/scene/stage.h"

#include "cli/util.h"

/* No structure grows by more when it is deserialized; a header that says so is damaged. */
#define MAX_GROWTH 64

static int build_sphere(struct stage *stage, uint32_t index, uint32_t flags,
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

	ret = rta_buffer_create(stage->device, RTA_HEAP_HOST, sizeof(box), &buffer, error);
	if (ret)
		return ret;
	memcpy(rta_buffer_map(buffer), &box, sizeof(box));
	geometry.aabbs = (struct rta_aabbs_desc){ 1, { rta_buffer_address(buffer), sizeof(box) } };
	ret = rta_build_structure(stage->device, &inputs, &stage->structures[index], error);
	rta_buffer_destroy(buffer);
	return ret;
}

static enum surface_kind kind_of_shape(const struct scene *scene, uint32_t index)
{
	return scene->meshes[scene->shapes[index].meshes[0]].kind;
}

static int build_shape(struct stage *stage, uint32_t index, uint32_t flags, struct rta_error *error)
{
	const struct shape *shape = &stage->scene->shapes[index];
	struct rta_mesh *meshes;
	int ret;

	if (kind_of_shape(stage->scene, index) == SURFACE_SPHERE)
		return build_sphere(stage, index, flags, error);

	meshes = new_array(shape->mesh_count, sizeof(*meshes));
	if (!meshes)
		return fail_memory(error);
	for (uint32_t i = 0; i < shape->mesh_count; i++) {
		const struct mesh *mesh = &stage->scene->meshes[shape->meshes[i]];

		meshes[i] = (struct rta_mesh){
			.positions = mesh->positions,
			.indices = mesh->indices,
			.vertex_count = mesh->vertex_count,
			.triangle_count = mesh->triangle_count,
			.flags = mesh->kind == SURFACE_LATTICE ? 0 : RTA_GEOMETRY_OPAQUE,
		};
	}
	ret = rta_build_meshes(stage->device, meshes, shape->mesh_count, flags,
			       &stage->structures[index], error);
	free(meshes);
	return ret;
}

static int build_top(struct stage *stage, uint32_t flags, struct rta_error *error)
{
	const struct scene *scene = stage->scene;
	struct rta_instance_desc *descs = new_array(scene->instance_count, sizeof(*descs));
	int ret;

	if (!descs)
		return fail_memory(error);
	for (uint32_t i = 0; i < scene->instance_count; i++) {
		const struct instance *instance = &scene->instances[i];

		memcpy(descs[i].transform, instance->transform, sizeof(descs[i].transform));
		descs[i].id = i;
		descs[i].mask = 0xff;
		descs[i].contribution = kind_of_shape(scene, instance->shape);
		descs[i].structure = rta_buffer_address(stage->structures[instance->shape]);
	}
	ret = rta_build_instances(stage->device, descs, scene->instance_count, flags,
				  &stage->structures[scene->shape_count], error);
	free(descs);
	return ret;
}

static int build_structure(struct stage *stage, uint32_t index, uint32_t flags,
			   struct rta_error *error)
{
	return index < stage->scene->shape_count ? build_shape(stage, index, flags, error) :
						   build_top(stage, flags, error);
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
static int resolve_pointers(const struct stage *stage, uint32_t shapes_loaded,
			    struct rta_serialized_header *header, struct rta_error *error)
{
	rta_address *pointers = (rta_address *)(header + 1);

	for (uint64_t i = 0; i < header->pointer_count; i++) {
		uint64_t shape = pointers[i] / RTA_STRUCTURE_ALIGNMENT - 1;

		if (!pointers[i])
			continue;
		if (shape >= shapes_loaded)
			return failure(error, -EINVAL, "a saved instance refers to no shape");
		pointers[i] = rta_buffer_address(stage->structures[shape]);
	}
	return 0;
}

static int deserialize(struct stage *stage, uint32_t index, uint32_t flags __attribute__((unused)),
		       struct rta_error *error)
{
	struct bytes saved = stage->scene->structures[index];
	struct rta_serialized_header *header;
	struct rta_buffer *source;
	int ret;

	ret = rta_buffer_create(stage->device, RTA_HEAP_HOST, MAX(saved.size, sizeof(*header)),
				&source, error);
	if (ret)
		return ret;
	header = memcpy(rta_buffer_map(source), saved.data, saved.size);
	if (saved.size < sizeof(*header) || header->size != saved.size ||
	    header->pointer_count > (saved.size - sizeof(*header)) / sizeof(rta_address) ||
	    header->deserialized_size / MAX_GROWTH > saved.size)
		ret = failure(error, -EINVAL, "the header of saved structure %u is damaged", index);
	if (!ret)
		ret = resolve_pointers(stage, index, header, error);
	if (!ret)
		ret = rta_buffer_create(stage->device, RTA_HEAP_DEVICE, header->deserialized_size,
					&stage->structures[index], error);
	if (!ret)
		ret = copy_structure(stage->device, stage->structures[index], source,
				     RTA_COPY_DESERIALIZE, error);
	rta_buffer_destroy(source);
	return ret;
}

typedef int structure_maker(struct stage *stage, uint32_t index, uint32_t flags,
			    struct rta_error *error);

static int make_structures(struct stage *stage, const struct scene *scene,
			   struct rta_device *device, structure_maker *make, uint32_t flags,
			   struct rta_error *error)
{
	*stage = (struct stage){ .scene = scene, .device = device };
	stage->structures = new_array(scene->shape_count + 1, sizeof(*stage->structures));
	if (!stage->structures)
		return fail_memory(error);
	for (uint32_t i = 0; i <= scene->shape_count; i++) {
		int ret = make(stage, i, flags, error);

		if (ret) {
			stage_free(stage);
			return ret;
		}
	}
	stage->top = rta_buffer_address(stage->structures[scene->shape_count]);
	return 0;
}

int stage_build(struct stage *stage, const struct scene *scene, struct rta_device *device,
		uint32_t build_flags, struct rta_error *error)
{
	return make_structures(stage, scene, device, build_structure, build_flags, error);
}

int stage_load(struct stage *stage, const struct scene *scene, struct rta_device *device,
	       struct rta_error *error)
{
	return make_structures(stage, scene, device,
			       scene->structures ? deserialize : build_structure, 0, error);
}

void stage_free(struct stage *stage)
{
	if (stage->structures)
		for (uint32_t i = stage->scene->shape_count + 1; i--;)
			rta_buffer_destroy(stage->structures[i]);
	free(stage->structures);
	*stage = (struct stage){ 0 };
}

uint64_t stage_bytes(const struct stage *stage)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i <= stage->scene->shape_count; i++)
		bytes += roundup(rta_buffer_size(stage->structures[i]), RTA_STRUCTURE_ALIGNMENT);
	return bytes;
}

static int serialized_size(const struct stage *stage, uint32_t index, uint64_t *size,
			   struct rta_error *error)
{
	const rta_address source = rta_buffer_address(stage->structures[index]);
	struct rta_postbuild_desc desc = { .type = RTA_POSTBUILD_SERIALIZATION };
	const struct rta_command command = { .type = RTA_COMMAND_POSTBUILD_INFO,
					     .postbuild = { &desc, &source, 1 } };
	const struct rta_serialization_info *info;
	struct rta_buffer *buffer;
	int ret;

	ret = rta_buffer_create(stage->device, RTA_HEAP_HOST, sizeof(*info), &buffer, error);
	if (ret)
		return ret;
	desc.dest = rta_buffer_address(buffer);
	ret = rta_run(stage->device, &command, 1, error);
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
static int hide_pointers(const struct stage *stage, struct rta_serialized_header *header,
			 struct rta_error *error)
{
	rta_address *pointers = (rta_address *)(header + 1);
	uint32_t count = stage->scene->shape_count;
	struct stand_in *table = new_array(count, sizeof(*table));

	if (!table)
		return fail_memory(error);
	for (uint32_t i = 0; i < count; i++)
		table[i] = (struct stand_in){ rta_buffer_address(stage->structures[i]),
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

int stage_serialize(const struct stage *stage, uint32_t index, struct rta_buffer **serialized,
		    struct rta_error *error)
{
	uint64_t size;
	int ret;

	ret = serialized_size(stage, index, &size, error);
	if (!ret)
		ret = rta_buffer_create(stage->device, RTA_HEAP_HOST, size, serialized, error);
	if (ret)
		return ret;
	ret = copy_structure(stage->device, *serialized, stage->structures[index],
			     RTA_COPY_SERIALIZE, error);
	if (!ret && index == stage->scene->shape_count)
		ret = hide_pointers(stage, rta_buffer_map(*serialized), error);
	if (ret)
		rta_buffer_destroy(*serialized);
	return ret;
}
