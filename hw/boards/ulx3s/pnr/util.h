/* SPDX-License-Identifier: MIT */
/* Allocation that cannot fail, and bounds. */
#ifndef PNR_UTIL_H
#define PNR_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void *or_exit(void *memory)
{
	if (!memory) {
		perror("place and route");
		exit(1);
	}
	return memory;
}

/* Zeroed. It has one element to spare, because calloc() may answer a count of 0 with NULL. */
#define ALLOCATE(array, count) ((array) = or_exit(calloc((count) + 1, sizeof(*(array)))))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#endif
