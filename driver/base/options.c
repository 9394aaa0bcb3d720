// SPDX-License-Identifier: MIT
#include "base/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

int rta_options_parse(struct rta_options *options, char *text, struct rta_error *error)
{
	char *item;

	*options = (struct rta_options){ 0 };
	while ((item = strsep(&text, ","))) {
		char *value = strchr(item, '=');

		if (!*item)
			continue;
		if (options->count == RTA_MAX_OPTIONS)
			return rta_fail(error, -EINVAL, "more than %d options", RTA_MAX_OPTIONS);
		if (value)
			*value++ = '\0';
		options->items[options->count].key = value ? item : "";
		options->items[options->count++].value = value ? value : item;
	}
	return 0;
}

static const char *take(struct rta_options *options, const char *key)
{
	const char *value = NULL;

	for (unsigned int i = 0; i < options->count; i++) {
		if (!strcmp(options->items[i].key, key)) {
			options->items[i].taken = true;
			value = options->items[i].value;
		}
	}
	return value;
}

const char *rta_option_text(struct rta_options *options, const char *key, const char *variable)
{
	const char *value = take(options, key);

	if (value || !variable)
		return value;
	value = getenv(variable);
	return value && *value ? value : NULL;
}

int rta_option_number(struct rta_options *options, const char *key, const char *variable,
		      uint64_t least, uint64_t most, uint64_t *value, struct rta_error *error)
{
	const char *text = rta_option_text(options, key, variable);
	uint64_t number;
	char *end;

	if (!text)
		return 0;
	errno = 0;
	number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || number < least || number > most)
		return rta_fail(error, -EINVAL,
				"%s is \"%s\", not a number from %" PRIu64 " to %" PRIu64,
				take(options, key) ? key : variable, text, least, most);
	*value = number;
	return 0;
}

int rta_options_check_all_taken(const struct rta_options *options, struct rta_error *error)
{
	for (unsigned int i = 0; i < options->count; i++) {
		const char *key = options->items[i].key;

		if (!options->items[i].taken)
			return rta_fail(error, -EINVAL, "unknown option \"%s\"",
					*key ? key : options->items[i].value);
	}
	return 0;
}
