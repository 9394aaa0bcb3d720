/* SPDX-License-Identifier: MIT */
/* Output files that appear whole or not at all. The path "-" is standard output. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdio.h>

#include <rtaccel/rtaccel.h>

struct output {
	FILE *file;
	const char *path;
	char *final, *temporary; /* NULL for a device or a pipe, which is written directly */
};

/* Finds out before the work whether @path can be written, and that it is not @input. */
int output_check(const char *path, const char *input, struct rta_error *error);

int output_open(struct output *output, const char *path, struct rta_error *error);

/* Returns the error of a write that has failed. Call it straight after the writes. */
int output_status(const struct output *output, struct rta_error *error);

/*
 * Gives the file its name if @ret is 0 and all went well, and otherwise removes
 * it. Returns the first error. A reader that went away, as head does, is -EPIPE.
 */
int output_close(struct output *output, int ret, struct rta_error *error);

#endif
