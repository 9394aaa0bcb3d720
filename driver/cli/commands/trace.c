// SPDX-License-Identifier: MIT
/* rtaccel trace */
#include <ctype.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/progress.h"

#define RAY_FIELDS "OX,OY,OZ,TMIN,DX,DY,DZ,TMAX"

struct request {
	struct context *context;
	const char *ray_path, *output;
	struct rta_ray *typed; /* has room for one in each argument */
	size_t typed_count;
	bool all;
};

struct table {
	struct output output;
	size_t first_ray, invalid_rays; /* of the batch */
	struct rta_error *error;
};

enum {
	KEY_RAYS = 0x100,
	KEY_RAY,
	KEY_ALL
};

static const struct argp_option options[] = {
	{ "rays", KEY_RAYS, "FILE", 0,
	  "Rays as eight little-endian float32 each, in the order of --ray; - is standard input",
	  0 },
	{ "ray", KEY_RAY, RAY_FIELDS, 0, "One ray; may be repeated", 0 },
	{ "all", KEY_ALL, NULL, 0, "List every hit along each ray, nearest first", 0 },
	{ "output", 'o', "OUT.csv", 0, "Write there, not to standard output", 0 },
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
	       "  rtaccel trace bunny.ply --rays scan.bin --device sim -o hits.csv",
	.children = (const struct argp_child[]){ { .argp = &scene_argp },
						 { .argp = &device_argp },
						 { 0 } },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;
	float fields[sizeof(struct rta_ray) / sizeof(float)] = { 0 };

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
		if (!parse_floats(text, fields, ARRAY_SIZE(fields)))
			argp_error(state, "--ray takes eight numbers, " RAY_FIELDS ", not '%s'",
				   text);
		memcpy(&request->typed[request->typed_count++], fields, sizeof(fields));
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
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static bool looks_like_text(struct bytes contents)
{
	for (size_t i = 0; i < MIN(contents.size, 256); i++)
		if (!isprint((unsigned char)contents.data[i]) &&
		    !isspace((unsigned char)contents.data[i]))
			return false;
	return true;
}

static int open_rays(const char *path, struct input *file, struct rta_error *error)
{
	static const char numpy_magic[] = "\x93NUMPY";
	int ret = input_open(path, file, error);

	if (ret)
		return blame_file(error, ret, path);
	if (file->contents.size % sizeof(struct rta_ray))
		return failure(
			error, -EINVAL,
			"%s: its size, %zu bytes, is no multiple of a ray's 32 (eight float32)",
			path, file->contents.size);
	if (looks_like_text(file->contents))
		return failure(error, -EINVAL,
			       "%s: this is text, but rays are binary: eight float32 each", path);
	if (!memcmp(file->contents.data, numpy_magic, strlen(numpy_magic)))
		return failure(error, -EINVAL,
			       "%s: this has the header of numpy.save; write rays with tofile",
			       path);
	return 0;
}

static int print_hits(uint32_t index, const struct rta_hit *hits, size_t count, void *context)
{
	struct table *table = context;
	size_t ray = table->first_ray + index;
	FILE *file = table->output.file;

	table->invalid_rays += count && hits->status == RTA_INVALID_RAY;
	if (!count || hits->status == RTA_MISS)
		fprintf(file, "%zu,miss,,,,,,,\n", ray);
	else if (hits->status == RTA_INVALID_RAY)
		fprintf(file, "%zu,invalid,,,,,,,\n", ray);
	else
		for (const struct rta_hit *hit = hits; hit < hits + count; hit++)
			fprintf(file, "%zu,hit,%.9g,%.9g,%.9g,%u,%u,%u,%d\n", ray, hit->t, hit->u,
				hit->v, hit->instance, hit->geometry, hit->primitive,
				hit->kind == RTA_KIND_FRONT_FACE);
	return output_status(&table->output, table->error);
}

static int print_closest(const struct rta_scene *scene, const struct rta_ray *rays, uint32_t count,
			 struct table *table)
{
	const struct rta_trace_desc desc = { .scene = scene->address, .count = count };
	struct rta_hit *hits = new_array(count, sizeof(*hits));
	int ret;

	if (!hits)
		return fail_memory(table->error);
	ret = rta_trace(scene->device, &desc, rays, hits, table->error);
	for (uint32_t i = 0; i < count && !ret; i++)
		ret = print_hits(i, &hits[i], 1, table);
	free(hits);
	return ret;
}

static int print_all(const struct rta_scene *scene, const struct rta_ray *rays, uint32_t count,
		     struct table *table)
{
	const struct rta_ray_batch batch = { .scene = scene->address,
					     .rays = rays,
					     .count = count };
	struct rta_error cause;
	int ret = rta_trace_all(scene->device, &batch, print_hits, table, &cause);

	/* After a failed write, print_hits() has said why. */
	if (ret && !ferror(table->output.file))
		*table->error = cause;
	return ret;
}

static int print_table(const struct request *request, const struct rta_ray *rays, size_t count,
		       struct rta_error *error)
{
	const uint32_t batch = context_batch_size(request->context);
	struct table table = { .error = error };
	struct progress progress = { 0 };
	int ret;

	ret = output_open(&table.output, request->output, error);
	if (ret)
		return ret;
	if (count > batch && !isatty(fileno(table.output.file)))
		progress_start(&progress, "tracing");
	fputs("ray,status,t,u,v,instance,geometry,primitive,front\n", table.output.file);
	for (; table.first_ray < count && !ret; table.first_ray += batch) {
		progress_update(&progress, (double)table.first_ray / (double)count);
		ret = (request->all ? print_all : print_closest)(
			&request->context->scene, rays + table.first_ray,
			MIN(batch, count - table.first_ray), &table);
	}
	progress_end(&progress);
	ret = output_close(&table.output, ret, error);
	/* Any bytes pass for rays, and this is the only sign of another type of number. */
	if (!ret && request->ray_path && table.invalid_rays)
		fprintf(stderr,
			"rtaccel: %s: %zu of %zu rays are invalid; are its numbers little-endian float32 (NumPy's '<f4')?\n",
			request->ray_path, table.invalid_rays, count);
	return ret;
}

int run_trace(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct request request = { .context = context,
				   .output = "-",
				   .typed = new_array(argc, sizeof(struct rta_ray)) };
	struct input file = { 0 };
	int ret;

	ret = request.typed ? parse_arguments(&argp, argc, argv, &request, error) :
			      fail_memory(error);
	if (!ret)
		ret = output_check(request.output, context->scene_path, error);
	if (!ret && request.ray_path)
		ret = output_check(request.output, request.ray_path, error) ?:
			      open_rays(request.ray_path, &file, error);
	if (!ret)
		ret = context_start(context, error);
	if (!ret && request.ray_path)
		ret = print_table(&request, (const struct rta_ray *)file.contents.data,
				  file.contents.size / sizeof(struct rta_ray), error);
	else if (!ret)
		ret = print_table(&request, request.typed, request.typed_count, error);
	input_close(&file);
	free(request.typed);
	return ret;
}
