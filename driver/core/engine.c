// SPDX-License-Identifier: MIT
#include "core/engine.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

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

int rta_command_check(const struct rta_command *command, struct rta_error *error)
{
	if (command->type >= ARRAY_SIZE(command_ops) || !command_ops[command->type])
		return rta_fail(error, -EINVAL, "type is %u, which is no command", command->type);
	return command_ops[command->type]->check(command, error);
}

const void *rta_keep_copy(struct rta_keep *keep, const void *data, size_t size)
{
	if (!data || !size)
		return NULL;
	if (keep->bytes)
		data = memcpy(keep->bytes + keep->size, data, size);
	keep->size += ROUND_UP(size, alignof(uint64_t));
	return data;
}

int rta_command_keep(struct rta_command *command, void **block, struct rta_error *error)
{
	const struct rta_command_ops *ops = command_ops[command->type];
	struct rta_command trial = *command;
	struct rta_keep keep = { 0 };

	*block = NULL;
	if (ops->keep)
		ops->keep(&trial, &keep);
	if (!keep.size)
		return 0;
	*block = malloc(keep.size);
	if (!*block)
		return rta_fail_memory(error);
	ops->keep(command, &(struct rta_keep){ .bytes = *block });
	return 0;
}

int rta_commands_run(struct rta_engine *engine, const struct rta_command *commands, uint32_t count,
		     uint32_t *failed, struct rta_error *error)
{
	int ret = 0;

	for (uint32_t i = 0, drafted = 0; i < count && !ret; i++) {
		*failed = i;
		ret = rta_port_check(&engine->port, error);
		if (ret)
			break;
		if (i >= drafted) {
			rta_drafts_make(&engine->drafts, &engine->heaps, engine->pool, commands + i,
					count - i);
			drafted = i + engine->drafts.count;
		}
		ret = command_ops[commands[i].type]->run(engine, &commands[i], error);
	}
	rta_drafts_release(&engine->drafts);
	return ret;
}
