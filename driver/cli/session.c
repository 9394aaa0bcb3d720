// SPDX-License-Identifier: MIT
/* The shared options, and opening and closing what they name. */
#include "cli/session.h"

#include "cli/interrupt.h"
#include "cli/render/builtin.h"
#include "cli/util.h"

#define SOFT_BATCH 65536
#define RTL_BATCH 8192

enum {
	KEY_VERIFY = 0x2000,
	KEY_PREFER,
	KEY_JSON
};

unsigned int parse_choice(const struct argp_state *state, const char *option, const char *text,
			  const char *const *names, unsigned int count)
{
	char list[128] = "";

	for (unsigned int i = 0; i < count; i++) {
		size_t used = strlen(list);

		if (!strcmp(text, names[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s",
			 !i	       ? "" :
			 i + 1 < count ? ", " :
					 " or ",
			 names[i]);
	}
	argp_error(state, "--%s takes %s, not '%s'", option, list, text);
	return 0;
}

uint32_t parse_number(const struct argp_state *state, const char *option, const char *text,
		      uint32_t limit)
{
	uint32_t value = 1;
	const char *rest = parse_count(text, limit, &value);

	if (!rest || *rest)
		argp_error(state, "--%s takes a number from 1 to %u, not '%s'", option, limit,
			   text);
	return value;
}

static error_t parse_device_option(int key, char *text, struct argp_state *state)
{
	struct session *session = state->input;

	if (key == 'd')
		session->device_name = text;
	else if (key == KEY_VERIFY)
		session->verify = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option device_options[] = {
	{ "device", 'd', "DEVICE", 0,
	  "soft, sim or usb[:SERIAL] (default: $RTACCEL_DEVICE, or else soft)", 0 },
	{ "verify", KEY_VERIFY, NULL, 0,
	  "Run the software device beside it, and stop where they differ", 0 },
	{ 0 },
};

const struct argp device_argp = { .options = device_options, .parser = parse_device_option };

static error_t parse_scene_option(int key, char *text, struct argp_state *state)
{
	static const char *const preferences[] = { "fast-trace", "fast-build" };
	struct session *session = state->input;

	switch (key) {
	case KEY_PREFER:
		session->build_flags =
			parse_choice(state, "prefer", text, preferences, ARRAY_SIZE(preferences)) ?
				RTA_BUILD_PREFER_FAST_BUILD :
				RTA_BUILD_PREFER_FAST_TRACE;
		return 0;
	case ARGP_KEY_ARG:
		if (session->scene_path)
			argp_error(state, "there is one SCENE already; '%s' is too much", text);
		session->scene_path = text;
		return 0;
	case ARGP_KEY_END:
		if (!session->scene_path && !session->scene_is_optional)
			argp_error(state, "name a SCENE: a mesh file or a saved scene");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option scene_options[] = {
	{ "prefer", KEY_PREFER, "WHAT", 0, "Build for fast-trace or for fast-build", 0 },
	{ 0 },
};

const struct argp scene_argp = { .options = scene_options, .parser = parse_scene_option };

static error_t parse_json_option(int key, char *text __attribute__((unused)),
				 struct argp_state *state)
{
	if (key != KEY_JSON)
		return ARGP_ERR_UNKNOWN;
	((struct session *)state->input)->json = true;
	return 0;
}

static const struct argp_option json_options[] = {
	{ "json", KEY_JSON, NULL, 0, "Print one JSON object", 0 },
	{ 0 },
};

const struct argp json_argp = { .options = json_options, .parser = parse_json_option };

int session_load_scene(struct session *session, struct rta_error *error)
{
	if (!session->scene_path)
		return builtin_make(&session->scene, BUILTIN_FINE, error);
	return scene_load(session->scene_path, &session->scene, error);
}

static int open_device(struct session *session, const char *name, struct rta_device **device,
		       struct rta_error *error)
{
	int ret;

	interrupt_defer(session->device, session->soft);
	ret = rta_device_open(name, device, error);
	if (ret)
		*device = NULL;
	interrupt_defer(session->device, session->soft);
	return ret ?: interrupt_check(error);
}

const char *session_device_name(const struct session *session)
{
	const char *name = session->device_name ?: getenv("RTACCEL_DEVICE");

	return name && *name ? name : "soft";
}

static void close_device(struct session *session, struct rta_device **device)
{
	struct rta_device *closing = *device;

	*device = NULL;
	interrupt_defer(session->device, session->soft);
	if (closing)
		rta_device_close(closing);
}

int session_open_device(struct session *session, struct rta_error *error)
{
	const char *options[] = { session->device_option, session->verify ? "verify=1" : NULL };
	char name[PATH_MAX];
	size_t used = snprintf(name, sizeof(name), "%s", session_device_name(session));

	for (size_t i = 0; i < ARRAY_SIZE(options) && used < sizeof(name); i++)
		if (options[i])
			used += snprintf(name + used, sizeof(name) - used, "%c%s",
					 strchr(name, ':') ? ',' : ':', options[i]);
	if (used >= sizeof(name))
		return failure(error, -EINVAL, "the device's name is too long");
	return open_device(session, name, &session->device, error);
}

static int stage_on(const struct session *session, struct rta_device *device, struct stage *stage,
		    struct rta_error *error)
{
	int ret = session->build_flags ?
			  stage_build(stage, &session->scene, device, session->build_flags, error) :
			  stage_load(stage, &session->scene, device, error);

	return blame_file(error, ret, session->scene_path ?: "the built-in scene");
}

int session_stage(struct session *session, struct rta_error *error)
{
	return stage_on(session, session->device, &session->stage, error);
}

int session_start(struct session *session, struct rta_error *error)
{
	return session_load_scene(session, error)	   ?:
		       session_open_device(session, error) ?:
							     session_stage(session, error);
}

int session_stage_on_soft(struct session *session, struct rta_error *error)
{
	return open_device(session, "soft", &session->soft, error) ?:
		       stage_on(session, session->soft, &session->soft_stage, error);
}

bool session_is_on_rtl(const struct session *session)
{
	return rta_device_identity(session->device)->device_class == RTA_CLASS_RTL;
}

uint32_t session_batch_size(const struct session *session)
{
	return session_is_on_rtl(session) ? RTL_BATCH : SOFT_BATCH;
}

void session_end(struct session *session)
{
	stage_free(&session->soft_stage);
	stage_free(&session->stage);
	close_device(session, &session->soft);
	close_device(session, &session->device);
	scene_free(&session->scene);
}
