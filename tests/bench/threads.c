// SPDX-License-Identifier: MIT
/* How the software device serves several application threads. It needs two idle cores. */
#include <stdatomic.h>

#include "models.h"
#include "options.h"
#include "ours.h"
#include "workloads.h"

#define RAYS_PER_BATCH 4096
#define BUILD_CELLS 707 /* a million triangles */
#define BUILDS 3

static void *run_runner(void *context)
{
	struct runner *runner = context;

	runner->run(runner->context);
	return NULL;
}

static void run_side_by_side(void *context)
{
	struct runner *runners = context;
	pthread_t other = start_thread(run_runner, &runners[1]);

	run_runner(&runners[0]);
	pthread_join(other, NULL);
}

/* Each of two threads traces all the rays, into hits of its own. */
static void compare_callers(struct race_options *options, const char *name,
			    const struct rta_scene *scene, struct workload workload,
			    uint32_t rays_per_call)
{
	struct runner callers[2], runners[2];
	struct our_trace traces[2];

	if (!row_is_wanted(options, name))
		return;
	workload.rays_per_call = rays_per_call;
	for (int i = 0; i < 2; i++)
		callers[i] = our_trace_create(&traces[i], scene, &workload);
	runners[0] = (struct runner){ .run = run_side_by_side, .context = callers };
	runners[1] = callers[0];
	race(options, runners, 2);
	runners[0].seconds /= 2;
	report_rates(options, name, "Mrays/s", workload.set.count, &runners[0], &runners[1],
		     "two callers against one");
	for (int i = 0; i < 2; i++)
		our_trace_destroy(&traces[i]);
}

struct background_build {
	struct runner runner;
	const struct race_options *options;
	atomic_bool done;
};

static void *run_build(void *context)
{
	struct background_build *build = context;

	race(build->options, &build->runner, 1);
	atomic_store(&build->done, true);
	return NULL;
}

/* The longest that one of @set's rays takes while @build runs. */
static double slowest_ray(const struct rta_scene *scene, const struct ray_set *set,
			  struct background_build *build)
{
	pthread_t builder = start_thread(run_build, build);
	double slowest = 0;

	for (uint32_t i = 0; !atomic_load(&build->done); i = (i + 1) % set->count) {
		double start = now(build->options);
		struct rta_hit hit;

		must(rta_trace_ray(scene->device, scene->address, &set->rays[i], NULL, &hit,
				   &last_error));
		slowest = fmax(slowest, now(build->options) - start);
	}
	pthread_join(builder, NULL);
	return slowest;
}

/* This row gives the worst of its runs. */
static void trace_during_build(struct race_options *options, const char *name,
			       const struct rta_scene *scene, const struct ray_set *set)
{
	const struct race_options once = { .rounds = 1 };
	double worst_ray = 0, worst_build = 1;
	struct rta_model model;
	struct our_build ours;
	struct runner runner;

	if (!row_is_wanted(options, name))
		return;
	make_height_field(&model, BUILD_CELLS, 1);
	runner = our_build_create(&ours, scene->device, &model, 0);
	for (int i = 0; i < BUILDS; i++) {
		struct background_build build = { .runner = runner, .options = &once };
		double ray = slowest_ray(scene, set, &build);

		if (ray / build.runner.seconds > worst_ray / worst_build) {
			worst_ray = ray;
			worst_build = build.runner.seconds;
		}
	}
	report(options, name, "ms", 1e3 * worst_ray, 1e3 * worst_build,
	       "the slowest ray against the build");
	our_build_destroy(&ours);
	rta_model_free(&model);
}

int main(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &scene_options_argp }, { 0 } };
	static const struct argp argp = {
		.doc = "Time two application threads on one scene against one thread.",
		.children = children,
	};
	struct scene_options options = { 0 };
	struct race_options *race = &options.race;
	struct rta_scene alone, pooled;
	struct workloads rays;
	struct rta_model model;
	struct view view;

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	must(rta_model_read(options.path, NULL, &model, &last_error));
	open_scene(&alone, &model, 0, 1, NULL);
	open_scene(&pooled, &model, 0, 0, NULL);
	keep_to_one_core(false);
	must(view_set_up(&view, &options.view, &alone, &last_error));
	workloads_create(&rays, &alone, &view);

	compare_callers(race, "single_rays", &alone, rays.primary, 1);
	compare_callers(race, "batches", &alone, rays.diffuse, RAYS_PER_BATCH);
	trace_during_build(race, "ray_during_build", &alone, &rays.primary.set);
	compare_callers(race, "single_rays_default", &pooled, rays.primary, 1);
	compare_callers(race, "batches_default", &pooled, rays.diffuse, RAYS_PER_BATCH);
	trace_during_build(race, "ray_during_build_default", &pooled, &rays.primary.set);
	end_report(race);

	workloads_destroy(&rays);
	close_scene(&alone);
	close_scene(&pooled);
	rta_model_free(&model);
	return 0;
}
