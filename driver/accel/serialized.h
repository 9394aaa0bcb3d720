/* SPDX-License-Identifier: MIT */
/*
 * The serialized form, which docs/structures.md lays out. It holds a build's inputs and the
 * topology of its BVH, but no block, so it outlives the format of those. Every struct that it
 * holds is frozen.
 */
#ifndef RTA_ACCEL_SERIALIZED_H
#define RTA_ACCEL_SERIALIZED_H

#include "accel/leaves.h"
#include "accel/topology.h"

/* This follows DXR's header and the addresses of BLASes. */
struct rta_contents {
	uint32_t checksum;
	uint32_t type, flags, count;
	uint32_t node_count, leaf_count;
};

_Static_assert(sizeof(struct rta_contents) == 24 && sizeof(struct rta_geometry_record) == 16 &&
		       sizeof(struct rta_leaf_desc) == 16 &&
		       sizeof(struct rta_blas_summary) == 32 &&
		       sizeof(struct rta_child_counts) == 2,
	       "saved files hold these");

/* Zeros fill the data up to a multiple of this. */
#define RTA_SERIALIZED_PADDING 16

/*
 * Version 1.1 adds spatial splits to version 1.0. Only a structure that has some is marked so,
 * since older releases can load all others.
 */
struct rta_driver_identifier rta_serialized_identifier(bool has_splits);

static inline bool rta_identifier_has_splits(const struct rta_driver_identifier *identifier)
{
	return identifier->version[1];
}

/*
 * The CRC-32 of all but itself and the addresses. The header's size and pointer count must
 * have been checked. It stops short if @job, which may be NULL, is cancelled.
 */
uint32_t rta_serialized_checksum(const struct rta_serialized_header *header, struct rta_job *job);

static inline struct rta_contents *
rta_serialized_contents(const struct rta_serialized_header *header)
{
	return (struct rta_contents *)((const rta_address *)(header + 1) + header->pointer_count);
}

#endif
