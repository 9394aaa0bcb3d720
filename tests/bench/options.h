/* SPDX-License-Identifier: MIT */
/* The command line of the benchmarks that take a scene. */
#ifndef TESTS_BENCH_OPTIONS_H
#define TESTS_BENCH_OPTIONS_H

#include "race.h"
#include "render/view.h"

struct scene_options {
	const char *path;
	struct view_options view;
	struct race_options race;
};

/* Parses SCENE, the camera options and those of race_argp. Its input is struct scene_options. */
extern const struct argp scene_options_argp;

#endif
