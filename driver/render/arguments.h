/* SPDX-License-Identifier: MIT */
/* The values of options on a command line. */
#ifndef RENDER_ARGUMENTS_H
#define RENDER_ARGUMENTS_H

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads exactly @count numbers with commas between them. */
bool parse_numbers(const char *text, double *values, unsigned int count);

/* Reads a decimal number from 1 to @limit, and returns what follows it, or NULL. */
const char *parse_count(const char *text, uint32_t limit, uint32_t *value);

/* The index of @text among @count @names. Any other text is wrong usage of --@option. */
unsigned int parse_choice(const struct argp_state *state, const char *option, const char *text,
			  const char *const *names, unsigned int count);

/* A number from 1 to @limit, likewise. */
uint32_t parse_number(const struct argp_state *state, const char *option, const char *text,
		      uint32_t limit);

#endif
