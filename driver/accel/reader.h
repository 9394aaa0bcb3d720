/* SPDX-License-Identifier: MIT */
/* Reading the serialized form, of which nothing is trusted. */
#ifndef RTA_ACCEL_READER_H
#define RTA_ACCEL_READER_H

#include "accel/serialized.h"

struct rta_reader {
	struct rta_job job;
	const struct rta_serialized_header *header;
	const struct rta_contents *contents;
	const char *next;
	uint64_t left;
	bool overrun;
};

/* Takes the next array from the data. Do not read it before checking that @overrun is false. */
const void *rta_reader_take(struct rta_reader *reader, uint64_t count, size_t each);

/*
 * Call this once every array is taken and the job's header is filled in. It checks that the
 * data ends here, that @topology is a tree within the limits, and that the image has room.
 */
int rta_reader_check_topology(struct rta_reader *reader, const struct rta_topology *topology);

#endif
