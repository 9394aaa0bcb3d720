/* SPDX-License-Identifier: MIT */
/* Memory that is kept from one use to the next, and grows when it must. */
#ifndef RTA_PIPELINE_SCRATCH_H
#define RTA_PIPELINE_SCRATCH_H

#include <stdlib.h>

/* Start with zeros, and free @memory at the end. */
struct rta_scratch {
	void *memory;
	size_t size;
};

/* Room for @count items, which is not zero, or NULL. What was there may be lost. */
static inline void *rta_scratch_array(struct rta_scratch *scratch, size_t count, size_t item_size)
{
	if (count * item_size > scratch->size) {
		free(scratch->memory);
		scratch->memory = malloc(count * item_size);
		scratch->size = scratch->memory ? count * item_size : 0;
	}
	return scratch->memory;
}

#endif
