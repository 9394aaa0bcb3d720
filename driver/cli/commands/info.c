// SPDX-License-Identifier: MIT
/* rtaccel info */
#include "cli/commands/commands.h"
#include "cli/report.h"

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.parser = parse_option,
	.args_doc = "SCENE",
	.doc = "Show a scene's size, and whether it fits the device.\v"
	       "Example:\n"
	       "  rtaccel info engine.glb --device sim --json",
	.children = (const struct argp_child[]){ { .argp = &scene_argp },
						 { .argp = &device_argp },
						 { .argp = &json_argp },
						 { 0 } },
};

static error_t parse_option(int key, char *text __attribute__((unused)), struct argp_state *state)
{
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	share_inputs(&argp, state, state->input, NULL);
	return 0;
}

/* Asking for the room takes no time, where uploading to a board would. */
static bool fits(struct rta_device *device, uint64_t bytes)
{
	struct rta_buffer *buffer;

	if (rta_buffer_create(device, RTA_HEAP_DEVICE, bytes, &buffer, NULL))
		return false;
	rta_buffer_destroy(buffer);
	return true;
}

static json_t *describe(const struct context *context, const struct bounds *bounds)
{
	const struct rta_model *model = &context->model;
	const uint64_t memory = rta_device_identity(context->device)->memory_size;
	const uint64_t bytes = rta_scene_bytes(&context->soft_scene);
	json_int_t vertices = 0;

	for (uint32_t i = 0; i < model->mesh_count; i++)
		vertices += model->meshes[i].vertex_count;
	return json_pack("{sI, sI, sI, sI, sI, sI, s[fff], s[fff], sI, so, so, sI, sb}",
			 "triangles", (json_int_t)model_placed_triangles(model), "unique_triangles",
			 (json_int_t)model_triangles(model), "vertices", vertices, "meshes",
			 (json_int_t)model->mesh_count, "bottom_levels",
			 (json_int_t)model->blas_count, "instances",
			 (json_int_t)model->instance_count, "low", bounds->low.x, bounds->low.y,
			 bounds->low.z, "high", bounds->high.x, bounds->high.y, bounds->high.z,
			 "bytes", (json_int_t)bytes, "bytes_per_triangle",
			 report_ratio((double)bytes, (double)model_triangles(model)), "device",
			 report_string(rta_device_description(context->device)), "device_bytes",
			 (json_int_t)MIN(memory, INT64_MAX), "fits", fits(context->device, bytes));
}

int run_info(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct bounds bounds;
	int ret;

	ret = parse_arguments(&argp, argc, argv, context, error);
	if (!ret)
		ret = context_read_model(context, error);
	if (!ret)
		ret = context_open_device(context, error);
	if (!ret)
		ret = context_load_scene_on_soft(context, error);
	if (!ret)
		ret = model_bounds(&context->model, &bounds, error);
	return ret ?: report_print(describe(context, &bounds), context->json, error);
}
