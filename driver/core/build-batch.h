/* SPDX-License-Identifier: MIT */
/*
 * Threads share one small build badly. So consecutive small BLAS builds are batched: each is
 * built ahead by one thread, in working memory. The commands then run in order as ever, and each
 * copies its image. A build that fails here, for any reason, is simply left to its command.
 */
#ifndef RTA_CORE_BUILD_BATCH_H
#define RTA_CORE_BUILD_BATCH_H

#include <rtaccel/queue.h>

#include "core/run.h"

#define RTA_MAX_BATCHED_BUILDS 128

struct rta_batched_build {
	const struct rta_build_command *command;
	uint64_t room; /* at its destination */
	void *image;   /* NULL if it was not built ahead */
	uint64_t size;
};

struct rta_build_batch {
	struct rta_batched_build builds[RTA_MAX_BATCHED_BUILDS];
	uint32_t count;
};

/* Replaces @batch with one for the first of @count commands, and perhaps for none. */
void rta_build_batch_make(struct rta_build_batch *batch, struct rta_run *run,
			  const struct rta_command *commands, uint32_t count);
void rta_build_batch_release(struct rta_build_batch *batch);

/* NULL if @command was not built ahead. */
const struct rta_batched_build *rta_build_batch_find(const struct rta_build_batch *batch,
						     const struct rta_build_command *command);

#endif
