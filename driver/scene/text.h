/* SPDX-License-Identifier: MIT */
/* Words, numbers and lines of a text that need not end in a NUL. */
#ifndef SCENE_TEXT_H
#define SCENE_TEXT_H

#include "scene/input.h"
#include "scene/util.h"

/* "%f" writes the largest double in 316 characters. */
#define MAX_NUMBER_LENGTH 400

struct text {
	const char *at, *end;
	size_t line;
};

#define fail_at_line(error, text, format, ...) \
	failure(error, -EINVAL, "line %zu: " format, (text)->line, ##__VA_ARGS__)

/* The arguments of "%.*s" for the start of a word. */
#define QUOTED(word) (int)MIN((word).size, 40), (word).data

struct bytes without_byte_order_mark(struct bytes contents);

/* Whether the contents begin with the byte-order mark of UTF-16. */
bool is_marked_as_utf16(struct bytes contents);

/* Undoes a URI's percent-encoding, in place. */
void decode_percents(char *uri);

/* Skips a UTF-8 byte-order mark. */
struct text text_open(struct bytes contents);

/* Takes the next word of this line, if there is one. */
bool text_word(struct text *text, struct bytes *word);

/* Takes the next word of this line or a later one. */
bool text_any_word(struct text *text, struct bytes *word);

/* Skips the rest of the line and its LF, CRLF or CR. Returns false if it has none. */
bool text_next_line(struct text *text);

/* Ignores case. */
bool word_is(struct bytes word, const char *expected);

/*
 * Whether a line that starts with this unknown word is safe to skip. One with a
 * stray byte in it, such as a no-break space, may only look unlike a vertex.
 */
int word_check_keyword(const struct text *text, struct bytes word, struct rta_error *error);

int word_to_coordinate(const struct text *text, struct bytes word, double *value,
		       struct rta_error *error);

/* Takes a sign, at most 18 digits, and a fraction of zeros. */
int word_to_integer(const struct text *text, struct bytes word, int64_t *value,
		    struct rta_error *error);

#endif
