// SPDX-License-Identifier: MIT
/* Writing the serialized form. */
#include <zlib.h>

#include "accel/serialized.h"

static const struct rta_driver_identifier ours = {
	.guid = { 0x25, 0x8c, 0xa4, 0xdb, 0x12, 0x56, 0x4c, 0xa4, 0xb7, 0x33, 0x07, 0x97, 0x34,
		  0xb7, 0x1d, 0xd9 },
	.version = { 1 },
};

enum rta_identifier_status
rta_accel_check_identifier(const struct rta_driver_identifier *identifier)
{
	if (memcmp(identifier->guid, ours.guid, sizeof(ours.guid)) != 0)
		return RTA_IDENTIFIER_UNRECOGNIZED;
	if (memcmp(identifier->version, ours.version, sizeof(ours.version)) != 0)
		return RTA_IDENTIFIER_INCOMPATIBLE_VERSION;
	return RTA_IDENTIFIER_COMPATIBLE;
}

uint32_t rta_serialized_checksum(const struct rta_serialized_header *header)
{
	const Bytef *start = (const Bytef *)header;
	const Bytef *rest = (const Bytef *)&rta_serialized_contents(header)->type;

	return crc32_z(crc32_z(0, start, sizeof(*header)), rest, start + header->size - rest);
}

/* Offsets in the serialized data. */
struct parts {
	uint64_t descs, data, leaves, forks, updates, end;
};

static struct parts find_parts(const struct rta_image *image)
{
	struct rta_sections sections = rta_image_sections(image);
	uint64_t count = image->count, uses = image->use_count, leaves = image->leaf_count;
	struct parts at;

	at.descs = sizeof(struct rta_serialized_header) + uses * sizeof(rta_address) +
		   sizeof(struct rta_contents);
	if (image->type == RTA_TOP_LEVEL) {
		at.data = at.descs + count * sizeof(struct rta_instance_desc);
		at.leaves = at.data + uses * sizeof(struct rta_summary);
		at.forks = at.leaves + leaves * sizeof(uint32_t);
	} else {
		at.data = at.descs + count * sizeof(struct rta_geometry_record);
		at.leaves = at.data + (uint64_t)image->summary.primitives *
					      rta_primitive_bytes(&image->summary);
		at.forks = at.leaves + leaves * sizeof(struct rta_seed);
	}
	at.updates = at.forks + (uint64_t)image->node_count * sizeof(struct rta_fork);
	at.end = at.updates + (image->type == RTA_TOP_LEVEL ? 0 : sections.end - sections.activity);
	return at;
}

void rta_accel_serialization_info(const void *image, struct rta_serialization_info *info)
{
	info->size = ROUND_UP(find_parts(image).end, RTA_SERIALIZED_PADDING);
	info->pointer_count = ((const struct rta_image *)image)->use_count;
}

struct shape_writer {
	struct rta_walker walker;
	const struct rta_image *image;
	struct rta_fork *fork;
	char *leaf;
};

static void write_fork(struct rta_walker *walker, struct rta_fork fork)
{
	*container_of(walker, struct shape_writer, walker)->fork++ = fork;
}

static void write_leaf(struct rta_walker *walker, const void *leaf)
{
	struct shape_writer *writer = container_of(walker, struct shape_writer, walker);

	if (writer->image->type == RTA_TOP_LEVEL) {
		uint32_t index = ((const struct rta_instance_leaf *)leaf)->index;

		writer->leaf = mempcpy(writer->leaf, &index, sizeof(index));
	} else {
		bool aabbs = writer->image->summary.geometry_type == RTA_GEOMETRY_AABBS;
		struct rta_seed seed = rta_seed_of_leaf(leaf, aabbs);

		writer->leaf = mempcpy(writer->leaf, &seed, sizeof(seed));
	}
}

/* What was kept for updates is left behind once those have ended. */
static uint64_t loaded_size(const struct rta_image *image)
{
	struct rta_image loaded = *image;

	return rta_image_settle_size(&loaded);
}

int rta_accel_serialize(const void *image, void *dest, struct rta_error *error)
{
	const struct rta_image *source = image;
	struct rta_serialized_header *header = dest;
	struct parts at = find_parts(source);
	char *bytes = dest;
	struct shape_writer writer = {
		.walker = { write_fork, write_leaf },
		.image = source,
		.fork = (struct rta_fork *)(bytes + at.forks),
		.leaf = bytes + at.leaves,
	};

	(void)error;
	*header = (struct rta_serialized_header){
		.identifier = ours,
		.size = ROUND_UP(at.end, RTA_SERIALIZED_PADDING),
		.deserialized_size = loaded_size(source),
		.pointer_count = source->use_count,
	};
	*rta_serialized_contents(header) = (struct rta_contents){
		.type = source->type,
		.flags = source->flags,
		.count = source->count,
		.node_count = source->node_count,
		.leaf_count = source->leaf_count,
	};
	if (source->type == RTA_TOP_LEVEL) {
		memcpy(header + 1, rta_image_section(source, uses),
		       source->use_count * sizeof(rta_address));
		memcpy(bytes + at.descs, rta_image_section(source, instances), at.data - at.descs);
		memcpy(bytes + at.data, rta_image_section(source, summaries), at.leaves - at.data);
	} else {
		memcpy(bytes + at.descs, rta_image_section(source, records), at.data - at.descs);
		rta_export_primitives(source, bytes + at.data);
		memcpy(bytes + at.updates, rta_image_section(source, activity),
		       at.end - at.updates);
	}
	rta_walk(source, &writer.walker);
	memset(bytes + at.end, 0, header->size - at.end);
	rta_serialized_contents(header)->checksum = rta_serialized_checksum(header);
	return 0;
}
