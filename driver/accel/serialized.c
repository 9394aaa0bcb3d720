// SPDX-License-Identifier: MIT
/* The identifier and the checksum of the serialized form. */
#include "accel/serialized.h"

#include <zlib.h>

#define BYTES_BETWEEN_POLLS (1 << 20)

struct rta_driver_identifier rta_serialized_identifier(bool has_splits)
{
	return (struct rta_driver_identifier){
		.guid = { 0x25, 0x8c, 0xa4, 0xdb, 0x12, 0x56, 0x4c, 0xa4, 0xb7, 0x33, 0x07, 0x97,
			  0x34, 0xb7, 0x1d, 0xd9 },
		.version = { 1, has_splits },
	};
}

enum rta_identifier_status
rta_accel_check_identifier(const struct rta_driver_identifier *identifier)
{
	struct rta_driver_identifier ours =
		rta_serialized_identifier(rta_identifier_has_splits(identifier));

	if (memcmp(identifier->guid, ours.guid, sizeof(ours.guid)) != 0)
		return RTA_IDENTIFIER_UNRECOGNIZED;
	if (memcmp(identifier->version, ours.version, sizeof(ours.version)) != 0)
		return RTA_IDENTIFIER_INCOMPATIBLE_VERSION;
	return RTA_IDENTIFIER_COMPATIBLE;
}

uint32_t rta_serialized_checksum(const struct rta_serialized_header *header, struct rta_job *job)
{
	const Bytef *start = (const Bytef *)header, *end = start + header->size;
	const Bytef *next = (const Bytef *)&rta_serialized_contents(header)->type;
	uint32_t crc = crc32_z(0, start, sizeof(*header));

	while (next < end && !(job && rta_job_cancelled(job))) {
		size_t size = MIN(end - next, BYTES_BETWEEN_POLLS);

		crc = crc32_z(crc, next, size);
		next += size;
	}
	return crc;
}
