/* SPDX-License-Identifier: MIT */
/* Parallel loops and working memory for the builder. */
#ifndef RTA_ACCEL_WORK_H
#define RTA_ACCEL_WORK_H

#include <stdlib.h>

#include "base/error.h"
#include "base/pool.h"
#include "base/util.h"

/* A part of a loop. Chunks do not depend on the number of threads, so results need not either. */
struct rta_chunk {
	uint32_t index, begin, end;
	unsigned int thread;
	struct rta_error *error;
};

typedef int rta_chunk_job(void *context, const struct rta_chunk *chunk);

/*
 * Runs @job over 0 to @count in chunks of @grain. If chunks fail, the first of them runs again
 * in the calling thread, to fill in @error.
 */
int rta_for_chunks(struct rta_pool *pool, uint32_t count, uint32_t grain, rta_chunk_job *job,
		   void *context, struct rta_error *error);

/* How many threads such a loop uses. Each chunk's @thread is below this. */
unsigned int rta_chunk_threads(const struct rta_pool *pool, uint32_t count, uint32_t grain);

/* A grain that lets threads share even a short loop of quick steps evenly. */
static inline uint32_t rta_fine_grain(uint32_t count)
{
	return MIN(MAX(count / 16, 128), 4096);
}

/* An uninitialised array for free(). It is NULL only if memory ran out. */
void *rta_work_array(size_t count, size_t size) __attribute__((malloc));

/*
 * Maps the pages under these bytes without changing them. One call costs less than a fault for
 * each page.
 */
void rta_prefault(void *bytes, size_t size);

#endif
