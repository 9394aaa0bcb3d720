// SPDX-License-Identifier: MIT
#include "render/arguments.h"

#include <ctype.h>

#include "scene/util.h"

bool parse_numbers(const char *text, double *values, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		char *end;

		values[i] = text_to_double(text, &end);
		if (end == text)
			return false;
		text = end + strspn(end, " ");
		if (*text++ != (i + 1 < count ? ',' : '\0'))
			return false;
	}
	return true;
}

const char *parse_count(const char *text, uint32_t limit, uint32_t *value)
{
	unsigned long long number;
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	number = strtoull(text, &end, 10);
	if (number < 1 || number > limit)
		return NULL;
	*value = number;
	return end;
}

unsigned int parse_choice(const struct argp_state *state, const char *option, const char *text,
			  const char *const *names, unsigned int count)
{
	char list[128] = "";

	for (unsigned int i = 0; i < count; i++) {
		size_t used = strlen(list);

		if (!strcmp(text, names[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s",
			 !i	       ? "" :
			 i + 1 < count ? ", " :
					 " or ",
			 names[i]);
	}
	argp_error(state, "--%s takes %s, not '%s'", option, list, text);
	return 0;
}

uint32_t parse_number(const struct argp_state *state, const char *option, const char *text,
		      uint32_t limit)
{
	uint32_t value = 1;
	const char *rest = parse_count(text, limit, &value);

	if (!rest || *rest)
		argp_error(state, "--%s takes a number from 1 to %u, not '%s'", option, limit,
			   text);
	return value;
}
