/* SPDX-License-Identifier: MIT */
/*
 * The destination of a build, an update or a copy of a structure, and the environment in which
 * driver/accel writes it. What was there can be traced until the first byte is written, and is
 * there again if the command fails.
 */
#ifndef RTA_CORE_TARGET_H
#define RTA_CORE_TARGET_H

#include "core/run.h"

struct rta_target {
	struct rta_accel_env env; /* refuses inputs that lie in @dest */
	struct rta_run *run;
	struct rta_span dest;
	uint64_t blases_seen_at; /* for the new structure; see struct rta_structure */

	bool overwriting;
	struct rta_structure *structure;
	void *saved;
};

/* A target without a destination, for its environment alone. */
void rta_target_init(struct rta_target *target, struct rta_run *run);

/* Drains @run, and takes the @room bytes at @dest. Close the target even if this fails. */
int rta_target_open(struct rta_target *target, struct rta_run *run, rta_address dest, uint64_t room,
		    struct rta_error *error);

/* Fails if @span, which the caller knows as @field, lies in the destination. */
int rta_target_check_apart(const struct rta_target *target, const char *field,
			   const struct rta_span *span, struct rta_error *error);

/* Call this before writing @size bytes to the destination, unless the environment does. */
int rta_target_begin_write(struct rta_target *target, uint64_t size, struct rta_error *error);

/* Uploads what was written and, if it @is_structure, registers it. */
int rta_target_commit(struct rta_target *target, bool is_structure, struct rta_error *error);

void rta_target_close(struct rta_target *target);

#endif
