/* SPDX-License-Identifier: MIT */
/* A whole input file in memory, and the limit on what its compressed data may expand to. */
#ifndef SCENE_INPUT_H
#define SCENE_INPUT_H

#include <string.h>

#include <rtaccel/rtaccel.h>

struct bytes {
	const char *data;
	size_t size;
};

static inline bool bytes_start_with(struct bytes bytes, const char *prefix)
{
	return bytes.data && bytes.size >= strlen(prefix) &&
	       !memcmp(bytes.data, prefix, strlen(prefix));
}

/* Starts as zeros. It allows 1 GiB, and 32 bytes more for each that was read from a file. */
struct budget {
	uint64_t read, spent;
};

/* Accounts for @count things of @size bytes, before they are unpacked or allocated. */
int budget_spend(struct budget *budget, uint64_t count, uint64_t size, struct rta_error *error);

struct input {
	struct bytes contents;
	void *memory;	    /* which holds them */
	size_t mapped_size; /* zero if @memory is from malloc() */
};

/* Reads from the current offset to the end. An empty file is an error. */
int input_read(int fd, struct input *input, struct rta_error *error);

/* Takes pipes too, and "-" for standard input. */
int input_open(const char *path, struct input *input, struct budget *budget,
	       struct rta_error *error);

/* If the input is gzipped, replaces it by what it holds. */
int input_gunzip(struct input *input, struct budget *budget, struct rta_error *error);

void input_close(struct input *input);

#endif
