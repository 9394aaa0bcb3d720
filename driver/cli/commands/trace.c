// SPDX-License-Identifier: MIT
/* rtaccel trace */
#include <inttypes.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/hit-table.h"
#include "cli/progress.h"
#include "render/tracer.h"

#define RAY_FIELDS "OX,OY,OZ,TMIN,DX,DY,DZ,TMAX"
#define RAY_NUMBERS 8

struct request {
	struct context *context;
	const char *ray_path, *output;
	double (*typed)[RAY_NUMBERS]; /* has room for one in each argument */
	size_t typed_count;
	bool all;
};

struct printer {
	struct hit_table table;
	struct tracer tracer;
	uint64_t first_ray; /* of the batch */
	uint64_t invalid_rays;
	struct rta_error *error;
};

enum {
	KEY_RAYS = 0x100,
	KEY_RAY,
	KEY_ALL
};

static const struct argp_option options[] = {
	{ "rays", KEY_RAYS, "FILE", 0,
	  "Rays as CSV, .npy or raw float32, with the numbers of --ray or just origin and direction; - is standard input",
	  0 },
	{ "ray", KEY_RAY, RAY_FIELDS, 0, "One ray; may be repeated", 0 },
	{ "all", KEY_ALL, NULL, 0, "List every hit along each ray, nearest first", 0 },
	{ "output", 'o', "OUT", 0,
	  "Write there, not to standard output; OUT.npy gets NumPy's format", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "SCENE --rays FILE\nSCENE --ray " RAY_FIELDS,
	.doc = "Print the closest hit of each ray, as CSV.\v"
	       "Examples:\n"
	       "  rtaccel trace bunny.ply --ray 0,0,3,0,0,0,-1,inf --all\n"
	       "  rtaccel trace bunny.ply --rays scan.csv --device sim -o hits.npy",
	.children = (const struct argp_child[]){ { .argp = &scene_argp },
						 { .argp = &alpha_argp },
						 { .argp = &device_argp },
						 { 0 } },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		share_inputs(&argp, state, request->context, NULL);
		return 0;
	case KEY_RAYS:
		if (request->ray_path)
			argp_error(state, "--rays takes one file, once");
		request->ray_path = text;
		return 0;
	case KEY_RAY:
		if (!parse_numbers(text, request->typed[request->typed_count++], RAY_NUMBERS))
			argp_error(state, "--ray takes eight numbers, " RAY_FIELDS ", not '%s'",
				   text);
		return 0;
	case KEY_ALL:
		request->all = true;
		return 0;
	case 'o':
		request->output = text;
		return 0;
	case ARGP_KEY_END:
		if (!request->ray_path == !request->typed_count)
			argp_error(state, "give either --rays FILE or --ray " RAY_FIELDS);
		if (!strcmp(request->ray_path ?: "", "-") &&
		    !strcmp(request->context->scene_path, "-"))
			argp_error(state,
				   "standard input can carry the scene or the rays, but not both");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* A ray that has no hit left keeps one row. */
static int print_hits(uint32_t index, const struct rta_hit *hits, size_t count, void *context)
{
	struct printer *printer = context;
	const uint64_t ray = printer->first_ray + index, rows = printer->table.rows;

	printer->invalid_rays += count && hits->status == RTA_INVALID_RAY;
	for (size_t i = 0; i < count; i++)
		if (!rta_model_is_cut_out(printer->tracer.scene->model, &hits[i]))
			hit_table_add(&printer->table, ray, &hits[i]);
	if (printer->table.rows == rows)
		hit_table_add(&printer->table, ray, &(struct rta_hit){ .status = RTA_MISS });
	return output_status(&printer->table.output, printer->error);
}

static int print_closest(struct printer *printer, const struct rta_ray *rays, uint32_t count)
{
	struct rta_hit *hits = new_array(count, sizeof(*hits));
	int ret;

	if (!hits)
		return fail_memory(printer->error);
	ret = trace_closest_in_full(&printer->tracer, rays, count, hits, printer->error);
	for (uint32_t i = 0; i < count && !ret; i++)
		ret = print_hits(i, &hits[i], 1, printer);
	free(hits);
	return ret;
}

static int print_all(struct printer *printer, const struct rta_ray *rays, uint32_t count)
{
	const struct rta_scene *scene = printer->tracer.scene;
	const struct rta_ray_batch batch = { .scene = scene->address,
					     .rays = rays,
					     .count = count };
	struct rta_error cause;
	int ret = rta_trace_all(scene->device, &batch, print_hits, printer, &cause);

	/* After a failed write, print_hits() has said why. */
	if (ret && !ferror(printer->table.output.file))
		*printer->error = cause;
	return ret;
}

/* Invalid rays are the only sign that a file has another type of number or order of columns. */
static void warn_of_invalid_rays(const char *path, const struct rta_rays *rays, uint64_t invalid)
{
	fprintf(stderr, "rtaccel: %s: %" PRIu64 " of %" PRIu64 " rays are invalid; %s\n", path,
		invalid, rays->count,
		rays->format == RTA_RAYS_FILE_RAW ?
			"are its numbers little-endian float32 (NumPy's '<f4')?" :
			"eight columns without a header are " RAY_FIELDS);
}

static int print_table(const struct request *request, const struct rta_rays *rays,
		       struct rta_error *error)
{
	const uint32_t batch = context_batch_size(request->context);
	struct printer printer = { .tracer = tracer_make(&request->context->scene, NULL),
				   .error = error };
	struct progress progress = { 0 };
	int ret;

	ret = hit_table_open(&printer.table, request->output, request->all ? 0 : rays->count,
			     error);
	if (ret)
		return ret;
	if (rays->count > batch && !isatty(fileno(printer.table.output.file)))
		progress_start(&progress, "tracing");
	for (; printer.first_ray < rays->count && !ret; printer.first_ray += batch) {
		progress_update(&progress, (double)printer.first_ray / (double)rays->count);
		ret = (request->all ? print_all :
				      print_closest)(&printer, rays->rays + printer.first_ray,
						     MIN(batch, rays->count - printer.first_ray));
	}
	progress_end(&progress);
	ret = hit_table_close(&printer.table, ret, error);
	if (!ret && request->ray_path && printer.invalid_rays)
		warn_of_invalid_rays(request->ray_path, rays, printer.invalid_rays);
	return ret;
}

static int trace_rays(const struct request *request, const struct rta_rays *rays,
		      struct rta_error *error)
{
	int ret = context_open_device(request->context, error) ?:
			  context_load_scene(request->context, error);

	return ret ?: print_table(request, rays, error);
}

static int trace_file(const struct request *request, struct rta_error *error)
{
	struct rta_rays rays;
	int ret;

	ret = rta_rays_read(request->ray_path, request->context->model.origin, &rays, error) ?:
		      trace_rays(request, &rays, error);
	rta_rays_free(&rays);
	return ret;
}

static int trace_typed(const struct request *request, struct rta_error *error)
{
	struct rta_ray *rays = new_array(request->typed_count, sizeof(*rays));
	int ret;

	if (!rays)
		return fail_memory(error);
	for (size_t i = 0; i < request->typed_count; i++)
		rays[i] = ray_from_doubles(request->typed[i], request->context->model.origin);
	ret = trace_rays(request, &(struct rta_rays){ .rays = rays, .count = request->typed_count },
			 error);
	free(rays);
	return ret;
}

int run_trace(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct request request = { .context = context,
				   .output = "-",
				   .typed = new_array(argc, sizeof(*request.typed)) };
	int ret;

	ret = request.typed ? parse_arguments(&argp, argc, argv, &request, error) :
			      fail_memory(error);
	if (!ret)
		ret = output_check(request.output, context->scene_path, error);
	if (!ret && request.ray_path)
		ret = output_check(request.output, request.ray_path, error);

	/* The model comes first, since the rays are read relative to its origin. */
	if (!ret)
		ret = context_read_model(context, error);
	if (!ret)
		ret = request.ray_path ? trace_file(&request, error) : trace_typed(&request, error);
	free(request.typed);
	return ret;
}
