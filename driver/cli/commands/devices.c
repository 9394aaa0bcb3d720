// SPDX-License-Identifier: MIT
/* rtaccel devices */
#include "cli/commands/commands.h"
#include "cli/report.h"

static const struct argp argp = {
	.doc = "List the devices that are present, by the names that --device takes.\v"
	       "Example:\n"
	       "  rtaccel devices --json",
	.children = (const struct argp_child[]){ { .argp = &json_argp }, { 0 } },
};

static void print_device(const char *name, const char *description,
			 void *unused __attribute__((unused)))
{
	printf("%-16s %s\n", name, description);
}

static void collect_device(const char *name, const char *description, void *list)
{
	json_array_append_new(list, json_pack("{so, so}", "name", report_string(name),
					      "description", report_string(description)));
}

int run_devices(int argc, char **argv, struct context *context, struct rta_error *error)
{
	json_t *list;
	int ret;

	ret = parse_arguments(&argp, argc, argv, context, error);
	if (ret)
		return ret;
	if (!context->json) {
		rta_list_devices(print_device, NULL);
		return 0;
	}
	list = json_array();
	rta_list_devices(collect_device, list);
	return report_print(json_pack("{so}", "devices", list), true, error);
}
