// SPDX-License-Identifier: MIT
/* rtaccel selftest */
#include "cli/commands/selftest.h"
#include "cli/commands/commands.h"
#include "cli/report.h"

#define DEFAULT_MEMORY_KIB 64
#define MAX_MEMORY_KIB (1 << 20)

enum {
	KEY_MEMORY = 0x100
};

static const struct argp_option options[] = {
	{ "memory", KEY_MEMORY, "KIB", 0,
	  "How much memory to fill with random data (64); a ULX3S has 32768", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Test a device from the outside in, and name the first layer that fails: open, link, memory or core.\v"
	       "Examples:\n"
	       "  rtaccel selftest --device sim\n"
	       "  rtaccel selftest --device usb --memory 32768",
	.children = (const struct argp_child[]){ { .argp = &device_argp },
						 { .argp = &json_argp },
						 { 0 } },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct selftest *test = state->input;

	if (key == ARGP_KEY_INIT)
		share_inputs(&argp, state, test->context, NULL);
	else if (key == KEY_MEMORY)
		test->memory_kib = parse_number(state, "memory", text, MAX_MEMORY_KIB);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static int test_open(struct selftest *test, struct rta_error *error)
{
	const char *name = context_device_name(test->context);
	int ret;

	/* A board's driver would send a damaged frame again, and so hide bad wiring. */
	if (!strncmp(name, "usb", strlen("usb")) && !strstr(name, "retries="))
		test->context->device_option = "retries=0";
	ret = context_open_device(test->context, error);
	if (!ret)
		snprintf(test->summary, sizeof(test->summary), "%s",
			 rta_device_description(test->context->device));
	return ret;
}

static const struct {
	const char *name;
	int (*run)(struct selftest *test, struct rta_error *error);
} layers[] = {
	{ "open", test_open },
	{ "link", test_link },
	{ "memory", test_memory },
	{ "core", test_core },
};

/* A link may pass its own short test and then fail under a later one. */
static bool is_link_error(const struct context *context, int ret)
{
	if (!context->device)
		return false;
	if (ret == -EIO)
		return !rta_device_fault(context->device);

	/* This is a damaged frame that was not sent again, unless --verify found a difference. */
	if (ret == -EBADMSG)
		return context->device_option && !context->verify;
	return ret == -EPROTO || ret == -ENODEV;
}

int run_selftest(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct selftest test = { .context = context, .memory_kib = DEFAULT_MEMORY_KIB };
	json_t *report;
	int ret;

	ret = parse_arguments(&argp, argc, argv, &test, error);
	if (ret)
		return ret;
	report = json_object();
	for (size_t i = 0; i < ARRAY_SIZE(layers) && !ret; i++) {
		const char *name = layers[i].name;

		ret = layers[i].run(&test, error);
		if (is_link_error(context, ret))
			name = "link";
		json_object_set_new(report, name,
				    json_pack("{sb, so}", "passed", !ret, "detail",
					      report_string(ret ? error->message : test.summary)));
		if (!context->json) {
			printf("%-7s %s%s\n", name, ret ? "FAILED" : "ok  ",
			       ret ? "" : test.summary);
			fflush(stdout);
		}
		if (ret)
			describe_failure(error, "the %s test failed: %s", name, error->message);
	}
	if (context->json)
		return report_print(report, true, error) ?: ret;
	json_decref(report);
	return ret;
}
