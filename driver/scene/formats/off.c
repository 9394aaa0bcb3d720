// SPDX-License-Identifier: MIT
/* Geomview's Object File Format, as text: [ST][C][N][4][n]OFF. */
#include <ctype.h>
#include <inttypes.h>

#include "scene/formats/readers.h"
#include "scene/text.h"

struct off {
	struct text text;
	struct soup *soup;
	bool is_homogeneous; /* a vertex ends with a divisor */
	int64_t dimensions, vertex_count, face_count;
};

/* The next word of this line, short of any comment. */
static bool word_in_line(struct text *text, struct bytes *word)
{
	const char *comment;

	text_word(text, word);
	comment = memchr(word->data, '#', word->size);
	if (comment) {
		text->at = comment;
		word->size = comment - word->data;
	}
	return word->size;
}

static bool any_word(struct text *text, struct bytes *word)
{
	while (!word_in_line(text, word))
		if (!text_next_line(text))
			return false;
	return true;
}

static int take_word(struct off *off, struct bytes *word, struct rta_error *error)
{
	if (any_word(&off->text, word))
		return 0;
	return fail_at_line(error, &off->text,
			    "truncated: the file ends before the data that its header declares");
}

static int read_count(struct off *off, int64_t *count, struct rta_error *error)
{
	struct bytes word;
	int ret = take_word(off, &word, error) ?: word_to_integer(&off->text, word, count, error);

	if (!ret && *count < 0)
		return fail_at_line(error, &off->text, "'%.*s' is negative", QUOTED(word));
	return ret;
}

static bool skip_prefix(struct bytes *word, const char *prefix)
{
	if (!bytes_start_with(*word, prefix))
		return false;
	word->data += strlen(prefix);
	word->size -= strlen(prefix);
	return true;
}

/* Takes only the keyword: the ModelNet files have their first count right after it. */
static bool read_keyword(struct off *off, bool *has_dimension)
{
	struct text ahead = off->text;
	bool homogeneous;
	struct bytes word;

	if (!any_word(&ahead, &word))
		return false;
	while (skip_prefix(&word, "ST") || skip_prefix(&word, "C") || skip_prefix(&word, "N"))
		; /* A vertex goes on with texture coordinates, a colour or a normal. */
	homogeneous = skip_prefix(&word, "4");
	*has_dimension = skip_prefix(&word, "n");
	if (!skip_prefix(&word, "OFF") && !skip_prefix(&word, "off"))
		return *has_dimension = false;
	off->text = ahead;
	off->text.at = word.data;
	off->is_homogeneous = homogeneous;
	return true;
}

static int read_header(struct off *off, struct rta_error *error)
{
	bool has_dimension = false;
	struct text ahead;
	struct bytes word;
	int64_t edges;
	int ret;

	read_keyword(off, &has_dimension); /* which is optional */
	ahead = off->text;
	if (any_word(&ahead, &word) && word_is(word, "BINARY"))
		return failure(error, -ENOTSUP, "this is binary OFF; save it as text");
	ret = has_dimension ? read_count(off, &off->dimensions, error) : 0;
	if (!ret && (off->dimensions < 1 || off->dimensions > 3))
		ret = fail_at_line(error, &off->text, "the vertices have %" PRId64 " dimensions",
				   off->dimensions);
	if (!ret)
		ret = read_count(off, &off->vertex_count, error) ?:
			      read_count(off, &off->face_count, error);

	/* Some writers leave out the count of edges, which nothing uses. */
	if (!ret && word_in_line(&off->text, &word))
		ret = word_to_integer(&off->text, word, &edges, error);
	if (!ret && off->vertex_count + off->face_count > off->text.end - off->text.at)
		ret = fail_at_line(error, &off->text,
				   "truncated: the file is too short for %" PRId64
				   " vertices and %" PRId64 " faces",
				   off->vertex_count, off->face_count);
	return ret ?: soup_check_counts(off->vertex_count, off->face_count, error);
}

/* A vertex or a face has a line of its own, and whatever follows it there is skipped. */
static int take_in_line(struct off *off, const char *what, struct bytes *word,
			struct rta_error *error)
{
	if (word_in_line(&off->text, word))
		return 0;
	return fail_at_line(error, &off->text, "%sthe line ends inside a %s",
			    off->text.at == off->text.end ? "truncated: " : "", what);
}

static int read_vertex(struct off *off, struct rta_error *error)
{
	double numbers[4] = { 0 }, position[3] = { 0 };
	struct bytes word;

	for (int i = 0; i < off->dimensions + off->is_homogeneous; i++) {
		int ret = i ? take_in_line(off, "vertex", &word, error) :
			      take_word(off, &word, error);

		ret = ret ?: word_to_coordinate(&off->text, word, &numbers[i], error);
		if (ret)
			return ret;
	}
	if (off->is_homogeneous && !numbers[off->dimensions])
		return fail_at_line(error, &off->text, "the vertex is at infinity");
	for (int i = 0; i < off->dimensions; i++)
		position[i] = numbers[i] / (off->is_homogeneous ? numbers[off->dimensions] : 1);
	text_next_line(&off->text);
	return soup_add_vertex(off->soup, position, error);
}

static int read_face(struct off *off, struct rta_error *error)
{
	int64_t corners = 0, index;
	struct bytes word;
	int ret;

	/* Writers wrap the long lists of large faces. */
	for (ret = read_count(off, &corners, error); corners && !ret; corners--) {
		ret = take_word(off, &word, error) ?:
						     word_to_integer(&off->text, word, &index, error);
		if (!ret && (index < 0 || index >= off->vertex_count))
			ret = fail_at_line(error, &off->text,
					   "a face uses vertex %" PRId64
					   ", but the file has %" PRId64 ", counted from 0",
					   index, off->vertex_count);
		if (!ret)
			ret = soup_add_corner(off->soup, index, error);
	}
	text_next_line(&off->text);
	return ret ?: soup_end_face(off->soup, error);
}

/* A further face means that the counts are wrong. Some writers go on to list the edges. */
static int check_end(struct off *off, struct rta_error *error)
{
	struct bytes word;
	int words = 1;

	if (!any_word(&off->text, &word) || !isdigit((uint8_t)word.data[0]))
		return 0;
	while (word_in_line(&off->text, &word))
		words++;
	if (words < 4)
		return 0;
	return fail_at_line(error, &off->text,
			    "the file goes on after the data that its header declares");
}

bool off_recognise(struct bytes contents)
{
	struct off off = { .text = text_open(
				   (struct bytes){ contents.data, MIN(contents.size, 65536) }) };
	bool has_dimension;

	return read_keyword(&off, &has_dimension);
}

int off_read(struct bytes contents, struct soup *soup, struct rta_error *error)
{
	struct off off = { .text = text_open(contents), .soup = soup, .dimensions = 3 };
	int ret;

	soup->color = DEFAULT_GREY;
	soup->fan_order = LARGE_FANS_FROM_LAST;
	ret = read_header(&off, error);
	for (int64_t i = 0; i < off.vertex_count && !ret; i++)
		ret = read_vertex(&off, error);
	for (int64_t i = 0; i < off.face_count && !ret; i++)
		ret = read_face(&off, error);
	return ret ?: check_end(&off, error);
}
