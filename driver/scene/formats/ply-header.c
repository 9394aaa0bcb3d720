// SPDX-License-Identifier: MIT
/* Reading and checking the header of a PLY file. */
#include "scene/formats/ply-header.h"

#include <inttypes.h>

#include "scene/soup.h"

#define POSITION_ROLES (1 << PLY_X | 1 << PLY_Y | 1 << PLY_Z)

static const struct ply_type types[] = {
	{ "char", "int8", 1, PLY_SIGNED },   { "uchar", "uint8", 1, PLY_UNSIGNED },
	{ "short", "int16", 2, PLY_SIGNED }, { "ushort", "uint16", 2, PLY_UNSIGNED },
	{ "int", "int32", 4, PLY_SIGNED },   { "uint", "uint32", 4, PLY_UNSIGNED },
	{ "int64", "int64", 8, PLY_SIGNED }, { "uint64", "uint64", 8, PLY_UNSIGNED },
	{ "float", "float32", 4, PLY_REAL }, { "double", "float64", 8, PLY_REAL },
};

static const struct {
	const char *element, *property;
	enum ply_role role;
} roles[] = {
	{ "vertex", "x", PLY_X },
	{ "vertex", "y", PLY_Y },
	{ "vertex", "z", PLY_Z },
	{ "face", "vertex_indices", PLY_FACE },
	{ "face", "vertex_index", PLY_FACE },
	{ "tristrips", "vertex_indices", PLY_STRIP },
};

static int read_format(struct ply_header *header, struct text *text, struct rta_error *error)
{
	struct bytes word;

	text_word(text, &word);
	if (word_is(word, "ascii"))
		header->encoding = PLY_ASCII;
	else if (word_is(word, "binary_little_endian"))
		header->encoding = PLY_LITTLE_ENDIAN;
	else if (word_is(word, "binary_big_endian"))
		header->encoding = PLY_BIG_ENDIAN;
	else
		return fail_at_line(error, text, "'%.*s' is not a PLY format", QUOTED(word));
	return 0;
}

static int read_element(struct ply_header *header, struct text *text, struct rta_error *error)
{
	struct ply_element *elements;
	struct bytes name, word;
	int64_t count;
	int ret;

	text_word(text, &name);
	text_word(text, &word);
	ret = word_to_integer(text, word, &count, error);
	if (ret)
		return ret;
	if (count < 0)
		return fail_at_line(error, text, "the count is negative");
	elements = grow_array(header->elements, &header->element_room, header->element_count + 1,
			      sizeof(*elements));
	if (!elements)
		return fail_memory(error);
	header->elements = elements;
	elements[header->element_count++] = (struct ply_element){
		.name = name, .count = count, .first_property = header->property_count
	};
	return 0;
}

static int read_type(struct text *text, const struct ply_type **type, struct rta_error *error)
{
	struct bytes word;

	text_word(text, &word);
	for (*type = types; *type < types + ARRAY_SIZE(types); ++*type)
		if (word_is(word, (*type)->name) || word_is(word, (*type)->alias))
			return 0;
	return fail_at_line(error, text, "'%.*s' is not a PLY type", QUOTED(word));
}

/* Of two properties with one role, the first has it. */
static enum ply_role take_role(struct ply_element *element, struct bytes name, bool is_list)
{
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		enum ply_role role = roles[i].role;

		if (word_is(element->name, roles[i].element) && word_is(name, roles[i].property) &&
		    is_list == (role > PLY_Z) && !(element->roles & 1 << role)) {
			element->roles |= 1 << role;
			return role;
		}
	}
	return PLY_IGNORED;
}

static int read_property(struct ply_header *header, struct text *text, struct rta_error *error)
{
	struct ply_property property = { 0 }, *properties;
	struct ply_element *element;
	struct text ahead = *text;
	struct bytes word;
	int ret = 0;

	if (!header->element_count)
		return fail_at_line(error, text, "a property comes before any element");
	element = &header->elements[header->element_count - 1];
	text_word(&ahead, &word);
	if (word_is(word, "list")) {
		*text = ahead;
		ret = read_type(text, &property.length_type, error);
	}
	if (!ret)
		ret = read_type(text, &property.type, error);
	if (ret)
		return ret;
	text_word(text, &word);
	property.role = take_role(element, word, property.length_type);

	properties = grow_array(header->properties, &header->property_room,
				header->property_count + 1, sizeof(*properties));
	if (!properties)
		return fail_memory(error);
	header->properties = properties;
	properties[header->property_count++] = property;
	element->property_count++;
	return 0;
}

/* Lines of any other kind are comments, with or without the keyword. */
static int read_lines(struct ply_header *header, struct text *text, struct rta_error *error)
{
	bool ends_in_cr = false;
	struct bytes word;
	int ret = 0;

	while (!ret) {
		struct text line;

		if (!text_next_line(text))
			return failure(error, -EINVAL, "truncated: the header has no end_header");
		ends_in_cr = text->at[-1] == '\r';
		text_word(text, &word);
		line = *text;
		if (word_is(word, "end_header"))
			break;
		if (!text_next_line(&line))
			continue;
		if (word_is(word, "format"))
			ret = read_format(header, text, error);
		else if (word_is(word, "element"))
			ret = read_element(header, text, error);
		else if (word_is(word, "property"))
			ret = read_property(header, text, error);
		else
			ret = word_check_keyword(text, word, error);
	}

	/* Where lines end in a lone CR, an LF after the last is the first byte of data. */
	if (!ret && text_next_line(text) && ends_in_cr && !memcmp(text->at - 2, "\r\n", 2))
		text->at--;
	return ret;
}

/* In text, a value takes a digit and a space. */
static uint64_t least_row_size(const struct ply_header *header, const struct ply_element *element)
{
	uint64_t size = 0;

	for (size_t i = 0; i < element->property_count; i++) {
		const struct ply_property *p = &header->properties[element->first_property + i];

		size += header->encoding == PLY_ASCII ? 2 : (p->length_type ?: p->type)->size;
	}
	return size;
}

static int check_roles(struct ply_header *header, const struct ply_element *element,
		       struct rta_error *error)
{
	if (word_is(element->name, "vertex")) {
		if (element->roles != POSITION_ROLES)
			return failure(error, -EINVAL, "the vertex element lacks x, y or z");
		header->vertex_count += element->count;
		return soup_check_counts(header->vertex_count, 0, error);
	}
	if (word_is(element->name, "face") && element->count) {
		if (!element->roles)
			return failure(error, -EINVAL,
				       "the face element has no list vertex_indices");
		return soup_check_counts(0, element->count, error);
	}
	return 0;
}

int ply_header_read(struct ply_header *header, struct text *text, struct rta_error *error)
{
	uint64_t left;
	int ret;

	*header = (struct ply_header){ 0 };
	ret = read_lines(header, text, error);
	if (ret)
		return ret;
	if (header->encoding == PLY_UNSTATED)
		return failure(error, -EINVAL, "the header has no format line");

	/* The last value of a text needs no space after it. */
	left = text->end - text->at + (header->encoding == PLY_ASCII);
	for (size_t i = 0; i < header->element_count; i++) {
		const struct ply_element *element = &header->elements[i];
		uint64_t row = least_row_size(header, element);

		ret = check_roles(header, element, error);
		if (ret)
			return ret;
		if (row && element->count > left / row)
			return failure(error, -EINVAL,
				       "truncated: the file is too short for the %" PRIu64
				       " '%.*s' elements that its header declares",
				       element->count, QUOTED(element->name));
		left -= row * element->count;
	}
	return 0;
}

void ply_header_free(struct ply_header *header)
{
	free(header->elements);
	free(header->properties);
}
