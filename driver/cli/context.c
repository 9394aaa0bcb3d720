// SPDX-License-Identifier: MIT
/* The shared options, and opening and closing what they name. */
#include "cli/context.h"

#include "cli/interrupt.h"
#include "cli/progress.h"
#include "render/builtin.h"
#include "scene/util.h"

#define SOFT_BATCH 65536
#define RTL_BATCH 8192

enum {
	KEY_VERIFY = 0x2000,
	KEY_PREFER,
	KEY_KEEP_AXES,
	KEY_ALPHA_MASKS,
	KEY_JSON
};

static error_t parse_device_option(int key, char *text, struct argp_state *state)
{
	struct context *context = state->input;

	if (key == 'd')
		context->device_name = text;
	else if (key == KEY_VERIFY)
		context->verify = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option device_options[] = {
	{ "device", 'd', "DEVICE", 0,
	  "soft, sim, usb[:SERIAL] or vfio[:ADDRESS] (default: $RTACCEL_DEVICE, or else soft)", 0 },
	{ "verify", KEY_VERIFY, NULL, 0,
	  "Run the software device beside it, and stop where they differ", 0 },
	{ 0 },
};

const struct argp device_argp = { .options = device_options, .parser = parse_device_option };

static error_t parse_scene_option(int key, char *text, struct argp_state *state)
{
	static const char *const preferences[] = { "fast-trace", "fast-build" };
	struct context *context = state->input;

	switch (key) {
	case KEY_PREFER:
		context->build_flags =
			parse_choice(state, "prefer", text, preferences, ARRAY_SIZE(preferences)) ?
				RTA_BUILD_PREFER_FAST_BUILD :
				RTA_BUILD_PREFER_FAST_TRACE;
		return 0;
	case KEY_KEEP_AXES:
		context->model_options.flags |= RTA_MODEL_KEEP_AXES;
		return 0;
	case ARGP_KEY_ARG:
		if (context->scene_path)
			argp_error(state, "there is one SCENE already; '%s' is too much", text);
		context->scene_path = text;
		return 0;
	case ARGP_KEY_END:
		if (!context->scene_path && !context->scene_is_optional)
			argp_error(state, "name a SCENE: a mesh file or a saved scene");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option scene_options[] = {
	{ "prefer", KEY_PREFER, "WHAT", 0, "Build for fast-trace or for fast-build", 0 },
	{ "keep-axes", KEY_KEEP_AXES, NULL, 0,
	  "Keep the file's own axes and units where assimp would convert them", 0 },
	{ 0 },
};

const struct argp scene_argp = { .options = scene_options, .parser = parse_scene_option };

static error_t parse_alpha_option(int key, char *text __attribute__((unused)),
				  struct argp_state *state)
{
	if (key != KEY_ALPHA_MASKS)
		return ARGP_ERR_UNKNOWN;
	((struct context *)state->input)->model_options.flags |= RTA_MODEL_ALPHA_MASKS;
	return 0;
}

static const struct argp_option alpha_options[] = {
	{ "alpha-masks", KEY_ALPHA_MASKS, NULL, 0, "Honour the alpha cut-offs of glTF materials",
	  0 },
	{ 0 },
};

const struct argp alpha_argp = { .options = alpha_options, .parser = parse_alpha_option };

static error_t parse_json_option(int key, char *text __attribute__((unused)),
				 struct argp_state *state)
{
	if (key != KEY_JSON)
		return ARGP_ERR_UNKNOWN;
	((struct context *)state->input)->json = true;
	return 0;
}

static const struct argp_option json_options[] = {
	{ "json", KEY_JSON, NULL, 0, "Print one JSON object", 0 },
	{ 0 },
};

const struct argp json_argp = { .options = json_options, .parser = parse_json_option };

int context_read_model(struct context *context, struct rta_error *error)
{
	const double started = now();
	int ret;

	if (!context->scene_path)
		return builtin_make(&context->model, &context->materials, BUILTIN_FINE, error);
	ret = rta_model_read(context->scene_path, &context->model_options, &context->model, error);
	context->read_seconds = now() - started;
	return ret;
}

static int open_device(struct context *context, const char *name, struct rta_device **device,
		       struct rta_error *error)
{
	int ret;

	interrupt_defer(context->device, context->soft);
	ret = rta_device_open(name, device, error);
	if (ret)
		*device = NULL;
	interrupt_defer(context->device, context->soft);
	return ret ?: interrupt_check(error);
}

const char *context_device_name(const struct context *context)
{
	const char *name = context->device_name ?: getenv("RTACCEL_DEVICE");

	return name && *name ? name : "soft";
}

static void close_device(struct context *context, struct rta_device **device)
{
	struct rta_device *closing = *device;

	*device = NULL;
	interrupt_defer(context->device, context->soft);
	if (closing)
		rta_device_close(closing);
}

int context_open_device(struct context *context, struct rta_error *error)
{
	const char *options[] = { context->device_option, context->verify ? "verify=1" : NULL };
	char name[PATH_MAX];
	size_t used = snprintf(name, sizeof(name), "%s", context_device_name(context));

	for (size_t i = 0; i < ARRAY_SIZE(options) && used < sizeof(name); i++)
		if (options[i])
			used += snprintf(name + used, sizeof(name) - used, "%c%s",
					 strchr(name, ':') ? ',' : ':', options[i]);
	if (used >= sizeof(name))
		return failure(error, -EINVAL, "the device's name is too long");
	return open_device(context, name, &context->device, error);
}

static int load_scene_on(const struct context *context, struct rta_device *device,
			 struct rta_scene *scene, struct rta_error *error)
{
	const struct rta_model *model = &context->model;
	int ret;

	if (!context->scene_path)
		ret = builtin_build(device, model, &context->materials, context->build_flags, scene,
				    error);
	else if (context->build_flags)
		ret = rta_scene_build(device, model, context->build_flags, scene, error);
	else
		ret = rta_scene_load(device, model, scene, error);
	return blame_file(error, ret, context->scene_path ?: "the built-in scene");
}

int context_load_scene(struct context *context, struct rta_error *error)
{
	return load_scene_on(context, context->device, &context->scene, error);
}

int context_start(struct context *context, struct rta_error *error)
{
	return context_read_model(context, error)	   ?:
		       context_open_device(context, error) ?:
							     context_load_scene(context, error);
}

int context_load_scene_on_soft(struct context *context, struct rta_error *error)
{
	return open_device(context, "soft", &context->soft, error) ?:
		       load_scene_on(context, context->soft, &context->soft_scene, error);
}

bool context_is_on_rtl(const struct context *context)
{
	return rta_device_identity(context->device)->device_class == RTA_CLASS_RTL;
}

uint32_t context_batch_size(const struct context *context)
{
	return context_is_on_rtl(context) ? RTL_BATCH : SOFT_BATCH;
}

void context_end(struct context *context)
{
	rta_scene_close(&context->soft_scene);
	rta_scene_close(&context->scene);
	close_device(context, &context->soft);
	close_device(context, &context->device);
	rta_model_free(&context->model);
	free(context->materials.colors);
}
