// SPDX-License-Identifier: MIT
#include "core/command.h"

#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

#include "base/error.h"
#include "core/build-batch.h"

static const struct rta_command_ops *const command_ops[] = {
	[RTA_COMMAND_BUILD] = &rta_build_ops,
	[RTA_COMMAND_COPY_STRUCTURE] = &rta_copy_structure_ops,
	[RTA_COMMAND_POSTBUILD_INFO] = &rta_postbuild_ops,
	[RTA_COMMAND_WRITE] = &rta_write_ops,
	[RTA_COMMAND_COPY] = &rta_copy_ops,
	[RTA_COMMAND_FILL] = &rta_fill_ops,
	[RTA_COMMAND_TRACE] = &rta_trace_ops,
};

int rta_check_address(const char *field, rta_address address, unsigned int alignment,
		      struct rta_error *error)
{
	if (!address)
		return rta_fail(error, -EINVAL, "%s is null", field);
	if (address % alignment)
		return rta_fail(error, -EINVAL, "%s is 0x%" PRIx64 ", not a multiple of %u", field,
				address, alignment);
	return 0;
}

static int check_command(const struct rta_command *command, struct rta_error *error)
{
	if (command->type >= ARRAY_SIZE(command_ops) || !command_ops[command->type])
		return rta_fail(error, -EINVAL, "type is %u, which is no command", command->type);
	return command_ops[command->type]->check(command, error);
}

int rta_commands_check(const struct rta_command *commands, uint32_t count, struct rta_error *error)
{
	if (count && !commands)
		return rta_fail(error, -EINVAL, "commands is NULL");
	for (uint32_t i = 0; i < count; i++) {
		int ret = check_command(&commands[i], error);

		if (ret) {
			if (count > 1)
				rta_error_prefix(error, "commands[%u]", i);
			return ret;
		}
	}
	return 0;
}

const void *rta_deep_copy_bytes(struct rta_deep_copy *deep_copy, const void *data, size_t size)
{
	if (!data || !size)
		return NULL;
	if (deep_copy->bytes)
		data = memcpy(deep_copy->bytes + deep_copy->size, data, size);
	deep_copy->size += ROUND_UP(size, alignof(uint64_t));
	return data;
}

const struct rta_command *rta_commands_deep_copy(const struct rta_command *commands, uint32_t count,
						 struct rta_deep_copy *deep_copy)
{
	struct rta_command *copies =
		deep_copy->bytes ? (void *)(deep_copy->bytes + deep_copy->size) : NULL;

	deep_copy->size += count * sizeof(*copies);
	for (uint32_t i = 0; i < count; i++) {
		struct rta_command command = commands[i];

		if (command_ops[command.type]->deep_copy)
			command_ops[command.type]->deep_copy(&command, deep_copy);
		if (copies)
			copies[i] = command;
	}
	return copies;
}

void rta_commands_reserve(const struct rta_command *commands, uint32_t count,
			  struct rta_reservation *reservation)
{
	for (uint32_t i = 0; i < count; i++)
		command_ops[commands[i].type]->reserve(&commands[i], reservation);
}

bool rta_commands_are_device_work(const struct rta_command *commands, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (!command_ops[commands[i].type]->is_device_work)
			return false;
	}
	return true;
}

void rta_commands_issue(struct rta_run *run, const struct rta_command *commands, uint32_t count)
{
	struct rta_build_batch batch;
	struct rta_error error;
	uint32_t batch_end = 0;
	int ret = 0;

	batch.count = 0;
	run->batch = &batch;
	for (uint32_t i = 0; i < count && !ret; i++) {
		run->command = i;
		ret = rta_run_check(run, &error);
		if (ret)
			break;
		if (i >= batch_end) {
			rta_build_batch_make(&batch, run, commands + i, count - i);
			batch_end = i + batch.count;
		}
		ret = command_ops[commands[i].type]->issue(run, &commands[i], &error);
	}
	if (ret)
		rta_run_fail(run, &error);
	run->batch = NULL;
	rta_build_batch_release(&batch);
}
