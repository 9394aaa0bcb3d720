// SPDX-License-Identifier: MIT
/* rtaccel info */
#include "cli/commands/commands.h"
#include "cli/report.h"

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.parser = parse_option,
	.args_doc = "SCENE",
	.doc = "Show a scene's size, whether it is closed, and whether it fits the device.\v"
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

static json_t *describe_point(struct vec point)
{
	return json_pack("[fff]", point.x, point.y, point.z);
}

/* What each of the scene's axes is in the file, such as "x, z, -y" for one with Z up. */
static json_t *describe_axes(const struct rta_model *model)
{
	char axes[sizeof("-x, -y, -z")];
	int used = 0;

	for (int row = 0; row < 3; row++) {
		const float *factors = model->conversion[row];
		int axis = 0;

		for (int i = 1; i < 3; i++)
			if (fabsf(factors[i]) > fabsf(factors[axis]))
				axis = i;
		used += sprintf(axes + used, "%s%s%c", row ? ", " : "",
				factors[axis] < 0 ? "-" : "", 'x' + axis);
	}
	return json_string(axes);
}

static json_t *describe_conversion(const struct rta_model *model)
{
	const double scale = vec_length(vec_load(model->conversion[0]));

	return json_pack("{so, sf, ss}", "axes", describe_axes(model), "scale",
			 isfinite(scale) ? scale : 0, "note",
			 "assimp turned or scaled the file's coordinates; --keep-axes keeps them");
}

static int add_open_edges(const struct rta_model *model, const struct rta_model_blas *blas,
			  uint64_t *total, struct rta_error *error)
{
	struct rta_mesh *meshes = calloc(blas->mesh_count, sizeof(*meshes));
	uint64_t edges = 0;
	int ret;

	if (!meshes)
		return fail_memory(error);
	for (uint32_t i = 0; i < blas->mesh_count; i++) {
		const struct rta_model_mesh *mesh = &model->meshes[blas->meshes[i]];

		meshes[i] = (struct rta_mesh){ mesh->positions, mesh->indices, mesh->vertex_count,
					       .triangle_count = mesh->triangle_count };
	}
	ret = rta_count_open_edges(meshes, blas->mesh_count, &edges, error);
	free(meshes);
	*total += edges;
	return ret;
}

static json_t *describe(const struct context *context, const struct bounds *bounds,
			uint64_t open_edges)
{
	const struct rta_model *model = &context->model;
	const struct vec origin = model_origin(model);
	const uint64_t memory = rta_device_identity(context->device)->memory_size;
	const uint64_t bytes = rta_scene_bytes(&context->soft_scene);
	json_int_t vertices = 0;

	for (uint32_t i = 0; i < model->mesh_count; i++)
		vertices += model->meshes[i].vertex_count;
	return json_pack(
		"{sI, sI, sI, sI, sI, sI, sb, sI, so, so, so, so*, sI, so, so, sI, sb}",
		"triangles", (json_int_t)model_placed_triangles(model), "unique_triangles",
		(json_int_t)model_triangles(model), "vertices", vertices, "meshes",
		(json_int_t)model->mesh_count, "bottom_levels", (json_int_t)model->blas_count,
		"instances", (json_int_t)model->instance_count, "closed", !open_edges, "open_edges",
		(json_int_t)open_edges, "low", describe_point(vec_add(bounds->low, origin)), "high",
		describe_point(vec_add(bounds->high, origin)), "origin", describe_point(origin),
		"converted", model_is_converted(model) ? describe_conversion(model) : NULL, "bytes",
		(json_int_t)bytes, "bytes_per_triangle",
		report_ratio((double)bytes, (double)model_triangles(model)), "device",
		report_string(rta_device_description(context->device)), "device_bytes",
		(json_int_t)MIN(memory, INT64_MAX), "fits", fits(context->device, bytes));
}

int run_info(int argc, char **argv, struct context *context, struct rta_error *error)
{
	uint64_t open_edges = 0;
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
	for (uint32_t i = 0; !ret && i < context->model.blas_count; i++)
		ret = add_open_edges(&context->model, &context->model.blases[i], &open_edges,
				     error);
	return ret ?: report_print(describe(context, &bounds, open_edges), context->json, error);
}
