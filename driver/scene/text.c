// SPDX-License-Identifier: MIT
/* The scanner of the text formats. It runs in the C locale. */
#include "scene/text.h"

#include <ctype.h>
#include <math.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#define MAX_INTEGER_DIGITS 18

static bool ends_line(char c)
{
	return c == '\n' || c == '\r';
}

/* DOS ended its text files with 0x1a. */
static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0x1a;
}

struct bytes without_byte_order_mark(struct bytes contents)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	if (bytes_start_with(contents, BYTE_ORDER_MARK))
		return (struct bytes){ contents.data + mark, contents.size - mark };
	return contents;
}

bool is_marked_as_utf16(struct bytes contents)
{
	return bytes_start_with(contents, "\xff\xfe") || bytes_start_with(contents, "\xfe\xff");
}

void decode_percents(char *uri)
{
	char *to = uri;

	for (; *uri; uri++) {
		if (*uri == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2])) {
			*to++ = (char)strtol((char[]){ uri[1], uri[2], '\0' }, NULL, 16);
			uri += 2;
		} else {
			*to++ = *uri;
		}
	}
	*to = '\0';
}

struct text text_open(struct bytes contents)
{
	struct bytes body = without_byte_order_mark(contents);

	return (struct text){ body.data, body.data + body.size, 1 };
}

bool text_word(struct text *text, struct bytes *word)
{
	const char *at = text->at;

	while (at < text->end && is_blank(*at))
		at++;
	word->data = at;
	while (at < text->end && !is_blank(*at) && !ends_line(*at))
		at++;
	word->size = at - word->data;
	text->at = at;
	return word->size;
}

bool text_any_word(struct text *text, struct bytes *word)
{
	while (!text_word(text, word))
		if (!text_next_line(text))
			return false;
	return true;
}

bool text_next_line(struct text *text)
{
	while (text->at < text->end && !ends_line(*text->at))
		text->at++;
	if (text->at == text->end)
		return false;
	if (*text->at++ == '\r' && text->at < text->end && *text->at == '\n')
		text->at++;
	text->line++;
	return true;
}

bool word_is(struct bytes word, const char *expected)
{
	return word.size == strlen(expected) && !strncasecmp(word.data, expected, word.size);
}

int word_check_keyword(const struct text *text, struct bytes word, struct rta_error *error)
{
	for (size_t i = 0; i < word.size; i++)
		if (!isgraph((unsigned char)word.data[i]))
			return fail_at_line(error, text, "the keyword holds the stray byte 0x%02x",
					    (uint8_t)word.data[i]);
	return 0;
}

int word_to_coordinate(const struct text *text, struct bytes word, double *value,
		       struct rta_error *error)
{
	char copy[MAX_NUMBER_LENGTH + 1], *end;
	size_t length = MIN(word.size, MAX_NUMBER_LENGTH);

	memcpy(copy, word.data, length);
	copy[length] = '\0';
	*value = text_to_double(copy, &end);
	if (!length || (size_t)(end - copy) != word.size)
		return fail_at_line(error, text, "'%.*s' is not a number%s", QUOTED(word),
				    *end == ',' ? "; write a decimal point, and no comma" : "");
	if (isinf((float)*value))
		return fail_at_line(error, text, "'%.*s' is too large for a float", QUOTED(word));
	return 0;
}

int word_to_integer(const struct text *text, struct bytes word, int64_t *value,
		    struct rta_error *error)
{
	const char *at = word.data, *end = at + word.size;
	bool negative = at < end && *at == '-';
	int digits = 0;

	if (negative || (at < end && *at == '+'))
		at++;
	for (*value = 0; at < end && isdigit((unsigned char)*at) && digits < MAX_INTEGER_DIGITS;
	     digits++)
		*value = *value * 10 + (*at++ - '0');
	if (at < end && *at == '.')
		for (at++; at < end && *at == '0';)
			at++;
	if (!digits || at != end)
		return fail_at_line(error, text, "'%.*s' is not a count or an index", QUOTED(word));
	if (negative)
		*value = -*value;
	return 0;
}
