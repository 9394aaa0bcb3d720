// SPDX-License-Identifier: MIT
/* The software device against Embree, and against itself. docs/performance.md explains each row. */
#include <err.h>
#include <malloc.h>
#include <stdio.h>

#include "embree.h"
#include "ground.h"
#include "ours.h"

#define MILLION 1e6
#define GROUND_SIZE 10000

/* Embree is not watertight and rounds otherwise, so a few rays at edges may differ. */
#define MAX_DIFFERING_SHARE 0.001
#define SAME_T_TOLERANCE 1e-4

struct bench {
	const char *path;
	bool all;
	struct view_options view;
	struct race_options race;

	struct rta_model model;
	struct rta_scene scene;
	struct embree_scene embree;
	struct ray_set sets[RAY_SET_COUNT];
};

static void open_scene(struct rta_scene *scene, const struct rta_model *model, unsigned int threads,
		       const char *isa)
{
	must(rta_scene_build(open_soft(threads, isa), model, 0, scene, &last_error));
}

static void close_scene(struct rta_scene *scene)
{
	struct rta_device *device = scene->device;

	rta_scene_close(scene);
	rta_device_close(device);
}

/* Reports the rates of two runners that each handled @count rays or triangles. */
static void report_rates(struct bench *bench, const char *name, const char *unit, double count,
			 const struct runner *first, const struct runner *second, const char *note)
{
	report(&bench->race, name, unit, count / first->seconds / MILLION,
	       count / second->seconds / MILLION, note);
}

static bool same_hit(const struct rta_hit *a, const struct rta_hit *b)
{
	return a->status == b->status &&
	       ((a->instance == b->instance && a->geometry == b->geometry &&
		 a->primitive == b->primitive) ||
		fabs((double)a->t - b->t) <= SAME_T_TOLERANCE * a->t);
}

static uint32_t check_hits(const char *name, const struct our_trace *ours,
			   const struct embree_trace *theirs)
{
	const void *hits = rta_buffer_map(ours->hits);
	uint32_t differing = 0, count = ours->set->count;

	for (uint32_t i = 0; i < count; i++) {
		struct rta_hit hit = { 0 }, other = embree_trace_hit(theirs, i);

		if (!theirs->occlusion)
			hit = ((const struct rta_hit *)hits)[i];
		else if (((const uint8_t *)hits)[i / 8] >> i % 8 & 1)
			hit.status = RTA_HIT_TRIANGLE;
		differing += !same_hit(&hit, &other);
	}
	if (differing > ceil(MAX_DIFFERING_SHARE * count))
		errx(EXIT_FAILURE, "%s: %u of %u hits differ from Embree's", name, differing,
		     count);
	return differing;
}

static void compare_traces(struct bench *bench, const char *name, const struct rta_scene *scene,
			   const struct embree_scene *embree, enum ray_set_kind kind, bool singly)
{
	const struct ray_set *set = &bench->sets[kind];
	bool occlusion = kind == RAYS_SHADOW;
	struct embree_trace theirs;
	struct our_trace ours;
	struct runner runners[] = {
		our_trace_create(&ours, scene, set, occlusion ? RTA_HITS_OCCLUSION : RTA_HITS_FULL),
		embree_trace_create(&theirs, embree, set, occlusion),
	};
	char note[128];

	if (singly)
		runners[0] = our_trace_singly(&ours);
	else
		embree_trace_tune(&theirs, &bench->race);
	race(&bench->race, runners, ARRAY_SIZE(runners));
	snprintf(note, sizeof(note), "rtc%s%u%s; %u of %u hits differ",
		 occlusion ? "Occluded" : "Intersect", theirs.call.width,
		 theirs.call.coherent ? ", coherent" : "", check_hits(name, &ours, &theirs),
		 set->count);
	report_rates(bench, name, "Mrays/s", set->count, &runners[0], &runners[1], note);
	embree_trace_destroy(&theirs);
	our_trace_destroy(&ours);
}

static void compare_builds(struct bench *bench, const char *name, struct runner first,
			   struct runner second, const char *note)
{
	struct runner runners[] = { first, second };

	race(&bench->race, runners, ARRAY_SIZE(runners));
	report_rates(bench, name, "Mtris/s", (double)model_triangles(&bench->model), &runners[0],
		     &runners[1], note);
}

static void compare_scenes(struct bench *bench, const char *name, const struct rta_scene *first,
			   const struct rta_scene *second, enum ray_set_kind kind, const char *note)
{
	struct our_trace traces[2];
	struct runner runners[] = {
		our_trace_create(&traces[0], first, &bench->sets[kind], RTA_HITS_FULL),
		our_trace_create(&traces[1], second, &bench->sets[kind], RTA_HITS_FULL),
	};

	race(&bench->race, runners, ARRAY_SIZE(runners));
	report_rates(bench, name, "Mrays/s", bench->sets[kind].count, &runners[0], &runners[1],
		     note);
	our_trace_destroy(&traces[0]);
	our_trace_destroy(&traces[1]);
}

static void hold_to_avx2(struct bench *bench)
{
	struct embree_scene embree;
	struct rta_device *device;
	struct rta_scene scene;

	if (rta_device_open("soft:isa=avx2", &device, NULL) == -ENOTSUP)
		return;
	rta_device_close(device);
	open_scene(&scene, &bench->model, 1, "avx2");
	embree_scene_create(&embree, &bench->model, "avx2");
	compare_traces(bench, "diffuse_avx2", &scene, &embree, RAYS_DIFFUSE, false);
	embree_scene_destroy(&embree);
	close_scene(&scene);
}

static void use_two_threads(struct bench *bench, struct runner usual_build)
{
	struct our_build build;
	struct rta_scene scene;

	open_scene(&scene, &bench->model, 2, NULL);
	compare_scenes(bench, "two_threads_trace", &scene, &bench->scene, RAYS_DIFFUSE,
		       "against one");
	compare_builds(bench, "two_threads_build",
		       our_build_create(&build, scene.device, &bench->model, 0), usual_build,
		       "against one");
	our_build_destroy(&build);
	close_scene(&scene);
}

static void build_otherwise(struct bench *bench, struct runner usual_build)
{
	struct rta_device *device = bench->scene.device;
	struct our_build build;

	compare_builds(bench, "fast_build",
		       our_build_create(&build, device, &bench->model, RTA_BUILD_PREFER_FAST_BUILD),
		       usual_build, "against the default build");
	our_build_destroy(&build);
	compare_builds(bench, "refit", our_refit_create(&build, device, &bench->model), usual_build,
		       "against the default build");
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
	struct rta_device *device = open_soft(1, NULL);
	struct our_build build;
	struct runner runner = our_build_create(&build, device, &bench->model, 0);

	report(&bench->race, "compacted_bytes", "MB/Mtris",
	       (double)rta_scene_bytes(&bench->scene) / MILLION, triangles, "a triangle");
	malloc_trim(0);
	take_peak_bytes();
	before = take_peak_bytes();
	runner.run(runner.context);
	report(&bench->race, "peak_build_bytes", "MB/Mtris", (take_peak_bytes() - before) / MILLION,
	       triangles, "a triangle, the result included");
	our_build_destroy(&build);
	rta_device_close(device);
}

static void add_ground_plane(struct bench *bench)
{
	struct rta_model models[2];
	struct rta_scene scenes[2];

	for (int i = 0; i < 2; i++) {
		flatten_model(&bench->model, i * GROUND_SIZE, &models[i]);
		open_scene(&scenes[i], &models[i], 1, NULL);
	}
	compare_scenes(bench, "ground_plane_primary", &scenes[0], &scenes[1], RAYS_PRIMARY,
		       "without the plane against with it");
	compare_scenes(bench, "ground_plane_diffuse", &scenes[0], &scenes[1], RAYS_DIFFUSE,
		       "without the plane against with it");
	for (int i = 0; i < 2; i++) {
		close_scene(&scenes[i]);
		rta_model_free(&models[i]);
	}
}

static void run_rows(struct bench *bench)
{
	struct our_build build;
	struct runner theirs =
		embree_scene_create(&bench->embree, &bench->model, getenv("RTACCEL_ISA"));
	struct runner ours = our_build_create(&build, bench->scene.device, &bench->model, 0);

	for (int kind = 0; kind < RAY_SET_COUNT; kind++)
		compare_traces(bench, ray_set_names[kind], &bench->scene, &bench->embree, kind,
			       false);
	compare_builds(bench, "build", ours, theirs, "medium quality");
	if (bench->all) {
		hold_to_avx2(bench);
		compare_traces(bench, "one_ray_primary", &bench->scene, &bench->embree,
			       RAYS_PRIMARY, true);
		compare_traces(bench, "one_ray_diffuse", &bench->scene, &bench->embree,
			       RAYS_DIFFUSE, true);
		use_two_threads(bench, ours);
		build_otherwise(bench, ours);
		measure_sizes(bench);
		add_ground_plane(bench);
	}
	our_build_destroy(&build);
	embree_scene_destroy(&bench->embree);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct bench *bench = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &bench->view;
		state->child_inputs[1] = &bench->race;
		return 0;
	case 'a':
		bench->all = true;
		return 0;
	case ARGP_KEY_ARG:
		if (bench->path)
			return ARGP_ERR_UNKNOWN;
		bench->path = text;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "no scene is given");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "all", 'a', NULL, 0, "Add the further rows of docs/performance.md", 0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &view_argp },
						      { .argp = &race_argp },
						      { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "SCENE",
		.doc = "Time the software device against Embree. Each row is our rate over Embree's.",
		.children = children,
	};
	struct bench bench = { 0 };
	struct view view;

	argp_parse(&argp, argc, argv, 0, NULL, &bench);
	must(rta_model_read(bench.path, NULL, &bench.model, &last_error));
	open_scene(&bench.scene, &bench.model, 1, NULL);
	must(view_set_up(&view, &bench.view, &bench.scene, &last_error));
	must(ray_sets_make(bench.sets, &bench.scene, &view, &last_error));
	run_rows(&bench);
	end_report(&bench.race);

	ray_sets_free(bench.sets);
	close_scene(&bench.scene);
	rta_model_free(&bench.model);
	return 0;
}
