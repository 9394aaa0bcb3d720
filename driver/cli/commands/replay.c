// SPDX-License-Identifier: MIT
/* rtaccel replay */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/report.h"

struct request {
	struct context *context;
	const char *capture, *reduced;
};

struct capture {
	void *bytes;
	size_t size;
};

static const struct argp_option options[] = {
	{ "reduce", 'r', "FILE", 0,
	  "At a difference, write a capture of the first ray that differs", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state);

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "CAPTURE",
	.doc = "Send a device the commands that a program once sent, and compare the answers. A difference is a failure.\v"
	       "Example:\n"
	       "  RTACCEL_CAPTURE=run.rtacap rtaccel render --size 64x64 -o demo.png\n"
	       "  rtaccel replay run.rtacap --device sim --reduce ray.rtacap",
	.children = (const struct argp_child[]){ { .argp = &device_argp },
						 { .argp = &json_argp },
						 { 0 } },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_INIT)
		share_inputs(&argp, state, request->context, NULL);
	else if (key == 'r')
		request->reduced = text;
	else if (key == ARGP_KEY_ARG && !request->capture)
		request->capture = text;
	else if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, "name a capture; RTACCEL_CAPTURE=FILE makes one");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static int save_reduced(const char *path, const struct rta_replay_report *report,
			struct rta_error *error)
{
	struct output output;
	int ret = output_open(&output, path, error);

	if (ret)
		return ret;
	fwrite(report->reduced, 1, report->reduced_size, output.file);
	ret = output_close(&output, output_status(&output, error), error);
	if (!ret)
		fprintf(stderr, "rtaccel: %s holds the memory and %s\n", path,
			report->reduced_rays == 1 ? "the ray that differs" :
						    "the whole command that differs");
	return ret;
}

static int replay(const struct request *request, struct capture capture, struct rta_error *error)
{
	struct rta_replay_report report;
	int ret = rta_replay(request->context->device, capture.bytes, capture.size,
			     request->reduced ? RTA_REPLAY_REDUCE : 0, &report, error);

	ret = blame_file(error, ret, request->capture);
	if (report.reduced)
		ret = save_reduced(request->reduced, &report, error) ?: ret;
	free(report.reduced);
	if (ret)
		return ret;
	if (request->context->json)
		return report_print(json_pack("{sI, sI}", "commands", (json_int_t)report.commands,
					      "rays", (json_int_t)report.rays),
				    true, error);
	printf("%" PRIu64 " commands and %" PRIu64 " rays agree with the capture\n",
	       report.commands, report.rays);
	return 0;
}

/* A capture can be larger than memory, so it is mapped. */
static int map_capture(const char *path, struct capture *capture, struct rta_error *error)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NONBLOCK) : dup(STDIN_FILENO);
	struct stat status;
	int ret = 0;

	if (fd < 0)
		return fail_errno(error);
	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		ret = failure(error, -EINVAL, "a capture must be a regular file");
	} else if (!status.st_size) {
		ret = failure(error, -EINVAL, "the file is empty");
	} else {
		capture->size = status.st_size;
		capture->bytes = mmap(NULL, capture->size, PROT_READ, MAP_PRIVATE, fd, 0);
		ret = capture->bytes == MAP_FAILED ? fail_errno(error) : 0;
	}
	close(fd);
	return ret;
}

int run_replay(int argc, char **argv, struct context *context, struct rta_error *error)
{
	struct request request = { .context = context };
	struct capture capture = { 0 };
	int ret;

	ret = parse_arguments(&argp, argc, argv, &request, error);
	if (!ret && request.reduced)
		ret = output_check(request.reduced, request.capture, error);
	if (ret)
		return ret;
	ret = map_capture(request.capture, &capture, error);
	if (ret)
		return blame_file(error, ret, request.capture);
	ret = context_open_device(context, error) ?: replay(&request, capture, error);
	munmap(capture.bytes, capture.size);
	return ret;
}
