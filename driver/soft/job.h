/* SPDX-License-Identifier: MIT */
/* A trace command as the kernels see it, and the kernels themselves. */
#ifndef RTA_SOFT_JOB_H
#define RTA_SOFT_JOB_H

#include <stdatomic.h>

#include "base/formats.h"

/* A trace command whose fields and ranges have been checked. */
struct rta_soft_job {
	const char *memory;
	uint32_t block_count;
	uint32_t root; /* a block number, or 0 */
	bool root_is_instance;
	uint8_t ray_format, hit_format;
	uint16_t candidates;
	uint32_t count;
	uint64_t step_limit;
	struct rta_ray_options options;
	const void *rays; /* these two are aligned to four bytes */
	void *hits;
	const atomic_bool *cancelled;
};

/* Walks end with this in place of an enum rta_fault when the device is cancelled. */
#define RTA_SOFT_CANCELLED UINT32_MAX

/* What one thread has to tell of its share of a job. */
struct rta_soft_report {
	uint64_t nodes, triangle_leaves, aabbs, instances;
	uint32_t fault;
	rta_address fault_address;
};

/* Traces @count rays from @first on, a ray at a time. It stops at a fault. */
void rta_soft_walk(const struct rta_soft_job *job, uint32_t first, uint32_t count,
		   struct rta_soft_report *report);

#endif
