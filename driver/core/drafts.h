/* SPDX-License-Identifier: MIT */
/*
 * Threads share one small build badly, so a row of them is drafted side by side,
 * in working memory. The commands then run in order as ever, and each copies its
 * draft. A draft that fails for any reason just leaves the build to its command.
 */
#ifndef RTA_CORE_DRAFTS_H
#define RTA_CORE_DRAFTS_H

#include <rtaccel/queue.h>

#include "base/pool.h"
#include "core/heap.h"

#define RTA_MAX_DRAFTS 128

struct rta_draft {
	const struct rta_build_command *build;
	uint64_t room; /* at its destination */
	void *image;   /* NULL if it was not drafted */
	uint64_t size;
};

struct rta_drafts {
	struct rta_draft items[RTA_MAX_DRAFTS];
	uint32_t count;
};

/* Replaces @drafts with those for the first of @count commands, and perhaps for none. */
void rta_drafts_make(struct rta_drafts *drafts, struct rta_heaps *heaps, struct rta_pool *pool,
		     const struct rta_command *commands, uint32_t count);
void rta_drafts_release(struct rta_drafts *drafts);

/* False if @build has no draft. */
bool rta_drafts_copy(const struct rta_drafts *drafts, const struct rta_build_command *build,
		     void *dest);

#endif
