// SPDX-License-Identifier: MIT
/* Messages, growing arrays, and a number in text. */
#include "scene/util.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* The arguments may include the old message. */
void describe_failure(struct rta_error *error, const char *format, ...)
{
	const size_t room = sizeof(error->message) - 1, half = room / 2;
	char text[2 * PATH_MAX];
	va_list args;
	size_t length;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	/* File names and contents must not break the line, or reach the terminal as commands. */
	for (length = 0; text[length]; length++)
		if (iscntrl((unsigned char)text[length]))
			text[length] = '?';

	/* A long path loses its middle, so that the cause stays. */
	if (length > room) {
		memset(text + half - 3, '.', 3);
		memmove(text + half, text + length - half, half + 1);
	}
	memcpy(error->message, text, strlen(text) + 1);
}

void *grow_array(void *array, size_t *room, size_t count, size_t size)
{
	size_t wanted = MAX(count, 2 * *room);

	if (count <= *room)
		return array;
	array = reallocarray(array, wanted, size);
	if (array)
		*room = wanted;
	return array;
}

double text_to_double(const char *text, char **end)
{
	double value = strtod(text, end);
	double below = nextafter(value, -INFINITY), above = nextafter(value, INFINITY);

	/* Rounding twice can only go wrong where the double lies midway between two floats. */
	if ((float)below == (float)above || isnan(value) || (float)value == strtof(text, NULL))
		return value;
	return (float)value == (float)below ? above : below;
}
