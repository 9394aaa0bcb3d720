// SPDX-License-Identifier: MIT
/* rtaccel build */
#include "cli/commands/commands.h"
#include "cli/output.h"

struct request {
	struct context *context;
	const char *output;
};

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Where the saved scene goes", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "SCENE -o FILE",
	.doc = "Build a scene and save it. The other commands take FILE in place of SCENE, on any device.\v"
	       "Example:\n"
	       "  rtaccel build kitchen.ply -o kitchen.rta --prefer fast-trace",
	.children = (const struct argp_child[]){ { .argp = &scene_argp },
						 { .argp = &alpha_argp },
						 { .argp = &device_argp },
						 { 0 } },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_INIT)
		share_inputs(&argp, state, request->context, NULL);
	else if (key == 'o')
		request->output = text;
	else if (key == ARGP_KEY_END && !request->output)
		argp_error(state, "say where the saved scene goes, with -o FILE");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int run_build(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct request request = { .context = context };
	struct output output;
	int ret;

	ret = parse_arguments(&argp, argc, argv, &request, error);
	if (!ret)
		ret = output_check(request.output, context->scene_path, error);
	if (!ret)
		ret = context_start(context, error);
	if (!ret)
		ret = output_open(&output, request.output, error);
	if (ret)
		return ret;
	ret = rta_scene_save(&context->scene, output.file, error) ?: output_status(&output, error);
	return output_close(&output, ret, error);
}
