// SPDX-License-Identifier: MIT
#include "scene/rays/table.h"

#include <ctype.h>

static bool ends_row(const struct text *text)
{
	return text->at == text->end || *text->at == '\n' || *text->at == '\r';
}

static bool is_padding(char c)
{
	return c == ' ' || c == '\t' || c == 0x1a;
}

static bool is_delimiter(char c, char delimiter)
{
	return delimiter == ' ' ? is_padding(c) : c == delimiter;
}

static struct bytes trim(const char *start, const char *end)
{
	while (start < end && (is_padding(*start) || *start == '"'))
		start++;
	while (start < end && (is_padding(end[-1]) || end[-1] == '"'))
		end--;
	return (struct bytes){ start, end - start };
}

/* Skips a quoted string, which may hold delimiters and line ends. A lone quote is plain text. */
static void skip_quoted(struct text *text)
{
	while (text->at < text->end && *text->at == '"') {
		const char *close = memchr(text->at + 1, '"', text->end - text->at - 1);

		if (!close)
			return;
		for (; text->at <= close; text->at++)
			text->line += *text->at == '\n';
	}
}

static struct bytes take_cell(struct text *text, char delimiter)
{
	const char *start;

	while (!ends_row(text) && is_padding(*text->at) &&
	       (*text->at != delimiter || delimiter == ' '))
		text->at++;
	start = text->at;
	skip_quoted(text);
	while (!ends_row(text) && !is_delimiter(*text->at, delimiter))
		text->at++;
	return trim(start, text->at);
}

bool table_next_row(struct text *text, char delimiter, struct row *row)
{
	if (text->at == text->end)
		return false;

	/* Files that were joined have a byte-order mark where each began. */
	text->at = without_byte_order_mark((struct bytes){ text->at, text->end - text->at }).data;
	row->count = 0;
	row->line = text->line;
	for (size_t column = 0;; column++, text->at++) {
		const struct bytes cell = take_cell(text, delimiter);

		if (column < MAX_COLUMNS)
			row->cells[column] = cell;
		if (cell.size)
			row->count = column + 1;
		if (ends_row(text))
			break;
	}
	text_next_line(text);
	return true;
}

static bool starts_group(const char *text)
{
	return strspn(text, "0123456789") == 3;
}

/* The length of a separator of thousands at @text, or zero. @mark is one too, unless it is NUL. */
static size_t separator_length(const char *text, char mark)
{
	static const char *const separators[] = { " ", "'", "\u00a0", "\u202f", "\u2019" };

	for (size_t i = 0; i < ARRAY_SIZE(separators); i++)
		if (!strncmp(text, separators[i], strlen(separators[i])))
			return strlen(separators[i]);
	return mark && *text == mark;
}

/* The first point or comma separates thousands if another follows. Returns which it was, or NUL. */
static char remove_separators(char *number)
{
	const char *first = strpbrk(number, ".,");
	const char mark = first && strpbrk(first + 1, ".,") ? *first : '\0';
	char *at = number + strspn(number, "+-");
	size_t length = strspn(at, "0123456789");

	if (!length || length > 3 || *at == '0')
		return '\0';
	for (at += length; (length = separator_length(at, mark)) && starts_group(at + length);
	     at += 3)
		memmove(at, at + length, strlen(at + length) + 1);
	return mark;
}

static bool may_group_thousands(const char *number, const char *comma)
{
	number += *number == '-' || *number == '+';
	return *number != '0' && comma > number && comma - number <= 3 && starts_group(comma + 1) &&
	       !comma[4];
}

bool cell_to_number(struct bytes cell, double *value, enum decimal_mark *mark)
{
	static const char minus_sign[] = "\u2212";
	char copy[MAX_NUMBER_LENGTH + 1], *number = copy, *comma, *end, separator;

	if (!cell.size || cell.size > MAX_NUMBER_LENGTH || memchr(cell.data, '\0', cell.size))
		return false;
	memcpy(copy, cell.data, cell.size);
	copy[cell.size] = '\0';
	if (bytes_start_with(cell, minus_sign)) {
		number += strlen(minus_sign) - 1;
		*number = '-';
	}
	separator = remove_separators(number);
	if (separator && strchr(number, separator))
		return false;
	comma = strchr(number, ',');
	if (separator)
		*mark = separator == ',' ? MARK_POINT : MARK_COMMA;
	else if (comma)
		*mark = may_group_thousands(number, comma) ? MARK_DOUBTFUL_COMMA : MARK_COMMA;
	else
		*mark = strchr(number, '.') ? MARK_POINT : MARK_NONE;
	if (comma && isdigit((uint8_t)comma[1]))
		*comma = '.';
	*value = text_to_double(number, &end);
	return end > number && !*end;
}
