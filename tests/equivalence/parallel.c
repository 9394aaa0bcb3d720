// SPDX-License-Identifier: MIT
/* RTA_DISPATCH_PARALLEL, and what holds without it, on devices with several threads. */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"
#include "script.h"

#define RAYS 10000
#define LAYERS 5
#define PATIENCE_MS 20000

struct run {
	pthread_t caller;
	bool wants_help;
	atomic_bool helped, wrong_mode, wrong_signals;
	uint32_t failing_ray;
	uint64_t digests[RAYS];
};

/* A fault whose signal is blocked ends the process, past any handler and without ASan's report. */
static bool takes_only_faults(void)
{
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	return !sigismember(&blocked, SIGSEGV) && !sigismember(&blocked, SIGBUS) &&
	       !sigismember(&blocked, SIGFPE) && sigismember(&blocked, SIGINT);
}

/* The first shader waits until another thread has run one, so that even one core shows sharing. */
static void note_call(struct rta_shader *shader)
{
	struct run *run = rta_shader_context(shader);
	const uint32_t index = rta_shader_ray_index(shader), depth = rta_shader_depth(shader);

	if (!pthread_equal(pthread_self(), run->caller)) {
		run->helped = true;
		if (!takes_only_faults())
			run->wrong_signals = true;
	}
	for (int waited = 0; run->wants_help && !run->helped && waited < PATIENCE_MS; waited++)
		usleep(1000);
	if (fegetround() != FE_UPWARD)
		run->wrong_mode = true;
	if (index == run->failing_ray)
		rta_report_hit(shader, 1, 0, NULL, 0);
	note(&run->digests[index], rta_shader_hit(shader), sizeof(struct rta_hit));
	note(&run->digests[index], &depth, sizeof(depth));
}

static enum rta_verdict ignore_some(struct rta_shader *shader)
{
	const struct run *run = rta_shader_context(shader);

	note_call(shader);
	return run->digests[rta_shader_ray_index(shader)] >> 40 & 1 ? RTA_IGNORE_HIT :
								      RTA_ACCEPT_HIT;
}

/* All the rays that descend from one share its digest, so their order shows. */
static void queue_two(struct rta_shader *shader)
{
	struct rta_follow_up next = { .ray = R, .options = RTA_RAY_OPTIONS_INIT };

	note_call(shader);
	for (int i = 0; i < 2 && rta_shader_depth(shader) < 3; i++) {
		next.ray.tmin = rta_shader_hit(shader)->t + (float)i;
		rta_queue_ray(shader, &next);
	}
}

static struct rta_ray ray_number(uint32_t index)
{
	struct rta_ray ray = R;

	ray.origin[0] = (float)index * 0x1p-13f + 0.125f;
	return ray;
}

static void generate(struct rta_shader *shader)
{
	const struct rta_ray ray = ray_number(rta_shader_ray_index(shader));

	rta_shader_trace(shader, built.address, NULL, &ray, NULL);
	note_call(shader);
}

static int dispatch(struct run *run, bool launch, uint32_t flags, struct rta_error *error)
{
	static const struct rta_hit_group group = { NULL, ignore_some, queue_two, NULL };
	static const struct rta_miss_record miss = { .miss = note_call };
	static struct rta_ray rays[RAYS];
	const struct rta_dispatch_rays_desc launch_desc = { generate,	      NULL,
							    { &group, 1, 0 }, { &miss, 1, 0 },
							    .context = run,   .flags = flags };
	const struct rta_dispatch_desc batch_desc = { { built.address, rays, .count = RAYS },
						      { &group, 1, 0 },
						      { &miss, 1, 0 },
						      .context = run,
						      .flags = flags };
	int ret;

	for (uint32_t i = 0; i < RAYS; i++)
		rays[i] = ray_number(i);
	fesetround(FE_UPWARD);
	ret = launch ? rta_dispatch_rays(device, &launch_desc, RAYS, 1, 1, error) :
		       rta_dispatch(device, &batch_desc, error);
	fesetround(FE_TONEAREST);
	return ret;
}

static void open_with_layers(unsigned int threads)
{
	char name[32];

	snprintf(name, sizeof(name), "soft:threads=%u", threads);
	MUST(rta_device_open(name, &device, &error));
	add_layers(LAYERS, 3, 0);
	build_scene();
}

static int close_device(void **state)
{
	free_scene(state);
	rta_device_close(device);
	device = NULL;
	return 0;
}

/* Returns a digest of all rays. */
static uint64_t run_on(unsigned int threads, bool launch, uint32_t flags)
{
	static struct run run;
	uint64_t digest = 0;

	open_with_layers(threads);
	run = (struct run){ pthread_self(), flags && threads > 1, .failing_ray = RAYS };
	MUST(dispatch(&run, launch, flags, &error));
	close_device(NULL);
	assert_int_equal(run.helped, run.wants_help);
	assert_false(run.wrong_mode);
	assert_false(run.wrong_signals);
	note(&digest, run.digests, sizeof(run.digests));
	return digest;
}

static void results_do_not_depend_on_the_threads(void **state)
{
	(void)state;
	for (int launch = 0; launch < 2; launch++) {
		const uint64_t alone = run_on(1, launch, RTA_DISPATCH_PARALLEL);

		assert_int_equal(run_on(2, launch, RTA_DISPATCH_PARALLEL), alone);
		assert_int_equal(run_on(5, launch, RTA_DISPATCH_PARALLEL), alone);
		assert_int_equal(run_on(3, launch, 0), run_on(1, launch, 0));
	}
}

static void a_failure_in_any_thread_is_the_result(void **state)
{
	static struct run run;
	struct rta_error problem;

	(void)state;
	open_with_layers(3);
	for (int launch = 0; launch < 2; launch++) {
		run = (struct run){ pthread_self(), true, .failing_ray = 3000 };
		assert_int_equal(dispatch(&run, launch, RTA_DISPATCH_PARALLEL, &problem), -EINVAL);
		assert_non_null(strstr(problem.message, "any-hit shader of ray 3000"));
	}
}

/* It builds, traces, launches and frees, while its own launch has rays in flight. */
static enum rta_verdict use_the_library(struct rta_shader *shader)
{
	const struct rta_mesh mesh = { T[0], NULL, 3, 1, 0 };
	const struct rta_dispatch_rays_desc inner = { generate,
						      .context = rta_shader_context(shader),
						      .flags = RTA_DISPATCH_PARALLEL };
	struct rta_buffer *other;
	struct rta_hit hit;

	if (rta_shader_ray_index(shader) % 100)
		return RTA_ACCEPT_HIT;
	MUST(rta_build_scene(device, &mesh, 1, &other, &error));
	MUST(rta_trace_ray(device, rta_buffer_address(other), &R, NULL, &hit, &error));
	rta_buffer_destroy(other);
	if (!rta_shader_ray_index(shader))
		MUST(rta_dispatch_rays(device, &inner, 200, 1, 1, &error));
	*(atomic_uint *)rta_shader_data(shader) += hit.t == 3;
	return RTA_ACCEPT_HIT;
}

static void trace_r(struct rta_shader *shader)
{
	rta_shader_trace(shader, built.address, NULL, &R, NULL);
}

static void use_it_in_a_coroutine(struct rta_shader *shader)
{
	use_the_library(shader);
}

static void shaders_on_any_thread_may_call_the_library(void **state)
{
	static struct run run = { .failing_ray = RAYS };
	atomic_uint hits = 0;
	const struct rta_hit_group groups[] = { { .any_hit = use_the_library, .data = &hits },
						{ .closest_hit = use_it_in_a_coroutine,
						  .data = &hits } };

	(void)state;
	open_with_layers(3);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		const struct rta_dispatch_rays_desc desc = { trace_r,
							     NULL,
							     { &groups[i], 1, 0 },
							     .context = &run,
							     .flags = RTA_DISPATCH_PARALLEL };

		MUST(rta_dispatch_rays(device, &desc, 2000, 1, 1, &error));
	}
	assert_int_equal(hits, 2 * 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(results_do_not_depend_on_the_threads, close_device),
		cmocka_unit_test_teardown(a_failure_in_any_thread_is_the_result, close_device),
		cmocka_unit_test_teardown(shaders_on_any_thread_may_call_the_library, close_device),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
