/* SPDX-License-Identifier: MIT */
/* The subcommands. Each parses its own arguments; the caller ends the context. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "cli/context.h"
#include "scene/util.h"

typedef int command_function(int argc, char **argv, struct context *context,
			     struct rta_error *error);

command_function run_bench, run_build, run_devices, run_info, run_render, run_replay, run_selftest,
	run_trace;

/* Wrong usage ends the program, with the status 2. */
int parse_arguments(const struct argp *argp, int argc, char **argv, void *input,
		    struct rta_error *error);

/* For ARGP_KEY_INIT: @view goes to view_argp, and @context to every other child. */
void share_inputs(const struct argp *argp, struct argp_state *state, struct context *context,
		  void *view);

#endif
