// SPDX-License-Identifier: MIT
/* Wavefront OBJ: the v and f statements. */
#include <inttypes.h>

#include "scene/formats/readers.h"
#include "scene/text.h"

struct obj {
	struct text text;
	struct soup *soup;
	int64_t highest_index; /* a face may come before its vertices */
	struct text highest_at;
};

/* The statement's next word. A comment ends it, and a backslash carries it over a line end. */
static bool next_word(struct text *text, struct bytes *word)
{
	while (text_word(text, word)) {
		const char *comment = memchr(word->data, '#', word->size);
		struct text ahead = *text;
		struct bytes next;

		if (comment) {
			text->at = comment;
			word->size = comment - word->data;
			return word->size;
		}
		if (word->data[word->size - 1] == '\\' && !text_word(&ahead, &next)) {
			text_next_line(text);
			word->size--;
		}
		if (word->size)
			return true;
	}
	return false;
}

static int read_vertex(struct obj *obj, struct rta_error *error)
{
	struct bytes word;
	double position[3];

	for (int axis = 0; axis < 3; axis++) {
		int ret;

		if (!next_word(&obj->text, &word))
			return fail_at_line(error, &obj->text, "%sa vertex needs three coordinates",
					    obj->text.at == obj->text.end ? "truncated: " : "");
		ret = word_to_coordinate(&obj->text, word, &position[axis], error);
		if (ret)
			return ret;
	}
	while (next_word(&obj->text, &word))
		; /* a weight or a colour */
	return soup_add_vertex(obj->soup, position, error);
}

static int read_corner(struct obj *obj, struct bytes word, struct rta_error *error)
{
	const char *slash = memchr(word.data, '/', word.size);
	int64_t index;
	int ret;

	if (slash)
		word.size = slash - word.data;
	ret = word_to_integer(&obj->text, word, &index, error);
	if (ret)
		return ret;
	if (index < 0)
		index += obj->soup->vertex_count + 1;
	if (index < 1)
		return fail_at_line(error, &obj->text, "there is no vertex %.*s; they count from 1",
				    QUOTED(word));
	if (index > obj->highest_index) {
		obj->highest_index = index;
		obj->highest_at = obj->text;
	}
	return soup_add_corner(obj->soup, index - 1, error);
}

static int read_face(struct obj *obj, struct rta_error *error)
{
	struct bytes word;

	while (next_word(&obj->text, &word)) {
		int ret = read_corner(obj, word, error);

		if (ret)
			return ret;
	}
	if (obj->soup->corners < 3 && obj->text.at == obj->text.end)
		return fail_at_line(error, &obj->text, "truncated: the file ends inside a face");
	return soup_end_face(obj->soup, error);
}

static int read_statement(struct obj *obj, struct rta_error *error)
{
	struct bytes keyword;

	/* Files that were joined have a byte-order mark where each began. */
	obj->text.at = text_open((struct bytes){ obj->text.at, obj->text.end - obj->text.at }).at;
	if (!next_word(&obj->text, &keyword))
		return 0;
	if (word_is(keyword, "v"))
		return read_vertex(obj, error);
	if (word_is(keyword, "f") || word_is(keyword, "fo"))
		return read_face(obj, error);
	return word_check_keyword(&obj->text, keyword, error);
}

int obj_read(struct bytes contents, struct soup *soup, struct rta_error *error)
{
	struct obj obj = { .text = text_open(contents), .soup = soup };

	if (memchr(contents.data, '\0', MIN(contents.size, 256)))
		return failure(error, -EINVAL, "this is binary data, not the text of an OBJ file");
	do {
		int ret = read_statement(&obj, error);

		if (ret)
			return ret;
	} while (text_next_line(&obj.text));

	if (obj.highest_index > soup->vertex_count)
		return fail_at_line(error, &obj.highest_at,
				    "a face uses vertex %" PRId64 ", but the file has %u",
				    obj.highest_index, soup->vertex_count);
	return 0;
}

bool obj_recognise(struct bytes contents)
{
	struct text text = text_open((struct bytes){ contents.data, MIN(contents.size, 65536) });
	struct bytes word;

	while (!next_word(&text, &word))
		if (!text_next_line(&text))
			return false;
	return word_is(word, "v") || word_is(word, "o") || word_is(word, "g") ||
	       word_is(word, "mtllib");
}
