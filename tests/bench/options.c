// SPDX-License-Identifier: MIT
#include "options.h"

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct scene_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->view;
		state->child_inputs[1] = &options->race;
		return 0;
	case ARGP_KEY_ARG:
		if (options->path)
			return ARGP_ERR_UNKNOWN;
		options->path = text;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "no scene is given");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp scene_options_argp = {
	.parser = parse_option,
	.args_doc = "SCENE",
	.children = (const struct argp_child[]){ { .argp = &view_argp },
						 { .argp = &race_argp },
						 { 0 } },
};
