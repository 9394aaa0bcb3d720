// SPDX-License-Identifier: MIT
/* The data of a PLY file, in text and in both byte orders. */
#include <inttypes.h>

#include "scene/formats/ply-header.h"
#include "scene/formats/readers.h"

struct ply {
	struct ply_header header;
	struct text text; /* is at the next value, even if the data is binary */
	const char *start;
	struct soup *soup;
};

/* Puts the line or the offset before the message. */
static int locate(const struct ply *ply, struct rta_error *error)
{
	if (ply->header.encoding == PLY_ASCII)
		return fail_at_line(error, &ply->text, "%s", error->message);
	return failure(error, -EINVAL, "byte %td: %s", ply->text.at - ply->start, error->message);
}

#define fail_here(ply, error, ...) \
	(describe_failure(error, __VA_ARGS__), locate(ply, error), -EINVAL)

/* Takes a value's word, or its bytes. */
static int take(struct ply *ply, const struct ply_type *type, struct bytes *value,
		struct rta_error *error)
{
	if (ply->header.encoding == PLY_ASCII) {
		if (text_any_word(&ply->text, value))
			return 0;
	} else if (ply->text.end - ply->text.at >= type->size) {
		*value = (struct bytes){ ply->text.at, type->size };
		ply->text.at += type->size;
		return 0;
	}
	return fail_here(ply, error,
			 "truncated: the file ends before the data that its header declares");
}

static double decode(const struct ply *ply, const struct ply_type *type, const char *bytes)
{
	bool big = ply->header.encoding == PLY_BIG_ENDIAN;
	unsigned int spare_bits = 64 - 8 * type->size;
	union {
		uint64_t bits;
		float single;
		double wide;
	} value = { 0 };

	for (unsigned int i = 0; i < type->size; i++)
		value.bits = value.bits << 8 | (uint8_t)bytes[big ? i : type->size - 1 - i];
	if (type->kind == PLY_REAL)
		return type->size == sizeof(float) ? value.single : value.wide;
	if (type->kind == PLY_SIGNED)
		return (double)((int64_t)(value.bits << spare_bits % 64) >> spare_bits % 64);
	return (double)value.bits;
}

static int read_coordinate(struct ply *ply, const struct ply_type *type, double *number,
			   struct rta_error *error)
{
	struct bytes value;
	int ret = take(ply, type, &value, error);

	if (ret)
		return ret;
	if (ply->header.encoding == PLY_ASCII)
		return word_to_coordinate(&ply->text, value, number, error);
	*number = decode(ply, type, value.data);
	return isinf((float)*number) ?
		       fail_here(ply, error, "a coordinate is too large for a float") :
		       0;
}

static int read_integer(struct ply *ply, const struct ply_type *type, int64_t *number,
			struct rta_error *error)
{
	struct bytes value;
	int ret = take(ply, type, &value, error);
	double decoded;

	if (ret)
		return ret;
	if (ply->header.encoding == PLY_ASCII)
		return word_to_integer(&ply->text, value, number, error);
	decoded = decode(ply, type, value.data);
	if (!(fabs(decoded) < 0x1p53) || decoded != (double)(int64_t)decoded)
		return fail_here(ply, error, "%g is not a count or an index", decoded);
	*number = (int64_t)decoded;
	return 0;
}

static int check_index(const struct ply *ply, int64_t index, struct rta_error *error)
{
	if (index >= 0 && (uint64_t)index < ply->header.vertex_count)
		return 0;
	return fail_here(ply, error,
			 "a face uses vertex %" PRId64 ", but the file has %" PRIu64
			 ", counted from 0",
			 index, ply->header.vertex_count);
}

static int read_face(struct ply *ply, const struct ply_type *type, int64_t length,
		     struct rta_error *error)
{
	while (length--) {
		int64_t index;
		int ret = read_integer(ply, type, &index, error);

		if (!ret)
			ret = check_index(ply, index, error);
		if (!ret)
			ret = soup_add_corner(ply->soup, index, error);
		if (ret)
			return ret;
	}
	return soup_end_face(ply->soup, error);
}

/* Each index replaces the older of the two before it, which keeps the winding; -1 starts anew. */
static int read_strip(struct ply *ply, const struct ply_type *type, int64_t length,
		      struct rta_error *error)
{
	int64_t corners[3], seen = 0;
	int ret = 0;

	while (length-- && !ret) {
		ret = read_integer(ply, type, &corners[2], error);
		if (ret)
			break;
		if (corners[2] == -1) {
			seen = 0;
			continue;
		}
		ret = check_index(ply, corners[2], error);
		for (int i = 0; i < 3 && seen >= 2 && !ret; i++)
			ret = soup_add_corner(ply->soup, corners[i], error);
		if (!ret)
			ret = soup_end_face(ply->soup, error);
		corners[seen++ % 2] = corners[2];
	}
	return ret;
}

static int read_property(struct ply *ply, const struct ply_property *property, double position[3],
			 struct rta_error *error)
{
	struct bytes ignored;
	int64_t length = 1;
	int ret = 0;

	if (property->role <= PLY_Z)
		return read_coordinate(ply, property->type, &position[property->role], error);
	if (property->length_type)
		ret = read_integer(ply, property->length_type, &length, error);
	if (ret)
		return ret;
	if (length < 0)
		return fail_here(ply, error, "a list has a negative length");
	if (property->role == PLY_FACE)
		return read_face(ply, property->type, length, error);
	if (property->role == PLY_STRIP)
		return read_strip(ply, property->type, length, error);
	while (length-- && !ret)
		ret = take(ply, property->type, &ignored, error);
	return ret;
}

static int read_element(struct ply *ply, const struct ply_element *element, struct rta_error *error)
{
	int ret = 0;

	for (uint64_t row = 0; row < element->count && element->property_count && !ret; row++) {
		double position[3] = { 0 };

		for (size_t i = 0; i < element->property_count && !ret; i++)
			ret = read_property(ply,
					    &ply->header.properties[element->first_property + i],
					    position, error);
		if (!ret && element->roles & 1 << PLY_X)
			ret = soup_add_vertex(ply->soup, position, error);
	}
	return ret;
}

/* Data beyond the counts means that they are wrong, and that part of the mesh would be lost. */
static int check_end(struct ply *ply, struct rta_error *error)
{
	struct bytes word;

	while (text_any_word(&ply->text, &word))
		if (word.size > 1 || word.data[0])
			return fail_here(
				ply, error,
				"the file goes on after the data that its header declares");
	return 0;
}

bool ply_recognise(struct bytes contents)
{
	struct text text = text_open((struct bytes){ contents.data, MIN(contents.size, 256) });
	struct bytes word;

	return text_any_word(&text, &word) && word_is(word, "ply");
}

int ply_read(struct bytes contents, struct soup *soup, struct rta_error *error)
{
	struct ply ply = { .text = text_open(contents), .start = contents.data, .soup = soup };
	int ret;

	if (!ply_recognise(contents))
		return failure(error, -EINVAL, "not a PLY file: it does not start with 'ply'");
	ret = ply_header_read(&ply.header, &ply.text, error);
	for (size_t i = 0; i < ply.header.element_count && !ret; i++)
		ret = read_element(&ply, &ply.header.elements[i], error);
	if (!ret)
		ret = check_end(&ply, error);
	ply_header_free(&ply.header);
	return ret;
}
