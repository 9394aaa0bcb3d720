// SPDX-License-Identifier: MIT
#include "race.h"

#include <fnmatch.h>
#include <jansson.h>
#include <math.h>
#include <time.h>

#include "render/arguments.h"

#define DEFAULT_ROUNDS 15
#define MAX_ROUNDS 1000

/* After MIN_ROUNDS, a race ends once it has taken this long for each round that was asked for. */
#define SECONDS_PER_ROUND 0.1
#define MIN_ROUNDS 4

struct rta_error last_error;

enum {
	OPTION_ROUNDS = 0x300,
	OPTION_ROWS,
	OPTION_CPU_TIME,
	OPTION_JSON,
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct race_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		argp_err_exit_status = 2;
		options->rounds = DEFAULT_ROUNDS;
		return 0;
	case OPTION_ROUNDS:
		options->rounds = parse_number(state, "rounds", text, MAX_ROUNDS);
		return 0;
	case OPTION_ROWS:
		options->rows = text;
		return 0;
	case OPTION_CPU_TIME:
		options->cpu_time = true;
		return 0;
	case OPTION_JSON:
		options->json = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp race_argp = {
	.options =
		(const struct argp_option[]){
			{ "rounds", OPTION_ROUNDS, "N", 0, "Take the best of up to N runs (15)",
			  0 },
			{ "rows", OPTION_ROWS, "PATTERN", 0,
			  "Measure only the rows that match, as in @(primary|one_*)", 0 },
			{ "cpu-time", OPTION_CPU_TIME, NULL, 0,
			  "Time by the CPU time of the process, on a busy machine", 0 },
			{ "json", OPTION_JSON, NULL, 0, "Print one JSON object", 0 },
			{ 0 },
		},
	.parser = parse_option,
};

bool row_is_wanted(const struct race_options *options, const char *name)
{
	return !options->rows || !fnmatch(options->rows, name, FNM_EXTMATCH);
}

double now(const struct race_options *options)
{
	struct timespec time;

	clock_gettime(options->cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void race(const struct race_options *options, struct runner *runners, size_t count)
{
	double end = now(options) + options->rounds * SECONDS_PER_ROUND;

	for (unsigned int round = 0;
	     round < options->rounds && (round < MIN_ROUNDS || now(options) < end); round++) {
		for (struct runner *runner = runners; runner < runners + count; runner++) {
			double start, seconds;

			if (runner->prepare)
				runner->prepare(runner->context);
			start = now(options);
			runner->run(runner->context);
			seconds = now(options) - start;
			runner->seconds = round ? MIN(runner->seconds, seconds) : seconds;
		}
	}
}

void report(struct race_options *options, const char *name, const char *unit, double value,
	    double against, const char *note)
{
	double ratio = value / against;

	if (!options->json) {
		printf("%-24s %9.4f = %8.2f / %8.2f %-10s %s\n", name, ratio, value, against, unit,
		       note);
		fflush(stdout);
		return;
	}
	if (!options->results)
		options->results = json_object();
	/* Without rays there is no ratio, and json_real() gives NULL. */
	json_object_set_new(options->results, name,
			    json_pack("{s:o?, s:o?, s:o?, s:s, s:s}", "ratio", json_real(ratio),
				      "value", json_real(value), "against", json_real(against),
				      "unit", unit, "note", note));
}

void report_rates(struct race_options *options, const char *name, const char *unit, double count,
		  const struct runner *first, const struct runner *second, const char *note)
{
	report(options, name, unit, count / first->seconds * 1e-6, count / second->seconds * 1e-6,
	       note);
}

void end_report(struct race_options *options)
{
	if (options->json) {
		json_dumpf(options->results, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(5));
		putchar('\n');
		json_decref(options->results);
	}
	if (fflush(stdout))
		err(EXIT_FAILURE, "standard output");
}

void *must_allocate(size_t count, size_t size)
{
	size_t bytes = roundup(count * size + 1, RTA_BLOCK_SIZE);
	void *memory = aligned_alloc(RTA_BLOCK_SIZE, bytes);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memset(memory, 0, bytes);
}

pthread_t start_thread(void *(*function)(void *), void *context)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, context))
		errx(EXIT_FAILURE, "cannot start a thread");
	return thread;
}
