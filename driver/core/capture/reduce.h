/* SPDX-License-Identifier: MIT */
/* Cutting a capture down to one command, or one ray, and the memory that it saw. */
#ifndef RTA_CORE_CAPTURE_REDUCE_H
#define RTA_CORE_CAPTURE_REDUCE_H

#include "core/capture/file.h"

#define RTA_WHOLE_COMMAND UINT64_MAX

/* Device memory from address 0, as the capture says that it was. */
struct rta_snapshot {
	char *bytes;
	uint64_t size;
};

/* Takes it just before @record, from a @reader at the first record. Free its bytes afterwards. */
int rta_snapshot_take(struct rta_snapshot *snapshot, struct rta_capture_reader reader,
		      const struct rta_record *record, struct rta_error *error);

/* The rays or camera of @record, which is a trace. */
const void *rta_snapshot_rays(const struct rta_snapshot *snapshot, const struct rta_record *record);

/* Makes a capture that loads @snapshot and runs @record, or only that @ray of it. */
int rta_capture_reduce(const struct rta_snapshot *snapshot, const struct rta_record *record,
		       uint64_t ray, void **capture, size_t *size, struct rta_error *error);

#endif
