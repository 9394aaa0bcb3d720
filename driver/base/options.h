/* SPDX-License-Identifier: MIT */
/* The options in a device's name: "key=value" items, separated by commas. */
#ifndef RTA_BASE_OPTIONS_H
#define RTA_BASE_OPTIONS_H

#include <rtaccel/device.h>

#define RTA_MAX_OPTIONS 16

/* Each layer takes the options that it knows. Any that is left over is an error. */
struct rta_options {
	struct {
		const char *key; /* "" for an item without "=" */
		const char *value;
		bool taken;
	} items[RTA_MAX_OPTIONS];
	unsigned int count;
};

/* Cuts @text up in place. */
int rta_options_parse(struct rta_options *options, char *text, struct rta_error *error);

/* The value of @key, else that of the environment's @variable (which may be NULL), else NULL. */
const char *rta_option_text(struct rta_options *options, const char *key, const char *variable);

/* The same as a number. An option that is absent leaves @value as it is. */
int rta_option_number(struct rta_options *options, const char *key, const char *variable,
		      uint64_t least, uint64_t most, uint64_t *value, struct rta_error *error);

int rta_options_check_all_taken(const struct rta_options *options, struct rta_error *error);

#endif
