// SPDX-License-Identifier: MIT
/* The XML of one model part: 3MF's core specification, with the production extension's paths. */
#include <inttypes.h>

#include "scene/formats/3mf.h"
#include "scene/text.h"

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"
#define CORE SCHEMAS "core/2015/02"
#define PRODUCTION SCHEMAS "production/2015/06"

/* A file may require these, since they leave its meshes as they are. */
static const char *const harmless_namespaces[] = {
	SCHEMAS "core/",  SCHEMAS "material/",	   SCHEMAS "production/",
	SCHEMAS "slice/", SCHEMAS "trianglesets/",
};

struct declaration {
	char *prefix, *uri;
};

struct base_material {
	int64_t group, index;
	struct vec color;
};

struct part {
	struct threemf *file;
	uint64_t number;
	bool is_root;
	struct object *object;	   /* that is open, or NULL */
	struct base_material used; /* by that object; its colour is looked up at the end */
	struct base_material next; /* to be declared */

	struct declaration *declarations;
	struct base_material *materials;
	size_t declaration_count, declaration_room, material_count, material_room;
};

/* Returns NULL for an element of an extension. */
static const char *core_name(const struct xml_element *element)
{
	const char *space = strrchr(element->name, ' ');
	const struct bytes uri = { element->name, space ? space - element->name : 0 };

	if (!space)
		return element->name;
	return word_is(uri, CORE) || word_is(uri, SCHEMAS "2013/01") ? space + 1 : NULL;
}

static int read_numbers(const struct xml_element *element, const char *name, double *values,
			int count, struct rta_error *error)
{
	const char *text = xml_attribute(element, name), *at = text;
	int found = 0;

	if (!text)
		return failure(error, -EINVAL, "the attribute %s is missing", name);
	for (char *end; found < count; found++, at = end) {
		values[found] = text_to_double(at, &end);
		if (end == at || (*end && *end != ' ') || !isfinite((float)values[found]))
			break;
	}
	if (found == count && !at[strspn(at, " ")])
		return 0;
	return failure(error, -EINVAL, "%s=\"%.60s\" is not %s", name, text,
		       count > 1 ? "twelve numbers" : "a number");
}

static int read_index(const struct xml_element *element, const char *name, int64_t *index,
		      struct rta_error *error)
{
	double value;
	int ret = read_numbers(element, name, &value, 1, error);

	if (ret)
		return ret;
	if (value < 0 || value > UINT32_MAX || value != floor(value))
		return failure(error, -EINVAL, "%s=\"%g\" is not an index", name, value);
	*index = (int64_t)value;
	return 0;
}

/* A mesh gets one colour, the last that it names. A wrong name is no reason to refuse the file. */
static void note_material(struct part *part, const struct xml_element *element, const char *index)
{
	const char *group = xml_attribute(element, "pid");

	index = xml_attribute(element, index);
	if (group && index)
		part->used = (struct base_material){ .group = strtoll(group, NULL, 10),
						     .index = strtoll(index, NULL, 10) };
}

static int declare(void *context, const char *prefix, const char *uri, struct rta_error *error)
{
	struct part *part = context;
	struct declaration *list = grow_array(part->declarations, &part->declaration_room,
					      part->declaration_count + 1, sizeof(*list));

	if (!list)
		return fail_memory(error);
	part->declarations = list;
	list += part->declaration_count++;
	*list = (struct declaration){ strdup(prefix), strdup(uri) };
	return list->prefix && list->uri ? 0 : fail_memory(error);
}

static int check_extension(const struct part *part, struct bytes prefix, struct rta_error *error)
{
	struct bytes name = prefix;

	for (size_t i = 0; i < part->declaration_count; i++)
		if (word_is(prefix, part->declarations[i].prefix))
			name = (struct bytes){ part->declarations[i].uri,
					       strlen(part->declarations[i].uri) };
	for (size_t i = 0; i < ARRAY_SIZE(harmless_namespaces); i++)
		if (bytes_start_with(name, harmless_namespaces[i]))
			return 0;
	return failure(error, -ENOTSUP, "it requires the extension %.*s, which rtaccel lacks",
		       (int)MIN(name.size, 200), name.data);
}

static int start_model(struct part *part, const struct xml_element *element,
		       struct rta_error *error)
{
	const char *required = xml_attribute(element, "requiredextensions") ?: "";
	struct text text = text_open((struct bytes){ required, strlen(required) });
	struct bytes prefix;
	int ret = 0;

	while (!ret && text_any_word(&text, &prefix))
		ret = check_extension(part, prefix, error);
	return ret;
}

static int start_materials(struct part *part, const struct xml_element *element,
			   struct rta_error *error)
{
	part->next.index = 0;
	return read_index(element, "id", &part->next.group, error);
}

static int start_base(struct part *part, const struct xml_element *element, struct rta_error *error)
{
	const char *color = xml_attribute(element, "displaycolor") ?: "";
	struct base_material *list = grow_array(part->materials, &part->material_room,
						part->material_count + 1, sizeof(*list));
	char digits[7];
	unsigned long rgb;

	if (!list)
		return fail_memory(error);
	snprintf(digits, sizeof(digits), "%s", color + (*color == '#'));
	rgb = strtoul(digits, NULL, 16);
	part->next.color = vec_scale(vec(rgb >> 16 & 0xff, rgb >> 8 & 0xff, rgb & 0xff), 1.0 / 255);
	part->materials = list;
	list[part->material_count++] = part->next;
	part->next.index++;
	return 0;
}

static int start_object(struct part *part, const struct xml_element *element,
			struct rta_error *error)
{
	struct threemf *file = part->file;
	struct object *objects = grow_array(file->objects, &file->object_room,
					    file->object_count + 1, sizeof(*objects));

	if (!objects)
		return fail_memory(error);
	file->objects = objects;
	part->object = &objects[file->object_count++];
	*part->object = (struct object){ .name.part = part->number,
					 .components.first = file->reference_count,
					 .soup.color = DEFAULT_GREY };
	part->used.group = -1;
	note_material(part, element, "pindex");
	return budget_spend(file->package.budget, 1, sizeof(*objects), error) ?:
		       read_index(element, "id", &part->object->name.id, error);
}

static int start_mesh(struct part *part, const struct xml_element *element __attribute__((unused)),
		      struct rta_error *error)
{
	if (part->object->has_mesh)
		return failure(error, -EINVAL, "the object has a second mesh");
	part->object->has_mesh = true;
	return 0;
}

static int start_vertex(struct part *part, const struct xml_element *element,
			struct rta_error *error)
{
	static const char *const names[] = { "x", "y", "z" };
	double position[3];
	int ret = 0;

	for (int axis = 0; axis < 3 && !ret; axis++)
		ret = read_numbers(element, names[axis], &position[axis], 1, error);
	return ret ?: soup_add_vertex(&part->object->soup, position, error);
}

static int start_triangle(struct part *part, const struct xml_element *element,
			  struct rta_error *error)
{
	static const char *const names[] = { "v1", "v2", "v3" };
	struct soup *soup = &part->object->soup;

	for (int i = 0; i < 3; i++) {
		int64_t index;
		int ret = read_index(element, names[i], &index, error);

		if (!ret && index >= soup->vertex_count)
			ret = failure(error, -EINVAL,
				      "a triangle uses vertex %" PRId64
				      ", but its mesh has %u, counted from 0",
				      index, soup->vertex_count);
		ret = ret ?: soup_add_corner(soup, index, error);
		if (ret)
			return ret;
	}
	note_material(part, element, "p1");
	return soup_end_face(soup, error);
}

static int add_reference(struct part *part, const struct xml_element *element,
			 struct reference_range *range, struct rta_error *error)
{
	const char *path = xml_attribute(element, PRODUCTION " path");
	struct reference reference = { .target.part = part->number, .transform = IDENTITY }, *list;
	struct threemf *file = part->file;
	double numbers[12];
	int ret;

	ret = budget_spend(file->package.budget, 1, sizeof(reference), error) ?:
		      read_index(element, "objectid", &reference.target.id, error);
	if (!ret && path && *path)
		ret = package_find(&file->package, path, &reference.target.part, error);
	if (!ret && xml_attribute(element, "transform")) {
		ret = read_numbers(element, "transform", numbers, ARRAY_SIZE(numbers), error);
		if (!ret)
			reference.transform = transform_from_columns(numbers, 3);
	}
	if (ret)
		return ret;
	list = grow_array(file->references, &file->reference_room, file->reference_count + 1,
			  sizeof(*list));
	if (!list)
		return fail_memory(error);
	file->references = list;
	if (!range->count)
		range->first = file->reference_count;
	if (range->first + range->count++ != file->reference_count)
		return failure(error, -EINVAL, "the model has a second build");
	list[file->reference_count++] = reference;
	return 0;
}

static int start_component(struct part *part, const struct xml_element *element,
			   struct rta_error *error)
{
	return add_reference(part, element, &part->object->components, error);
}

static int start_item(struct part *part, const struct xml_element *element, struct rta_error *error)
{
	return part->is_root ? add_reference(part, element, &part->file->items, error) : 0;
}

#define OBJECT_DEPTH 3

static const struct {
	const char *name;
	unsigned int depth;
	bool is_in_object;
	int (*start)(struct part *part, const struct xml_element *element, struct rta_error *error);
} elements[] = {
	{ "triangle", 6, true, start_triangle },
	{ "vertex", 6, true, start_vertex },
	{ "component", 5, true, start_component },
	{ "mesh", 4, true, start_mesh },
	{ "base", 4, false, start_base },
	{ "basematerials", 3, false, start_materials },
	{ "object", OBJECT_DEPTH, false, start_object },
	{ "item", 3, false, start_item },
	{ "model", 1, false, start_model },
};

static int start(void *context, const struct xml_element *element, struct rta_error *error)
{
	const char *name = core_name(element);
	struct part *part = context;

	for (size_t i = 0; name && i < ARRAY_SIZE(elements); i++)
		if (element->depth == elements[i].depth && !strcmp(name, elements[i].name) &&
		    elements[i].is_in_object == (part->object != NULL))
			return elements[i].start(part, element, error);
	return 0;
}

static int end(void *context, const struct xml_element *element,
	       struct rta_error *error __attribute__((unused)))
{
	struct part *part = context;

	if (element->depth != OBJECT_DEPTH || !part->object)
		return 0;
	for (size_t i = 0; part->used.group >= 0 && i < part->material_count; i++)
		if (part->materials[i].group == part->used.group &&
		    part->materials[i].index == part->used.index)
			part->object->soup.color = part->materials[i].color;
	part->object = NULL;
	return 0;
}

int threemf_parse_part(struct threemf *file, uint64_t number, bool is_root, struct rta_error *error)
{
	static const struct xml_handlers handlers = { start, end, declare };
	struct part part = { .file = file, .number = number, .is_root = is_root };
	int ret = package_parse(&file->package, number, &handlers, &part, error);

	for (size_t i = 0; i < part.declaration_count; i++) {
		free(part.declarations[i].prefix);
		free(part.declarations[i].uri);
	}
	free(part.declarations);
	free(part.materials);
	return ret;
}
