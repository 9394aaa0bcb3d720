/* SPDX-License-Identifier: MIT */
/* Timing rivals alternately, and printing how they compare. */
#ifndef TESTS_BENCH_RACE_H
#define TESTS_BENCH_RACE_H

#include <argp.h>
#include <err.h>
#include <pthread.h>

#include "scene/util.h"

struct runner {
	void (*prepare)(void *context); /* not timed; may be NULL */
	void (*run)(void *context);
	void *context;
	double seconds; /* of its best run */
};

struct race_options {
	unsigned int rounds;
	const char *rows; /* a pattern, or NULL for all */
	bool cpu_time, json;
	struct json_t *results; /* gathered for --json */
};

/* Parses --rounds, --rows, --cpu-time and --json. Its input is struct race_options. */
extern const struct argp race_argp;

bool row_is_wanted(const struct race_options *options, const char *name);

/* In seconds, by the clock that @options choose. */
double now(const struct race_options *options);

/* Runs each runner once a round, so that all meet the same disturbances. Long races end early. */
void race(const struct race_options *options, struct runner *runners, size_t count);

/* A row of results: @value, what it is measured @against, and the ratio of the two. */
void report(struct race_options *options, const char *name, const char *unit, double value,
	    double against, const char *note);

/* A row of the rates of two runners that each handled @count rays or triangles, in millions. */
void report_rates(struct race_options *options, const char *name, const char *unit, double count,
		  const struct runner *first, const struct runner *second, const char *note);

void end_report(struct race_options *options);

/* A benchmark has nothing to save, so any failure ends it. */
extern struct rta_error last_error;

static inline void must(int ret)
{
	if (ret)
		errx(EXIT_FAILURE, "%s", last_error.message);
}

void *must_allocate(size_t count, size_t size);
pthread_t start_thread(void *(*function)(void *), void *context);

#endif
