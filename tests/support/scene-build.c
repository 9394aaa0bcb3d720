// SPDX-License-Identifier: MIT
/* Building and refitting a test scene on a device, through the DXR-shaped commands. */
#include "postbuild.h"
#include "scene.h"
#include "support.h"

struct rta_buffer *must_create_buffer(struct rta_device *device, enum rta_heap heap,
				      const void *data, uint64_t size)
{
	struct rta_buffer *buffer;

	MUST(rta_buffer_create(device, heap, size ? size : 1, &buffer, &error));
	if (data && size)
		MUST(rta_write(device, rta_buffer_address(buffer), data, size, &error));
	return buffer;
}

static struct rta_buffer *create_input(const struct built_scene *built, const void *data,
				       uint64_t size)
{
	enum rta_heap heap = built->route & ROUTE_DEVICE_INPUTS ? RTA_HEAP_DEVICE : RTA_HEAP_HOST;

	return must_create_buffer(built->device, heap, data, size);
}

static void replace_with_copy(struct rta_device *device, struct rta_buffer **structure,
			      uint32_t mode, uint64_t size)
{
	enum rta_heap heap = mode == RTA_COPY_SERIALIZE ? RTA_HEAP_HOST : RTA_HEAP_DEVICE;
	struct rta_buffer *copy = must_create_buffer(device, heap, NULL, size);
	struct rta_command command = {
		.type = RTA_COMMAND_COPY_STRUCTURE,
		.copy_structure = { rta_buffer_address(copy), rta_buffer_address(*structure),
				    mode },
	};

	MUST(rta_run(device, &command, 1, &error));
	rta_buffer_destroy(*structure);
	*structure = copy;
}

static void copy_along_route(const struct built_scene *built, struct rta_buffer **structure,
			     uint32_t flags)
{
	struct rta_device *device = built->device;

	if (built->route & ROUTE_COPY) {
		bool compact = flags & RTA_BUILD_ALLOW_COMPACTION;
		uint64_t size = postbuild_size(
			device, RTA_HEAP_HOST, rta_buffer_address(*structure),
			compact ? RTA_POSTBUILD_COMPACTED_SIZE : RTA_POSTBUILD_CURRENT_SIZE);

		replace_with_copy(device, structure, compact ? RTA_COPY_COMPACT : RTA_COPY_CLONE,
				  size);
	}
	if (built->route & ROUTE_SERIALIZE) {
		const struct rta_serialized_header *header;

		replace_with_copy(device, structure, RTA_COPY_SERIALIZE,
				  postbuild_size(device, RTA_HEAP_HOST,
						 rta_buffer_address(*structure),
						 RTA_POSTBUILD_SERIALIZATION));
		header = rta_buffer_map(*structure);
		replace_with_copy(device, structure, RTA_COPY_DESERIALIZE,
				  header->deserialized_size);
	}
}

/* Builds a structure, or updates the one that is there. */
static void make_structure(const struct built_scene *built, const struct rta_build_inputs *inputs,
			   struct rta_buffer **structure)
{
	struct rta_build_desc desc = { .inputs = *inputs };
	struct rta_command command = { .type = RTA_COMMAND_BUILD, .build.desc = &desc };
	struct rta_buffer *source = *structure;
	struct rta_prebuild_info info;

	MUST(rta_get_prebuild_info(inputs, &info, &error));
	if (!source || built->route & ROUTE_MOVE)
		*structure =
			must_create_buffer(built->device, RTA_HEAP_DEVICE, NULL, info.result_size);
	desc.dest = rta_buffer_address(*structure);
	if (source) {
		desc.source = rta_buffer_address(source);
		desc.inputs.flags |= RTA_BUILD_PERFORM_UPDATE;
	}
	MUST(rta_run(built->device, &command, 1, &error));
	if (!source)
		copy_along_route(built, structure, inputs->flags);
	else if (source != *structure)
		rta_buffer_destroy(source);
}

static void relocate(rta_address *address, rta_address memory)
{
	if (*address)
		*address += memory - SCENE_BASE;
}

static void make_blas(const struct built_scene *built, const struct scene_blas *blas,
		      rta_address memory, struct rta_buffer **structure)
{
	struct rta_geometry_desc *descs = must_calloc(blas->count, sizeof(*descs));
	const struct rta_geometry_desc **pointers = must_calloc(blas->count, sizeof(*pointers));
	struct rta_build_inputs inputs = { .type = RTA_BOTTOM_LEVEL,
					   .flags = blas->flags,
					   .count = blas->count,
					   .geometries = descs };

	for (uint32_t i = 0; i < blas->count; i++) {
		descs[i] = blas->geometries[i];
		pointers[i] = &descs[i];
		if (descs[i].type == RTA_GEOMETRY_AABBS) {
			relocate(&descs[i].aabbs.aabbs.address, memory);
		} else {
			relocate(&descs[i].triangles.transform, memory);
			relocate(&descs[i].triangles.indices, memory);
			relocate(&descs[i].triangles.vertices.address, memory);
		}
	}
	if (built->route & ROUTE_POINTERS) {
		inputs.layout = RTA_LAYOUT_ARRAY_OF_POINTERS;
		inputs.geometry_pointers = pointers;
	}
	make_structure(built, &inputs, structure);
	free(pointers);
	free(descs);
}

static void make_tlas(struct built_scene *built, const struct scene *scene)
{
	const uint32_t count = scene->instance_count;
	const bool by_pointer = built->route & ROUTE_POINTERS;
	struct rta_instance_desc *descs = must_calloc(count, sizeof(*descs));
	rta_address *addresses = must_calloc(count, sizeof(*addresses));
	struct rta_build_inputs inputs = { RTA_TOP_LEVEL, scene->flags, count, by_pointer, { 0 } };
	struct rta_buffer *array, *pointers;

	/* Behind pointers they lie backwards, so that the two layouts cannot be confused. */
	for (uint32_t i = 0; i < count; i++) {
		descs[i] = scene->instances[by_pointer ? count - 1 - i : i];
		if (descs[i].structure)
			descs[i].structure =
				rta_buffer_address(built->blases[descs[i].structure - 1]);
	}
	array = create_input(built, descs, count * sizeof(*descs));
	for (uint32_t i = 0; i < count; i++)
		addresses[i] = rta_buffer_address(array) + (count - 1 - i) * sizeof(*descs);
	pointers = by_pointer ? create_input(built, addresses, count * sizeof(*addresses)) : NULL;

	inputs.instances = rta_buffer_address(by_pointer ? pointers : array);
	make_structure(built, &inputs, &built->tlas);
	built->address = rta_buffer_address(built->tlas);
	rta_buffer_destroy(pointers);
	rta_buffer_destroy(array);
	free(addresses);
	free(descs);
}

void scene_refit(struct built_scene *built, const struct scene *scene)
{
	struct rta_buffer *memory = create_input(built, scene->memory, scene->size);

	for (uint32_t i = 0; i < scene->blas_count; i++)
		if (!scene->blases[i].unchanged)
			make_blas(built, &scene->blases[i], rta_buffer_address(memory),
				  &built->blases[i]);
	rta_buffer_destroy(memory);
	make_tlas(built, scene);
}

void scene_build(struct built_scene *built, struct rta_device *device, const struct scene *scene,
		 uint32_t route)
{
	*built = (struct built_scene){
		.device = device,
		.route = route,
		.blases = must_calloc(scene->blas_count, sizeof(*built->blases)),
		.blas_count = scene->blas_count,
	};
	scene_refit(built, scene);
}

void built_scene_free(struct built_scene *built)
{
	rta_buffer_destroy(built->tlas);
	for (uint32_t i = 0; i < built->blas_count; i++)
		rta_buffer_destroy(built->blases[i]);
	free(built->blases);
}
