/* SPDX-License-Identifier: MIT */
/*
 * The layout of an acceleration structure in memory:
 *
 *   BLAS: header, BVH, geometry records, and for updates: activity bits, indices
 *   TLAS: header, BVH, instances, the addresses of its BLASes, their summaries
 */
#ifndef RTA_ACCEL_IMAGE_H
#define RTA_ACCEL_IMAGE_H

#include "accel/accel.h"
#include "accel/vector.h"

#define RTA_ROOT_OFFSET 128

/* All that a TLAS depends on in a BLAS. */
struct rta_blas_summary {
	float low[3], high[3]; /* zero without bounds */
	uint32_t primitives;   /* inactive ones included */
	uint8_t geometry_type;
	uint8_t has_bounds;
	uint16_t reserved;
};

struct rta_image {
	uint32_t type, flags;
	uint32_t count; /* of geometries or instances */
	uint32_t node_count, leaf_count;
	uint32_t blas_count, blas_room; /* TLAS: addresses and summaries, used and allocated */
	uint32_t has_splits;		/* BLAS: whether some leaf stands in several places */
	uint64_t index_bytes;
	uint64_t size, current_size;
	uint64_t steps;
	struct rta_blas_summary summary; /* a TLAS has only the bounds */
};

union rta_image_header {
	struct rta_image image;
	char bytes[RTA_ACCEL_HEADER_SIZE];
};

_Static_assert(sizeof(union rta_image_header) == RTA_ACCEL_HEADER_SIZE,
	       "the header has outgrown its copies");

/* What updates and copies need to know of a geometry. */
struct rta_geometry_record {
	uint32_t first; /* the number of its first primitive in the whole structure */
	uint32_t count;
	uint32_t vertex_count;
	uint8_t flags, vertex_format, index_format, has_transform;
};

/*
 * Offsets from the image's start. The first three are a BLAS's and the next three a TLAS's. A
 * stored instance's @structure is 0, or 1 + the index of its BLAS's address and summary.
 */
struct rta_sections {
	uint64_t records, activity, indices;
	uint64_t instances, blas_addresses, summaries;
	uint64_t end;
};

struct rta_sections rta_image_sections(const struct rta_image *image);

/* The most nodes that a tree over @leaves may take, and so what prebuild sizes allow for. */
uint32_t rta_node_budget(uint32_t leaves, uint32_t flags);

/* The prebuild size, from the type, flags, count, primitives and index bytes in @header. */
uint64_t rta_image_worst_size(const struct rta_image *header);

/* Sets and returns the size of a new image, from its flags and counts. */
uint64_t rta_image_compute_size(struct rta_image *header);

/* Writes @header with its size, and zeroes the padding of the image that it describes. */
struct rta_image *rta_image_start(void *dest, const struct rta_image *header);

/* Moves an image that is being updated to @dest, with the flags that it will have. */
struct rta_image *rta_image_start_update(void *dest, const struct rta_image *source,
					 uint32_t flags);

void rta_image_set_bounds(struct rta_image *image, struct rta_box bounds);

/* Like strchr(), these leave it to the caller not to write to a constant image. */
static inline void *rta_image_at(const struct rta_image *image, uint64_t offset)
{
	return (char *)image + offset;
}

#define rta_image_section(image, name) rta_image_at(image, rta_image_sections(image).name)

static inline struct rta_node *rta_image_root(const struct rta_image *image)
{
	return rta_image_at(image, RTA_ROOT_OFFSET);
}

static inline unsigned int rta_leaf_blocks(const struct rta_image *image)
{
	return image->type == RTA_TOP_LEVEL ? 2 : 1;
}

/* The fewest leaves for which a BVH has nodes. A TLAS of one instance is just that leaf. */
static inline unsigned int rta_least_leaves(const struct rta_image *image)
{
	return image->type == RTA_TOP_LEVEL ? 2 : 1;
}

static inline unsigned int rta_max_depth(const struct rta_image *image)
{
	return image->type == RTA_TOP_LEVEL ? RTA_MAX_TOP_DEPTH : RTA_MAX_BOTTOM_DEPTH;
}

static inline bool rta_is_updatable(const struct rta_image *image)
{
	return image->flags & RTA_BUILD_ALLOW_UPDATE;
}

static inline bool rta_test_bit(const uint8_t *bits, uint32_t index)
{
	return bits[index / 8] >> index % 8 & 1;
}

#endif
