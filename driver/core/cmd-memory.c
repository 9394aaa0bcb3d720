// SPDX-License-Identifier: MIT
/* The write, copy and fill commands. */
#include <inttypes.h>

#include "base/error.h"
#include "base/util.h"
#include "core/engine.h"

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

static int claim_dest(struct rta_engine *engine, rta_address address, uint64_t size,
		      struct rta_span *dest, struct rta_error *error)
{
	int ret = rta_heaps_find(&engine->heaps, "dest", address, size, dest, error);

	if (!ret)
		rta_registry_forget(&engine->registry, dest);
	return ret;
}

static int check_write(const struct rta_command *command, struct rta_error *error)
{
	if (command->write.size && !command->write.data)
		return rta_fail(error, -EINVAL, "data is NULL");
	return check_size(command->write.size, 1, error);
}

static void keep_write(struct rta_command *command, struct rta_keep *keep)
{
	command->write.data = rta_keep_copy(keep, command->write.data, command->write.size);
}

static int run_write(struct rta_engine *engine, const struct rta_command *command,
		     struct rta_error *error)
{
	const struct rta_write_command *write = &command->write;
	struct rta_span dest;
	int ret;

	if (!write->size)
		return 0;
	ret = claim_dest(engine, write->dest, write->size, &dest, error);
	return ret ? ret : rta_span_write(&engine->port, &dest, write->data, error);
}

const struct rta_command_ops rta_write_ops = { check_write, keep_write, run_write };

static int check_copy(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_copy_command *copy = &command->copy;
	int ret = check_size(copy->size, 1, error);

	if (!ret && ranges_overlap(copy->dest, copy->size, copy->source, copy->size))
		return rta_fail(error, -EINVAL, "dest overlaps source");
	return ret;
}

static int run_copy(struct rta_engine *engine, const struct rta_command *command,
		    struct rta_error *error)
{
	const struct rta_copy_command *copy = &command->copy;
	struct rta_span dest, source;
	int ret;

	if (!copy->size)
		return 0;
	ret = rta_heaps_find(&engine->heaps, "source", copy->source, copy->size, &source, error);
	if (!ret)
		ret = claim_dest(engine, copy->dest, copy->size, &dest, error);
	return ret ? ret : rta_span_copy(&engine->port, &dest, &source, error);
}

const struct rta_command_ops rta_copy_ops = { check_copy, NULL, run_copy };

static int check_fill(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_fill_command *fill = &command->fill;
	int ret = rta_check_address("dest", fill->dest, sizeof(fill->value), error);

	return ret ? ret : check_size(fill->size, sizeof(fill->value), error);
}

static int run_fill(struct rta_engine *engine, const struct rta_command *command,
		    struct rta_error *error)
{
	const struct rta_fill_command *fill = &command->fill;
	struct rta_span dest;
	int ret;

	if (!fill->size)
		return 0;
	ret = claim_dest(engine, fill->dest, fill->size, &dest, error);
	return ret ? ret : rta_span_fill(&engine->port, &dest, fill->value, error);
}

const struct rta_command_ops rta_fill_ops = { check_fill, NULL, run_fill };
