// SPDX-License-Identifier: MIT
/* rtaccel render */
#include "render/render.h"

#include <png.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "render/builtin.h"

struct request {
	struct context *context;
	struct view_options view;
	struct render_job job;
	const char *output;
};

enum {
	KEY_MODE = 0x100,
	KEY_SAMPLES
};

static const struct argp_option options[] = {
	{ "output", 'o', "OUT.png", 0, "Where the picture goes; - is standard output", 0 },
	{ "mode", KEY_MODE, "MODE", 0, "shaded (the default), normal, depth, id or cost", 0 },
	{ "samples", KEY_SAMPLES, "N", 0, "Samples a pixel when shaded (1, and 4 on edges)", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[SCENE] -o OUT.png",
	.doc = "Draw a scene. Without SCENE, draw the built-in one.\v"
	       "Examples:\n"
	       "  rtaccel render -o demo.png --samples 16\n"
	       "  rtaccel render bunny.ply -o bunny.png --eye -0.4,0.5,3 --fov 42\n"
	       "  rtaccel render bunny.ply -o cost.png --mode cost --device sim --size 128x128",
	.children =
		(const struct argp_child[]){
			{ .argp = &scene_argp },
			{ .argp = &alpha_argp },
			{ .argp = &device_argp },
			{ .argp = &view_argp, .header = "Camera:", .group = 1 },
			{ 0 } },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	static const char *const modes[MODE_COUNT] = { "shaded", "normal", "depth", "id", "cost" };
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		share_inputs(&argp, state, request->context, &request->view);
		return 0;
	case 'o':
		request->output = text;
		return 0;
	case KEY_MODE:
		request->job.mode = parse_choice(state, "mode", text, modes, MODE_COUNT);
		return 0;
	case KEY_SAMPLES:
		request->job.samples = parse_number(state, "samples", text, MAX_SAMPLES);
		return 0;
	case ARGP_KEY_END:
		if (!request->output)
			argp_error(state, "say where the picture goes, with -o OUT.png");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int write_png(const char *path, const struct render_job *job, struct rta_error *error)
{
	png_image image = { .version = PNG_IMAGE_VERSION,
			    .width = job->view->width,
			    .height = job->view->height,
			    .format = PNG_FORMAT_RGB };
	struct output output;
	int ret;

	ret = output_open(&output, path, error);
	if (ret)
		return ret;
	if (!png_image_write_to_stdio(&image, output.file, false, job->pixels, 0, NULL))
		ret = output_status(&output, error) ?:
			      failure(error, -EIO, "cannot write %s: %s", path, image.message);
	return output_close(&output, ret, error);
}

static void show_progress(void *progress, double share_done)
{
	progress_update(progress, share_done);
}

static int draw(const struct request *request, const struct view *view, struct rta_error *error)
{
	struct render_job job = request->job;
	struct progress progress;
	int ret;

	job.scene = &request->context->scene;
	job.materials = request->context->materials;
	job.view = view;
	job.band_rows =
		MIN(howmany(context_batch_size(request->context), view->width), view->height);
	job.report = show_progress;
	job.context = &progress;
	job.pixels = new_array((size_t)view->width * view->height, sizeof(*job.pixels));
	if (!job.pixels)
		return fail_memory(error);

	progress_start(&progress, "rendering");
	ret = job.mode == MODE_SHADED ? render_shaded(&job, error) : render_diagnostic(&job, error);
	progress_end(&progress);
	if (!ret)
		ret = write_png(request->output, &job, error);
	free(job.pixels);
	return ret;
}

int run_render(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct request request = { .context = context, .job.samples = 1 };
	struct view view;
	int ret;

	context->scene_is_optional = true;
	ret = parse_arguments(&argp, argc, argv, &request, error);
	if (!context->scene_path)
		builtin_view(&request.view);
	if (!ret)
		ret = output_check(request.output, context->scene_path, error);
	if (!ret)
		ret = context_start(context, error);
	if (!ret)
		ret = view_set_up(&view, &request.view, &context->scene, error);
	return ret ?: draw(&request, &view, error);
}
