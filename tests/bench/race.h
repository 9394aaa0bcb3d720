/* SPDX-License-Identifier: MIT */
/* Timing rivals in turn, and printing how they compare. */
#ifndef TESTS_BENCH_RACE_H
#define TESTS_BENCH_RACE_H

#include <argp.h>

#include "scene/util.h"

struct runner {
	void (*prepare)(void *context); /* not timed; may be NULL */
	void (*run)(void *context);
	void *context;
	double seconds; /* of its best run */
};

struct race_options {
	unsigned int rounds;
	bool cpu_time, json;
	struct json_t *results; /* gathered for --json */
};

/* Parses --rounds, --cpu-time and --json. Its input is struct race_options. */
extern const struct argp race_argp;

/* Runs each runner once a round, so that all meet the same disturbances. */
void race(const struct race_options *options, struct runner *runners, size_t count);

/* A row of results: @value, what it is measured @against, and the ratio of the two. */
void report(struct race_options *options, const char *name, const char *unit, double value,
	    double against, const char *note);

void end_report(struct race_options *options);

/* A benchmark has nothing to save, so any failure ends it. */
extern struct rta_error last_error;
void must(int ret);
void *must_allocate(size_t count, size_t size);

#endif
