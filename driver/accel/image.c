// SPDX-License-Identifier: MIT
/* The sizes and the header of a structure in memory. */
#include "accel/image.h"

_Static_assert(sizeof(struct rta_image) <= RTA_ROOT_OFFSET, "the header precedes the tree");

static uint64_t tree_blocks(const struct rta_image *image)
{
	/* An empty BLAS still has a root, over a leaf that cannot be hit. */
	if (image->type == RTA_BOTTOM_LEVEL && !image->leaf_count)
		return 2;
	return image->node_count + (uint64_t)image->leaf_count * rta_leaf_blocks(image);
}

struct rta_sections rta_image_sections(const struct rta_image *image)
{
	uint64_t count = image->count, blases = image->blas_room;
	uint64_t at = RTA_ROOT_OFFSET + tree_blocks(image) * RTA_BLOCK_SIZE;
	struct rta_sections s = { .records = at, .instances = at };

	if (image->type == RTA_TOP_LEVEL) {
		s.blas_addresses = s.instances + count * sizeof(struct rta_instance_desc);
		s.summaries = s.blas_addresses + blases * sizeof(rta_address);
		s.end = s.summaries + blases * sizeof(struct rta_blas_summary);
		return s;
	}
	s.activity = s.records + count * sizeof(struct rta_geometry_record);
	s.indices = s.activity;
	s.end = s.activity;
	if (rta_is_updatable(image)) {
		s.indices += DIV_ROUND_UP(image->summary.primitives, 8);
		s.end = s.indices + image->index_bytes;
	}
	return s;
}

/*
 * The collapse to the fewest nodes needs one for every four leaves, and the usual collapse
 * about one for five. With a third, the largest BVH is still within reach of a node's link.
 */
uint32_t rta_node_budget(uint32_t leaves, uint32_t flags)
{
	return leaves / (flags & RTA_BUILD_MINIMIZE_MEMORY ? 4 : 3) + 1;
}

_Static_assert(RTA_MAX_PRIMITIVES + RTA_MAX_PRIMITIVES / 3 + 1 < 1 << 26, "links must reach");

uint64_t rta_image_worst_size(const struct rta_image *header)
{
	struct rta_image worst = *header;

	worst.leaf_count = worst.type == RTA_TOP_LEVEL ? worst.count : worst.summary.primitives;
	worst.node_count = rta_node_budget(worst.leaf_count, worst.flags);
	worst.blas_room = worst.count;
	return ROUND_UP(rta_image_sections(&worst).end, RTA_STRUCTURE_ALIGNMENT);
}

uint64_t rta_image_compute_size(struct rta_image *header)
{
	/* An update may give every instance a BLAS of its own. */
	if (header->type == RTA_TOP_LEVEL)
		header->blas_room = rta_is_updatable(header) ? header->count : header->blas_count;
	header->size = ROUND_UP(rta_image_sections(header).end, RTA_BLOCK_SIZE);
	return header->size;
}

struct rta_image *rta_image_start(void *dest, const struct rta_image *header)
{
	struct rta_image *image = dest;
	uint64_t end;

	memset(dest, 0, RTA_ROOT_OFFSET);
	*image = *header;
	rta_image_compute_size(image);
	image->current_size = MAX(image->current_size, image->size);
	image->steps = tree_blocks(image);
	end = rta_image_sections(image).end;
	memset(rta_image_at(image, end), 0, image->size - end);
	return image;
}

struct rta_image *rta_image_start_update(void *dest, const struct rta_image *source, uint32_t flags)
{
	struct rta_image *image = dest;

	if (image != source)
		memcpy(image, source, source->size);
	image->flags = flags;
	image->steps = tree_blocks(image);
	return image;
}

void rta_image_set_bounds(struct rta_image *image, struct rta_box bounds)
{
	bool empty = box_is_empty(bounds);

	image->summary.has_bounds = !empty;
	vstore3(image->summary.low, empty ? vsplat(0) : bounds.low);
	vstore3(image->summary.high, empty ? vsplat(0) : bounds.high);
}

void rta_accel_describe(const void *image, struct rta_accel_info *info)
{
	const struct rta_image *header = image;

	*info = (struct rta_accel_info){
		.type = header->type,
		.flags = header->flags,
		.size = header->size,
		.current_size = header->current_size,
		.count = header->count,
		.steps = header->steps,
	};
	if (header->type != RTA_TOP_LEVEL)
		return;
	info->root_offset = header->summary.has_bounds ? RTA_ROOT_OFFSET : 0;
	info->root_is_instance = info->root_offset && !header->node_count;
	info->uses = rta_image_section(header, blas_addresses);
	info->use_count = header->blas_count;
}

void rta_accel_compact(const void *image, void *dest)
{
	const struct rta_image *source = image;
	struct rta_image *copy = dest;

	memcpy(copy, source, source->size);
	copy->current_size = copy->size;
}
