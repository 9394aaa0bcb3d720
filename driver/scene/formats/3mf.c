// SPDX-License-Identifier: MIT
/* 3MF: the build's items and the objects' components, through all parts, become instances. */
#include "scene/formats/3mf.h"

#include <inttypes.h>

#include "scene/formats/readers.h"
#include "scene/hierarchy.h"

struct placer {
	struct threemf *file;
	struct import *import;
};

/* Parsing a part adds references, which may name further parts. */
static int parse_parts(struct threemf *file, struct rta_error *error)
{
	bool *is_parsed = new_array(file->package.part_count, sizeof(*is_parsed));
	uint64_t part;
	int ret;

	if (!is_parsed)
		return fail_memory(error);
	ret = package_find_model(&file->package, &part, error);
	if (!ret) {
		is_parsed[part] = true;
		ret = threemf_parse_part(file, part, true, error);
	}
	for (uint32_t i = 0; i < file->reference_count && !ret; i++) {
		part = file->references[i].target.part;
		if (!is_parsed[part])
			ret = threemf_parse_part(file, part, false, error);
		is_parsed[part] = true;
	}
	free(is_parsed);
	return ret;
}

/* An object begins with its name, so this compares objects too. */
static int compare_names(const void *a, const void *b)
{
	const struct object_name *first = a, *second = b;

	if (first->part != second->part)
		return first->part < second->part ? -1 : 1;
	return (first->id > second->id) - (first->id < second->id);
}

static int sort_objects(struct threemf *file, struct rta_error *error)
{
	if (!file->object_count)
		return failure(error, -EINVAL, "the file has no triangles");
	qsort(file->objects, file->object_count, sizeof(*file->objects), compare_names);
	for (uint32_t i = 1; i < file->object_count; i++)
		if (!compare_names(&file->objects[i - 1], &file->objects[i]))
			return failure(error, -EINVAL, "two objects have the id %" PRId64,
				       file->objects[i].name.id);
	return 0;
}

/*
 * There is a node for each object, then for each reference, then for the build.
 * @links lists the nodes of the references, and then the object that each names.
 */
static int make_nodes(const struct threemf *file, struct node *nodes, uint32_t *links,
		      struct rta_error *error)
{
	uint32_t *targets = links + file->reference_count;

	for (uint32_t i = 0; i < file->object_count; i++) {
		const struct object *object = &file->objects[i];

		*nodes++ = (struct node){ .local = IDENTITY_PLACEMENT,
					  .children = links + object->components.first,
					  .child_count = object->components.count,
					  .instance_count = object->has_mesh };
	}
	for (uint32_t i = 0; i < file->reference_count; i++) {
		const struct reference *reference = &file->references[i];
		const struct object *target =
			bsearch(&reference->target, file->objects, file->object_count,
				sizeof(*target), compare_names);

		if (!target)
			return failure(error, -EINVAL, "there is no object %" PRId64,
				       reference->target.id);
		links[i] = file->object_count + i;
		targets[i] = target - file->objects;
		*nodes++ = (struct node){ .local = placement_from_matrix(reference->transform),
					  .children = &targets[i],
					  .child_count = 1 };
	}
	*nodes = (struct node){ .local = IDENTITY_PLACEMENT,
				.children = links + file->items.first,
				.child_count = file->items.count };
	return 0;
}

static int place_object(void *context, uint32_t index, const struct placement *world,
			struct rta_error *error)
{
	const struct placer *placer = context;
	struct object *object = &placer->file->objects[index];
	int ret = 0;

	if (!object->has_blas)
		ret = import_add_mesh(placer->import, &object->soup, error) ?:
			      import_add_blas(placer->import, NULL, 1, &object->blas, error);
	object->has_blas = true;
	return ret ?: import_add_instance(placer->import, object->blas, world, error);
}

static int place_items(struct threemf *file, struct import *import, struct rta_error *error)
{
	const uint32_t build = file->object_count + file->reference_count;
	struct node *nodes = new_array(build + 1, sizeof(*nodes));
	uint32_t *links = new_array(file->reference_count, 2 * sizeof(*links));
	struct placer placer = { file, import };
	int ret;

	ret = nodes && links ? make_nodes(file, nodes, links, error) : fail_memory(error);
	if (!ret)
		ret = hierarchy_walk(nodes, build + 1, build, place_object, &placer, error);
	free(links);
	free(nodes);
	return ret;
}

int threemf_read(struct bytes contents, struct import *import, struct rta_error *error)
{
	struct threemf file = { 0 };
	int ret;

	ret = package_open(&file.package, contents, import->budget, error);
	if (ret)
		return ret;
	ret = parse_parts(&file, error) ?: sort_objects(&file, error);
	if (!ret)
		ret = place_items(&file, import, error);
	for (uint32_t i = 0; i < file.object_count; i++)
		soup_free(&file.objects[i].soup);
	free(file.objects);
	free(file.references);
	package_close(&file.package);
	return ret ?: import_finish(import, error);
}
