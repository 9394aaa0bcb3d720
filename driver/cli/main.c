// SPDX-License-Identifier: MIT
/* The rtaccel command: choosing a subcommand, and reporting how it ended. */
#include <signal.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "render/view.h"

#define EXIT_USAGE 2

static const struct command {
	const char *name;
	command_function *run;
} commands[] = {
	{ "bench", run_bench },	      { "build", run_build },	{ "devices", run_devices },
	{ "info", run_info },	      { "render", run_render }, { "replay", run_replay },
	{ "selftest", run_selftest }, { "trace", run_trace },
};

static const char help[] =
	"Trace rays through DXR acceleration structures, with the same result on the\n"
	"software device, the simulated core and an FPGA board.\n"
	"\n"
	"Commands:\n"
	"  devices    List the devices that are present\n"
	"  render     Draw a scene as a PNG picture\n"
	"  trace      Print what rays hit, as CSV or for NumPy\n"
	"  bench      Measure speed, and show the counters that explain it\n"
	"  build      Save a built scene, for the other commands to load\n"
	"  info       Show a scene's size, and whether it fits a device\n"
	"  selftest   Test a device's link, memory and core\n"
	"  replay     Play a captured run on a device, and compare the answers\n"
	"\n"
	"Options:\v"
	"Examples:\n"
	"  rtaccel render -o demo.png\n"
	"  rtaccel render bunny.ply --device sim --size 128x128 -o bunny.png\n"
	"  rtaccel trace bunny.ply --ray 0,0,3,0,0,0,-1,inf --all\n"
	"  rtaccel bench engine.glb --json\n"
	"\n"
	"`rtaccel COMMAND --help' lists a command's options. The exit status is 0 for\n"
	"success, 1 for failure and 2 for wrong usage.";

struct invocation {
	const struct command *command;
	int first_argument;
};

int parse_arguments(const struct argp *argp, int argc, char **argv, void *input,
		    struct rta_error *error)
{
	return argp_parse(argp, argc, argv, ARGP_IN_ORDER, NULL, input) ? fail_memory(error) : 0;
}

void share_inputs(const struct argp *argp, struct argp_state *state, struct context *context,
		  void *view)
{
	for (size_t i = 0; argp->children[i].argp; i++)
		state->child_inputs[i] = argp->children[i].argp == &view_argp ? view : context;
}

static error_t parse_command(int key, char *text, struct argp_state *state)
{
	struct invocation *invocation = state->input;

	if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, "name a command, such as render or trace");
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	if (!strcmp(text, "help"))
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(text, commands[i].name))
			invocation->command = &commands[i];
	if (!invocation->command)
		argp_error(state, "there is no command '%s'", text);
	invocation->first_argument = state->next - 1;
	state->next = state->argc;
	return 0;
}

static void print_version(FILE *file, struct argp_state *state __attribute__((unused)))
{
	fprintf(file, "rtaccel %s\n", rta_version());
}

static int run(int argc, char **argv, struct rta_error *error)
{
	const struct argp argp = { .parser = parse_command,
				   .args_doc = "COMMAND [ARGUMENT...]",
				   .doc = help };
	struct invocation invocation = { 0 };
	struct context context = { 0 };
	struct output printed;
	bool is_rounded;
	char name[32];
	int ret;

	argv[0] = "rtaccel";
	ret = parse_arguments(&argp, argc, argv, &invocation, error) ?:
		      output_open(&printed, "-", error);
	if (ret)
		return ret;
	snprintf(name, sizeof(name), "rtaccel %s", invocation.command->name);
	argv[invocation.first_argument] = name;
	ret = invocation.command->run(argc - invocation.first_argument,
				      argv + invocation.first_argument, &context, error);
	argv[invocation.first_argument] = NULL;
	is_rounded = context.model.flags & RTA_MODEL_ROUNDED;
	context_end(&context);
	ret = ret ? interrupt_check(error) ?: ret : output_close(&printed, 0, error);
	if (!ret && is_rounded)
		fputs("rtaccel: the scene lies far from zero, and assimp has rounded it to float32; PLY, OBJ and 3MF keep doubles\n",
		      stderr);
	return ret;
}

int main(int argc, char **argv)
{
	struct rta_error error = { 0 };
	int ret;

	argp_err_exit_status = EXIT_USAGE;
	argp_program_version_hook = print_version;
	interrupt_catch();
	ret = run(argc, argv, &error);
	if (!ret)
		return EXIT_SUCCESS;

	/* The device is closed, so now end as any filter does whose reader has gone. */
	if (ret == -EPIPE && ferror(stdout)) {
		signal(SIGPIPE, SIG_DFL);
		raise(SIGPIPE);
	}
	fflush(stdout);
	fprintf(stderr, "rtaccel: %s\n", error.message);
	return EXIT_FAILURE;
}
