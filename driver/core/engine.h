/* SPDX-License-Identifier: MIT */
/*
 * What plays firmware: it runs the commands of queue.h one at a time, doing
 * builds itself and lowering the rest to device commands.
 */
#ifndef RTA_CORE_ENGINE_H
#define RTA_CORE_ENGINE_H

#include <rtaccel/queue.h>

#include "core/drafts.h"
#include "core/registry.h"
#include "core/transfer.h"

/* One thread at a time uses it, in the mode of rta_fpenv_enter(). The heaps lock themselves. */
struct rta_engine {
	struct rta_port port;
	struct rta_heaps heaps;
	struct rta_registry registry;
	struct rta_pool *pool;
	struct rta_drafts drafts;
};

/* A block for what one command reaches through pointers. Without @bytes it only measures. */
struct rta_keep {
	char *bytes;
	size_t size;
};

/* Adds @size bytes, and returns where they now are. NULL stays NULL. */
const void *rta_keep_copy(struct rta_keep *keep, const void *data, size_t size);

struct rta_command_ops {
	/* All that can be known without looking at a buffer. */
	int (*check)(const struct rta_command *command, struct rta_error *error);

	/* Redirects the pointers of a checked command into @keep. Optional. */
	void (*keep)(struct rta_command *command, struct rta_keep *keep);

	int (*run)(struct rta_engine *engine, const struct rta_command *command,
		   struct rta_error *error);
};

extern const struct rta_command_ops rta_build_ops, rta_copy_structure_ops, rta_postbuild_ops,
	rta_write_ops, rta_copy_ops, rta_fill_ops, rta_trace_ops;

int rta_command_check(const struct rta_command *command, struct rta_error *error);

/* Frees @command from the caller's memory. *@block is then to be freed when it has run. */
int rta_command_keep(struct rta_command *command, void **block, struct rta_error *error);

/* Stops at the first command that fails, and then gives its index in @failed. */
int rta_commands_run(struct rta_engine *engine, const struct rta_command *commands, uint32_t count,
		     uint32_t *failed, struct rta_error *error);

/* Fails on an address that is null or not a multiple of @alignment. */
int rta_check_address(const char *field, rta_address address, unsigned int alignment,
		      struct rta_error *error);

#endif
