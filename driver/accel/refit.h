/* SPDX-License-Identifier: MIT */
/* Refitting a BVH: writing its leaves, and the quantised boxes of the nodes above them. */
#ifndef RTA_ACCEL_REFIT_H
#define RTA_ACCEL_REFIT_H

#include "accel/job.h"

/* Both functions take @count leaves that lie side by side. */
struct rta_leaf_writer {
	/* Prefetches what write() will need. It may be NULL. */
	void (*prefetch)(const void *context, const void *leaves, unsigned int count);

	/* Writes the leaves and gives their boxes, which may be empty. */
	void (*write)(const void *context, void *leaves, unsigned int count, struct rta_box *boxes);
	const void *context;
};

/* Refits the job's output, whose links are in place, and sets its bounds. */
int rta_refit(struct rta_job *job, struct rta_leaf_writer writer);

#endif
