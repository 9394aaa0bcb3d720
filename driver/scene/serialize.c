// SPDX-License-Identifier: MIT
/* Serializing a scene's structures, in both directions. */
#include "scene/scene.h"

#include "scene/storage.h"
#include "scene/util.h"

/* No structure grows by more when it is deserialized; a header that says so is damaged. */
#define MAX_GROWTH 64

static int copy_structure(struct rta_device *device, const struct rta_buffer *dest,
			  const struct rta_buffer *source, uint32_t mode, struct rta_error *error)
{
	const struct rta_command command = {
		.type = RTA_COMMAND_COPY_STRUCTURE,
		.copy_structure = { rta_buffer_address(dest), rta_buffer_address(source), mode },
	};

	return rta_run(device, &command, 1, error);
}

/* Replaces the saved address of each BLAS with the one that it has on this device. */
static int resolve_pointers(const struct rta_scene *scene, uint32_t blases_loaded,
			    struct rta_serialized_header *header, struct rta_error *error)
{
	rta_address *pointers = (rta_address *)(header + 1);

	for (uint64_t i = 0; i < header->pointer_count; i++) {
		uint64_t blas = pointers[i] / RTA_STRUCTURE_ALIGNMENT - 1;

		if (!pointers[i])
			continue;
		if (blas >= blases_loaded)
			return failure(error, -EINVAL, "a saved instance refers to no BLAS");
		pointers[i] = rta_buffer_address(scene->structures[blas]);
	}
	return 0;
}

static int deserialize(struct rta_scene *scene, uint32_t index, struct rta_error *error)
{
	struct bytes saved = scene->model->storage->structures[index];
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

int scene_deserialize(struct rta_scene *scene, struct rta_error *error)
{
	int ret = 0;

	for (uint32_t i = 0; i <= scene->model->blas_count && !ret; i++)
		ret = deserialize(scene, i, error);
	return ret;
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

struct relocation {
	rta_address address, saved_as;
};

static int compare_relocations(const void *a, const void *b)
{
	const struct relocation *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

/* The reverse of resolve_pointers(). */
static int normalize_pointers(const struct rta_scene *scene, struct rta_serialized_header *header,
			      struct rta_error *error)
{
	rta_address *pointers = (rta_address *)(header + 1);
	uint32_t count = scene->model->blas_count;
	struct relocation *table = new_array(count, sizeof(*table));

	if (!table)
		return fail_memory(error);
	for (uint32_t i = 0; i < count; i++)
		table[i] = (struct relocation){ rta_buffer_address(scene->structures[i]),
						(i + 1ull) * RTA_STRUCTURE_ALIGNMENT };
	qsort(table, count, sizeof(*table), compare_relocations);
	for (uint64_t i = 0; i < header->pointer_count; i++) {
		const struct relocation key = { .address = pointers[i] };
		const struct relocation *found =
			bsearch(&key, table, count, sizeof(*table), compare_relocations);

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
		ret = normalize_pointers(scene, rta_buffer_map(*serialized), error);
	if (ret)
		rta_buffer_destroy(*serialized);
	return ret;
}
