/* SPDX-License-Identifier: MIT */
/* Building structures in the host heap, and compacting each into a device buffer of its own. */
#ifndef RTA_EASY_COMPACTED_H
#define RTA_EASY_COMPACTED_H

#include <rtaccel/rtaccel.h>

/*
 * Builds @count structures in one call, so that the driver can batch them. Each lies @offset bytes
 * into its buffer in @structures. A failure leaves those NULL.
 */
int rta_build_compacted(struct rta_device *device, const struct rta_build_inputs *inputs,
			uint32_t count, uint64_t offset, struct rta_buffer **structures,
			struct rta_error *error);

/* Destroys @count buffers, and leaves NULL for each. */
void rta_destroy_buffers(struct rta_buffer **buffers, uint32_t count);

#endif
