// SPDX-License-Identifier: MIT
/* The write, copy and fill commands. */
#include <inttypes.h>

#include "base/error.h"
#include "core/command.h"
#include "core/transfer.h"

/* More than any heap holds, and small enough that sums of sizes cannot wrap. */
#define MAX_SIZE (1ULL << 48)

static int check_size(uint64_t size, unsigned int alignment, struct rta_error *error)
{
	if (size > MAX_SIZE)
		return rta_fail(error, -EINVAL, "size is %" PRIu64 ", more than any buffer holds",
				size);
	if (size % alignment)
		return rta_fail(error, -EINVAL, "size is %" PRIu64 ", not a multiple of %u", size,
				alignment);
	return 0;
}

static int claim_dest(struct rta_run *run, rta_address address, uint64_t size,
		      struct rta_span *dest, struct rta_error *error)
{
	int ret = rta_run_find(run, "dest", address, size, dest, error);

	return ret ? ret : rta_run_evict(run, dest, error);
}

static int check_write(const struct rta_command *command, struct rta_error *error)
{
	if (command->write.size && !command->write.data)
		return rta_fail(error, -EINVAL, "data is NULL");
	return check_size(command->write.size, 1, error);
}

static void deep_copy_write(struct rta_command *command, struct rta_deep_copy *deep_copy)
{
	command->write.data =
		rta_deep_copy_bytes(deep_copy, command->write.data, command->write.size);
}

static void reserve_write(const struct rta_command *command, struct rta_reservation *reservation)
{
	rta_reserve(reservation, command->write.dest, RTA_WRITE);
}

static int issue_write(struct rta_run *run, const struct rta_command *command,
		       struct rta_error *error)
{
	const struct rta_write_command *write = &command->write;
	struct rta_span dest;
	int ret;

	if (!write->size)
		return 0;
	ret = claim_dest(run, write->dest, write->size, &dest, error);
	return ret ? ret : rta_span_write(run, &dest, write->data, error);
}

const struct rta_command_ops rta_write_ops = {
	.check = check_write,
	.deep_copy = deep_copy_write,
	.reserve = reserve_write,
	.issue = issue_write,
	.is_device_work = true,
};

static int check_copy(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_copy_command *copy = &command->copy;
	int ret = check_size(copy->size, 1, error);

	if (!ret && ranges_overlap(copy->dest, copy->size, copy->source, copy->size))
		return rta_fail(error, -EINVAL, "dest overlaps source");
	return ret;
}

static void reserve_copy(const struct rta_command *command, struct rta_reservation *reservation)
{
	rta_reserve(reservation, command->copy.dest, RTA_WRITE);
	rta_reserve(reservation, command->copy.source, RTA_READ);
}

static int issue_copy(struct rta_run *run, const struct rta_command *command,
		      struct rta_error *error)
{
	const struct rta_copy_command *copy = &command->copy;
	struct rta_span dest, source;
	int ret;

	if (!copy->size)
		return 0;
	ret = rta_run_find(run, "source", copy->source, copy->size, &source, error);
	if (!ret)
		ret = claim_dest(run, copy->dest, copy->size, &dest, error);
	return ret ? ret : rta_span_copy(run, &dest, &source, error);
}

const struct rta_command_ops rta_copy_ops = {
	.check = check_copy,
	.reserve = reserve_copy,
	.issue = issue_copy,
	.is_device_work = true,
};

static int check_fill(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_fill_command *fill = &command->fill;
	int ret = rta_check_address("dest", fill->dest, sizeof(fill->value), error);

	return ret ? ret : check_size(fill->size, sizeof(fill->value), error);
}

static void reserve_fill(const struct rta_command *command, struct rta_reservation *reservation)
{
	rta_reserve(reservation, command->fill.dest, RTA_WRITE);
}

static int issue_fill(struct rta_run *run, const struct rta_command *command,
		      struct rta_error *error)
{
	const struct rta_fill_command *fill = &command->fill;
	struct rta_span dest;
	int ret;

	if (!fill->size)
		return 0;
	ret = claim_dest(run, fill->dest, fill->size, &dest, error);
	return ret ? ret : rta_span_fill(run, &dest, fill->value, error);
}

const struct rta_command_ops rta_fill_ops = {
	.check = check_fill,
	.reserve = reserve_fill,
	.issue = issue_fill,
	.is_device_work = true,
};
