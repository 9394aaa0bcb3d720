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

static json_t *describe(const struct session *session, const struct bounds *bounds)
{
	const struct scene *scene = &session->scene;
	const uint64_t memory = rta_device_identity(session->device)->memory_size;
	const uint64_t bytes = stage_bytes(&session->soft_stage);
	json_int_t vertices = 0;

	for (uint32_t i = 0; i < scene->mesh_count; i++)
		vertices += scene->meshes[i].vertex_count;
	return json_pack("{sI, sI, sI, sI, sI, sI, s[fff], s[fff], sI, so, so, sI, sb}",
			 "triangles", (json_int_t)scene_placed_triangles(scene), "unique_triangles",
			 (json_int_t)scene_triangles(scene), "vertices", vertices, "meshes",
			 (json_int_t)scene->mesh_count, "bottom_levels",
			 (json_int_t)scene->shape_count, "instances",
			 (json_int_t)scene->instance_count, "low", bounds->low.x, bounds->low.y,
			 bounds->low.z, "high", bounds->high.x, bounds->high.y, bounds->high.z,
			 "bytes", (json_int_t)bytes, "bytes_per_triangle",
			 report_ratio((double)bytes, (double)scene_triangles(scene)), "device",
			 report_string(rta_device_description(session->device)), "device_bytes",
			 (json_int_t)MIN(memory, INT64_MAX), "fits", fits(session->device, bytes));
}

int run_info(int argc, char **argv, struct session *session, struct rta_error *error)
{
	struct bounds bounds;
	int ret;

	ret = parse_arguments(&argp, argc, argv, session, error);
	if (!ret)
		ret = session_load_scene(session, error);
	if (!ret)
		ret = session_open_device(session, error);
	if (!ret)
		ret = session_stage_on_soft(session, error);
	if (!ret)
		ret = scene_bounds(&session->scene, &bounds, error);
	return ret ?: report_print(describe(session, &bounds), session->json, error);
}
