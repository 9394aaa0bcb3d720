/* SPDX-License-Identifier: MIT */
/* Reading the serialized form, of which nothing is trusted. */
#ifndef RTA_ACCEL_LOAD_H
#define RTA_ACCEL_LOAD_H

#include "accel/serialized.h"

struct rta_loader {
	struct rta_job job;
	const struct rta_serialized_header *header;
	const struct rta_contents *contents;
	const char *next;
	uint64_t left;
	bool overrun;
};

/* The next array in the data. Read it only once @overrun has been seen to be false. */
const void *rta_loader_take(struct rta_loader *loader, uint64_t count, size_t each);

/*
 * Once all is taken and the job's header is filled in: checks that the data ends
 * here, that @shape is a tree within the limits, and that the image has room.
 */
int rta_loader_check_shape(struct rta_loader *loader, const struct rta_shape *shape);

int rta_load_bottom(struct rta_loader *loader);
int rta_load_top(struct rta_loader *loader);

#endif
