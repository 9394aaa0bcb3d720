// SPDX-License-Identifier: MIT
/*
 * Deserialization, which is a build with a given topology. Boxes, links and flags are computed
 * afresh, so no file can make them wrong.
 */
#include <inttypes.h>

#include "accel/load-blas.h"
#include "accel/load-tlas.h"

static int check_envelope(const struct rta_serialized_header *header, uint64_t size,
			  struct rta_error *error)
{
	const uint64_t least = sizeof(*header) + sizeof(struct rta_contents);

	if (size < sizeof(*header))
		return rta_fail(error, -EINVAL, "it is cut short within its header");
	switch (rta_accel_check_identifier(&header->identifier)) {
	case RTA_IDENTIFIER_COMPATIBLE:
		break;
	case RTA_IDENTIFIER_UNRECOGNIZED:
		return rta_fail(error, -EINVAL, "its identifier is not rtaccel's");
	default:
		return rta_fail(error, -EINVAL, "its version is unknown to this release");
	}
	if (header->size > size)
		return rta_fail(error, -EINVAL,
				"it is cut short at %" PRIu64 " of %" PRIu64 " bytes", size,
				header->size);
	if (header->size < least || header->size % RTA_SERIALIZED_PADDING ||
	    header->pointer_count > (header->size - least) / sizeof(rta_address))
		return rta_fail(error, -EINVAL, "its size does not follow from its counts");
	return 0;
}

static int check_checksum(struct rta_job *job, const struct rta_serialized_header *header)
{
	if (rta_serialized_checksum(header, job) == rta_serialized_contents(header)->checksum)
		return 0;
	if (rta_job_cancelled(job))
		return rta_job_poll(job);
	return rta_fail(job->error, -EINVAL, "it is corrupt: the checksum does not match");
}

static int load(struct rta_reader *reader)
{
	const struct rta_serialized_header *header = reader->header;
	const struct rta_contents *contents = rta_serialized_contents(header);

	reader->job.room = MIN(reader->job.room, header->deserialized_size);
	reader->contents = contents;
	reader->next = (const char *)(contents + 1);
	reader->left = (const char *)header + header->size - reader->next;
	if (contents->flags & RTA_BUILD_PERFORM_UPDATE)
		return rta_fail(reader->job.error, -EINVAL, "its flags have PERFORM_UPDATE");
	return contents->type == RTA_BOTTOM_LEVEL ? rta_load_blas(reader) : rta_load_tlas(reader);
}

int rta_accel_deserialize(const struct rta_accel_env *env, const void *data, uint64_t size,
			  void *dest, uint64_t room, struct rta_error *error)
{
	struct rta_reader reader = {
		.job = { .env = env, .dest = dest, .room = room, .error = error },
		.header = data,
	};
	int ret = check_envelope(data, size, error);

	if (!ret)
		ret = check_checksum(&reader.job, data);
	if (!ret)
		ret = load(&reader);
	if (ret == -EINVAL || ret == -EOPNOTSUPP)
		rta_error_prefix(error, "the serialized structure");
	return rta_job_finish(&reader.job, ret);
}
