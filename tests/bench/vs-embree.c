// SPDX-License-Identifier: MIT
/* The software device against Embree, and against itself. docs/performance.md explains each row. */
#include <malloc.h>
#include <stdio.h>

#include "contest.h"
#include "models.h"
#include "options.h"

#define MILLION 1e6
#define GROUND_SIZE 10000
#define SMALL_BATCH 16
#define ROTATION_DEGREES 37

struct bench {
	struct scene_options options;
	bool all, rotated;

	struct race_options *race;
	struct rta_model model;
	struct rivals rivals;
	struct view view;
	struct workloads rays;
	struct runner default_build;
};

static void compare_calls(struct bench *bench, const char *name, struct workload workload,
			  uint32_t rays_per_call)
{
	workload.rays_per_call = rays_per_call;
	run_contest(bench->race, name, &bench->rivals, &workload);
}

static void compare_parallel_rays(struct bench *bench)
{
	struct workload workload =
		parallel_workload(&bench->model, bench->view.width, bench->view.height);

	run_contest(bench->race, "parallel", &bench->rivals, &workload);
	workload_destroy(&workload);
}

static void compare_builds(struct bench *bench, const char *name, struct runner first,
			   struct runner second, const char *note)
{
	struct runner runners[] = { first, second };

	if (!row_is_wanted(bench->race, name))
		return;
	race(bench->race, runners, ARRAY_SIZE(runners));
	report_rates(bench->race, name, "Mtris/s", (double)model_triangles(&bench->model),
		     &runners[0], &runners[1], note);
}

static void compare_scenes(struct bench *bench, const char *name, const struct rta_scene *first,
			   const struct rta_scene *second, const struct workload *workload,
			   const char *note)
{
	struct our_trace traces[2];
	struct runner runners[] = { our_trace_create(&traces[0], first, workload),
				    our_trace_create(&traces[1], second, workload) };

	race(bench->race, runners, ARRAY_SIZE(runners));
	report_rates(bench->race, name, "Mrays/s", workload->set.count, &runners[0], &runners[1],
		     note);
	our_trace_destroy(&traces[0]);
	our_trace_destroy(&traces[1]);
}

static void hold_to_avx2(struct bench *bench)
{
	struct rta_device *device;
	struct rivals rivals;

	if (!row_is_wanted(bench->race, "diffuse_avx2") ||
	    rta_device_open("soft:isa=avx2", &device, NULL) == -ENOTSUP)
		return;
	rta_device_close(device);
	rivals_create(&rivals, &bench->model, 0, "avx2");
	run_contest(bench->race, "diffuse_avx2", &rivals, &bench->rays.diffuse);
	rivals_destroy(&rivals);
}

static void use_two_threads(struct bench *bench)
{
	struct our_build build;
	struct rta_scene scene;

	if (!row_is_wanted(bench->race, "two_threads_trace") &&
	    !row_is_wanted(bench->race, "two_threads_build"))
		return;
	open_scene(&scene, &bench->model, 0, 2, NULL);
	keep_to_one_core(false);
	compare_scenes(bench, "two_threads_trace", &scene, &bench->rivals.ours,
		       &bench->rays.diffuse, "against one");
	compare_builds(bench, "two_threads_build",
		       our_build_create(&build, scene.device, &bench->model, 0),
		       bench->default_build, "against one");
	keep_to_one_core(true);
	our_build_destroy(&build);
	close_scene(&scene);
}

static void build_otherwise(struct bench *bench)
{
	struct rta_device *device = bench->rivals.ours.device;
	struct our_build build;

	compare_builds(bench, "fast_build",
		       our_build_create(&build, device, &bench->model, RTA_BUILD_PREFER_FAST_BUILD),
		       bench->default_build, "against the default build");
	our_build_destroy(&build);
	if (!row_is_wanted(bench->race, "refit"))
		return;
	compare_builds(bench, "refit", our_refit_create(&build, device, &bench->model),
		       bench->default_build, "against the default build");
	our_build_destroy(&build);
}

/* The most memory that the process has held since the last call, which resets that. */
static double take_peak_bytes(void)
{
	FILE *status = fopen("/proc/self/status", "r"),
	     *reset = fopen("/proc/self/clear_refs", "w");
	double kilobytes = NAN;
	char line[256];

	if (!status || !reset)
		err(EXIT_FAILURE, "/proc/self");
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, "VmHWM:", strlen("VmHWM:")))
			kilobytes = strtod(line + strlen("VmHWM:"), NULL);
	fclose(status);
	fputs("5", reset);
	if (fclose(reset))
		err(EXIT_FAILURE, "/proc/self/clear_refs");
	return kilobytes * 1024;
}

/* On a new device, so that the build finds no memory left over from another. */
static void measure_sizes(struct bench *bench)
{
	double triangles = (double)model_triangles(&bench->model) / MILLION, before;
	struct rta_device *device;
	struct our_build build;
	struct runner runner;

	if (row_is_wanted(bench->race, "compacted_bytes"))
		report(bench->race, "compacted_bytes", "MB/Mtris",
		       (double)rta_scene_bytes(&bench->rivals.ours) / MILLION, triangles,
		       "a triangle");
	if (!row_is_wanted(bench->race, "peak_build_bytes"))
		return;
	device = open_soft(1, NULL);
	runner = our_build_create(&build, device, &bench->model, 0);
	malloc_trim(0);
	take_peak_bytes();
	before = take_peak_bytes();
	runner.run(runner.context);
	report(bench->race, "peak_build_bytes", "MB/Mtris", (take_peak_bytes() - before) / MILLION,
	       triangles, "a triangle, the result included");
	our_build_destroy(&build);
	rta_device_close(device);
}

static void add_ground_plane(struct bench *bench)
{
	const char *note = "without the plane against with it";
	struct rta_model models[2];
	struct rta_scene scenes[2];

	if (!row_is_wanted(bench->race, "ground_plane_primary") &&
	    !row_is_wanted(bench->race, "ground_plane_diffuse"))
		return;
	for (int i = 0; i < 2; i++) {
		flatten_model(&bench->model, i * GROUND_SIZE, &models[i]);
		open_scene(&scenes[i], &models[i], 0, 1, NULL);
	}
	compare_scenes(bench, "ground_plane_primary", &scenes[0], &scenes[1], &bench->rays.primary,
		       note);
	compare_scenes(bench, "ground_plane_diffuse", &scenes[0], &scenes[1], &bench->rays.diffuse,
		       note);
	for (int i = 0; i < 2; i++) {
		close_scene(&scenes[i]);
		rta_model_free(&models[i]);
	}
}

/* The model, the camera and the light rotate together, so the picture stays the same. */
static void rotate_scene(struct bench *bench)
{
	struct view view = bench->view;
	struct vec *const parts[] = { &view.eye, &view.forward, &view.right, &view.up,
				      &view.light };
	struct workloads rays;
	struct rta_model model;
	struct rivals rivals;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = rotate_about_y(*parts[i], ROTATION_DEGREES);
	flatten_model(&bench->model, 0, &model);
	for (size_t i = 0; i < model.meshes[0].vertex_count; i++) {
		float *position = &model.meshes[0].positions[3 * i];

		vec_store(position, rotate_about_y(vec_load(position), ROTATION_DEGREES));
	}
	rivals_create(&rivals, &model, RTA_BUILD_PREFER_FAST_TRACE, NULL);
	workloads_create(&rays, &rivals.ours, &view);
	run_contest(bench->race, "rotated_primary", &rivals, &rays.primary);
	run_contest(bench->race, "rotated_diffuse", &rivals, &rays.diffuse);
	run_contest(bench->race, "rotated_shadow", &rivals, &rays.shadow);
	workloads_destroy(&rays);
	rivals_destroy(&rivals);
	rta_model_free(&model);
}

static void run_rows(struct bench *bench)
{
	struct our_build build;

	bench->default_build =
		our_build_create(&build, bench->rivals.ours.device, &bench->model, 0);
	compare_calls(bench, "primary", bench->rays.primary, 0);
	compare_parallel_rays(bench);
	compare_calls(bench, "shadow", bench->rays.shadow, 0);
	compare_calls(bench, "diffuse", bench->rays.diffuse, 0);
	compare_calls(bench, "diffuse_16", bench->rays.diffuse, SMALL_BATCH);
	compare_calls(bench, "one_ray_primary", bench->rays.primary, 1);
	compare_calls(bench, "one_ray_diffuse", bench->rays.diffuse, 1);
	compare_calls(bench, "one_ray_shadow", bench->rays.shadow, 1);
	compare_builds(bench, "build", bench->default_build, bench->rivals.embree_build,
		       "medium quality");
	if (bench->rotated)
		rotate_scene(bench);
	if (bench->all) {
		hold_to_avx2(bench);
		use_two_threads(bench);
		build_otherwise(bench);
		measure_sizes(bench);
		add_ground_plane(bench);
	}
	our_build_destroy(&build);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct bench *bench = state->input;

	(void)text;
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &bench->options;
	else if (key == 'a')
		bench->all = true;
	else if (key == 'r')
		bench->rotated = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "all", 'a', NULL, 0, "Add the further rows of docs/performance.md", 0 },
		{ "rotated", 'r', NULL, 0, "Add the rows of the scene rotated about the vertical",
		  0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &scene_options_argp }, { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Time the software device against Embree. Each row is our rate over Embree's.",
		.children = children,
	};
	struct bench bench = { .race = &bench.options.race };

	argp_parse(&argp, argc, argv, 0, NULL, &bench);
	must(rta_model_read(bench.options.path, NULL, &bench.model, &last_error));
	rivals_create(&bench.rivals, &bench.model, 0, NULL);
	must(view_set_up(&bench.view, &bench.options.view, &bench.rivals.ours, &last_error));
	workloads_create(&bench.rays, &bench.rivals.ours, &bench.view);
	run_rows(&bench);
	end_report(bench.race);

	workloads_destroy(&bench.rays);
	rivals_destroy(&bench.rivals);
	rta_model_free(&bench.model);
	return 0;
}
