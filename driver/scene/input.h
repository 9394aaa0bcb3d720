/* SPDX-License-Identifier: MIT */
/* A whole input file in memory. */
#ifndef SCENE_INPUT_H
#define SCENE_INPUT_H

#include <rtaccel/rtaccel.h>

struct bytes {
	const char *data;
	size_t size;
};

struct input {
	struct bytes contents;
	bool mapped;
};

/* Takes pipes too, and "-" for standard input. An empty file is an error. */
int input_open(const char *path, struct input *input, struct rta_error *error);
void input_close(struct input *input);

#endif
