/* SPDX-License-Identifier: MIT */
/*
 * The serialized form, version 1, which docs/structures.md lays out. It holds a
 * build's inputs and the shape of its tree, but no tree block, so it outlives
 * the format of those. Every struct that it holds is frozen.
 */
#ifndef RTA_ACCEL_SERIALIZED_H
#define RTA_ACCEL_SERIALIZED_H

#include "accel/bottom.h"
#include "accel/top.h"

/* This follows DXR's header and the addresses of bottom levels. */
struct rta_contents {
	uint32_t checksum;
	uint32_t type, flags, count;
	uint32_t node_count, leaf_count;
};

_Static_assert(sizeof(struct rta_contents) == 24 && sizeof(struct rta_geometry_record) == 16 &&
		       sizeof(struct rta_seed) == 16 && sizeof(struct rta_summary) == 32 &&
		       sizeof(struct rta_fork) == 2,
	       "saved files hold these");

/* Zeros fill the data up to a multiple of this. */
#define RTA_SERIALIZED_PADDING 16

/* The CRC-32 of all but itself and the addresses. The header's two sizes must be sound. */
uint32_t rta_serialized_checksum(const struct rta_serialized_header *header);

static inline struct rta_contents *
rta_serialized_contents(const struct rta_serialized_header *header)
{
	return (struct rta_contents *)((const rta_address *)(header + 1) + header->pointer_count);
}

static inline unsigned int rta_primitive_bytes(const struct rta_summary *summary)
{
	return summary->geometry_type == RTA_GEOMETRY_AABBS ? sizeof(struct rta_aabb) :
							      sizeof(float[3][3]);
}

/* Writes a bottom level's primitives in their input order, with NaNs for those in no leaf. */
void rta_export_primitives(const struct rta_image *image, void *dest);

#endif
