// SPDX-License-Identifier: MIT
/* STL, in text and in binary. */
#include <inttypes.h>

#include "scene/formats/readers.h"
#include "scene/text.h"

#define TITLE_SIZE 80
#define HEADER_SIZE 84
#define FACET_SIZE 50
#define NORMAL_SIZE 12

/* Zero if there is no header. */
static uint64_t binary_size(struct bytes contents, uint32_t *facets)
{
	if (contents.size < HEADER_SIZE)
		return 0;
	memcpy(facets, contents.data + TITLE_SIZE, sizeof(*facets));
	return HEADER_SIZE + (uint64_t)*facets * FACET_SIZE;
}

/*
 * Binary titles often start with "solid" too. But the last byte of any count
 * within the limit is below a tab, which text never is.
 */
static bool is_text(struct bytes contents)
{
	struct text text = text_open((struct bytes){ contents.data, MIN(contents.size, 4096) });
	struct bytes word;

	if (!text_any_word(&text, &word))
		return false;
	word.size = MIN(word.size, strlen("solid"));
	return word_is(word, "solid") &&
	       (contents.size < HEADER_SIZE || (uint8_t)contents.data[HEADER_SIZE - 1] >= '\t');
}

bool stl_recognise(struct bytes contents)
{
	uint32_t facets;

	return is_text(contents) || binary_size(contents, &facets) == contents.size;
}

static int add_corner(struct soup *soup, const double position[3], struct rta_error *error)
{
	int ret = soup_add_vertex(soup, position, error);

	return ret ? ret : soup_add_corner(soup, soup->vertex_count - 1, error);
}

static int read_binary(struct bytes contents, struct soup *soup, struct rta_error *error)
{
	uint32_t facets = 0;
	uint64_t size = binary_size(contents, &facets);
	int ret = 0;

	if (!size)
		return failure(error, -EINVAL, "truncated: %zu bytes are too few for an STL file",
			       contents.size);

	/* Some writers pad the end, though never by a facet. */
	if (contents.size < size || contents.size >= size + FACET_SIZE)
		return failure(error, -EINVAL,
			       "%s: the header's %u triangles take %" PRIu64
			       " bytes, but the file has %zu",
			       contents.size < size ? "truncated, or not STL" :
						      "damaged, or not STL",
			       facets, size, contents.size);
	ret = soup_check_counts(0, facets, error);
	for (size_t i = 0; i < facets && !ret; i++) {
		float corners[3][3];

		memcpy(corners, contents.data + HEADER_SIZE + i * FACET_SIZE + NORMAL_SIZE,
		       sizeof(corners));
		for (int j = 0; j < 3 && !ret; j++)
			ret = add_corner(soup,
					 (double[]){ corners[j][0], corners[j][1], corners[j][2] },
					 error);
		if (!ret)
			ret = soup_end_face(soup, error);
	}
	return ret;
}

static int read_vertex(struct text *text, struct soup *soup, struct rta_error *error)
{
	double position[3];

	for (int axis = 0; axis < 3; axis++) {
		struct bytes word;
		int ret;

		if (!text_any_word(text, &word) || text->at == text->end)
			return fail_at_line(error, text,
					    "truncated: the file ends inside a vertex");
		ret = word_to_coordinate(text, word, &position[axis], error);
		if (ret)
			return ret;
	}
	return add_corner(soup, position, error);
}

/* Normals are not even parsed: writers put "-1.#IND" and the like in those of flat facets. */
static int read_statement(struct text *text, struct bytes keyword, struct soup *soup,
			  struct rta_error *error)
{
	struct bytes word;

	if (word_is(keyword, "vertex"))
		return read_vertex(text, soup, error);
	if (word_is(keyword, "endloop") || word_is(keyword, "endfacet"))
		return soup_end_face(soup, error);
	if (word_is(keyword, "normal")) {
		for (int axis = 0; axis < 3; axis++)
			text_word(text, &word);
		return 0;
	}
	if (word_is(keyword, "facet") || word_is(keyword, "outer") || word_is(keyword, "loop"))
		return soup->corners ? fail_at_line(error, text, "the last facet has no end") : 0;
	if (text->at == text->end)
		return fail_at_line(error, text, "truncated: the file ends inside a word");
	return fail_at_line(error, text, "'%.*s' is not an STL keyword", QUOTED(keyword));
}

static bool ends_solid(struct text ahead, struct bytes word)
{
	return word_is(word, "endsolid") ||
	       (word_is(word, "end") && text_word(&ahead, &word) && word_is(word, "solid"));
}

static int read_text(struct bytes contents, struct soup *soup, struct rta_error *error)
{
	struct text text = text_open(contents);
	bool in_solid = false;
	struct bytes word;

	while (text_any_word(&text, &word)) {
		int ret = 0;

		if (!in_solid || ends_solid(text, word)) {
			word.size = MIN(word.size, strlen("solid"));
			if (!in_solid && !word_is(word, "solid"))
				return fail_at_line(error, &text,
						    "only a solid may follow endsolid");
			in_solid = !in_solid;
			text_next_line(&text);
		} else {
			ret = read_statement(&text, word, soup, error);
		}
		if (ret)
			return ret;
	}
	if (in_solid || soup->corners)
		return fail_at_line(error, &text, "truncated: the file ends inside a solid");
	return 0;
}

int stl_read(struct bytes contents, struct soup *soup, struct rta_error *error)
{
	return is_text(contents) ? read_text(contents, soup, error) :
				   read_binary(contents, soup, error);
}
