// SPDX-License-Identifier: MIT
/* Laying a JSON object out as text. */
#include "cli/report.h"

#include <ctype.h>
#include <math.h>

#include "scene/util.h"

#define LABEL_WIDTH 28
#define COLUMN_WIDTH 12
#define MAX_COLUMNS 4

#define FLOAT_DIGITS 9
#define DOUBLE_DIGITS 17

json_t *report_string(const char *bytes)
{
	json_t *string = json_string(bytes);
	char *copy = string ? NULL : strdup(bytes);

	if (!copy)
		return string;
	for (char *c = copy; *c; c++)
		if (!isascii(*c))
			*c = '?';
	string = json_string(copy);
	free(copy);
	return string;
}

json_t *report_ratio(double amount, double per)
{
	return json_real(per ? amount / per : 0);
}

static void print_value(const json_t *value, int width, int digits)
{
	double real = json_real_value(value);

	if (json_is_integer(value)) {
		printf("%*" JSON_INTEGER_FORMAT, width, json_integer_value(value));
	} else if (json_is_real(value) && digits) {
		printf("%*.*g", width, digits, real);
	} else if (json_is_real(value)) {
		printf(real && (fabs(real) < 0.1 || fabs(real) > 1e9) ? "%*.3g" : "%*.2f", width,
		       real);
	} else if (json_is_boolean(value)) {
		printf("%*s", width, json_is_true(value) ? "yes" : "no");
	} else if (json_is_array(value)) {
		for (size_t i = 0; i < json_array_size(value); i++) {
			fputs(i ? ", " : "", stdout);
			print_value(json_array_get(value, i), 0, digits);
		}
	} else {
		printf("%*s", width, json_string_value(value) ?: "-");
	}
}

static void print_label(const char *key, int indent, int width)
{
	printf("%*s", indent, "");
	for (const char *c = key; *c; c++)
		putchar(*c == '_' ? ' ' : *c);
	printf("%*s", MAX(width - indent - (int)strlen(key), 0), "");
}

/* One row for each key of the first object. */
static void print_rows(json_t *const *objects, size_t count, int indent)
{
	for (void *at = json_object_iter(objects[0]); at;
	     at = json_object_iter_next(objects[0], at)) {
		const char *key = json_object_iter_key(at);
		bool nested = json_is_object(json_object_iter_value(at));
		json_t *cells[MAX_COLUMNS];

		print_label(key, indent, nested ? 0 : LABEL_WIDTH);
		for (size_t i = 0; i < count; i++) {
			cells[i] = json_object_get(objects[i], key);
			if (!nested)
				print_value(cells[i], count > 1 ? COLUMN_WIDTH : 0, 0);
		}
		putchar('\n');
		if (nested)
			print_rows(cells, count, indent + 2);
	}
}

static bool start_alike(json_t *a, json_t *b)
{
	return json_object_size(a) && json_object_size(b) &&
	       !strcmp(json_object_iter_key(json_object_iter(a)),
		       json_object_iter_key(json_object_iter(b)));
}

static void print_text(json_t *report)
{
	void *at = json_object_iter(report);

	while (at) {
		json_t *columns[MAX_COLUMNS];
		const char *keys[MAX_COLUMNS];
		size_t count = 0;

		do {
			keys[count] = json_object_iter_key(at);
			columns[count++] = json_object_iter_value(at);
			at = json_object_iter_next(report, at);
		} while (at && count < MAX_COLUMNS &&
			 start_alike(columns[0], json_object_iter_value(at)));

		if (count > 1) {
			printf("\n%*s", LABEL_WIDTH, "");
			for (size_t i = 0; i < count; i++)
				printf("%*s", COLUMN_WIDTH, keys[i]);
		} else {
			print_label(keys[0], 0, json_is_object(columns[0]) ? 0 : LABEL_WIDTH);
			if (!json_is_object(columns[0]))
				print_value(columns[0], 0,
					    strcmp(keys[0], "origin") ? 0 : DOUBLE_DIGITS);
		}
		putchar('\n');
		print_rows(columns, count, count > 1 ? 0 : 2);
	}
}

/* With an origin, coordinates have more digits than a float. */
static int digits_for(const json_t *report)
{
	const json_t *coordinate;
	size_t axis;

	json_array_foreach(json_object_get(report, "origin"), axis, coordinate)
		if (json_real_value(coordinate))
			return DOUBLE_DIGITS;
	return FLOAT_DIGITS;
}

int report_print(json_t *report, bool as_json, struct rta_error *error)
{
	if (!report)
		return fail_memory(error);
	if (as_json) {
		json_dumpf(report, stdout,
			   JSON_INDENT(2) | JSON_REAL_PRECISION(digits_for(report)));
		putchar('\n');
	} else {
		print_text(report);
	}
	json_decref(report);
	return 0;
}
