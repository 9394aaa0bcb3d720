// SPDX-License-Identifier: MIT
/* rta_dispatch_rays(): launches, rays that return, callable shaders, queries, stacks and misuse. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "watched-pipeline.h"

/* R, from just before layer number @layer on. */
static struct rta_ray from_layer(uint32_t layer)
{
	struct rta_ray ray = R;

	ray.tmin = 2.5f + layer;
	return ray;
}

static void note_place(struct rta_shader *shader)
{
	const struct rta_extent at = rta_shader_launch_index(shader);
	const struct rta_extent size = rta_shader_launch_size(shader);
	uint8_t(*visits)[5][7] = rta_shader_data(shader);

	assert_true(size.x == 7 && size.y == 5 && size.z == 3);
	assert_int_equal(rta_shader_ray_index(shader), at.x + 7 * (at.y + 5 * at.z));
	assert_int_equal(rta_shader_depth(shader), 0);
	assert_null(rta_shader_payload(shader));
	assert_int_equal(rta_shader_trace(shader, 0, NULL, &R, NULL).status, RTA_MISS);
	visits[at.z][at.y][at.x]++;
}

static void each_place_of_a_launch_runs_once(void **state)
{
	uint8_t visits[3 * 5 * 7] = { 0 };
	const struct rta_dispatch_rays_desc desc = { note_place, visits, .in_flight = 16 };

	(void)state;
	MUST(rta_dispatch_rays(device, &desc, 7, 5, 3, &error));
	MUST(rta_dispatch_rays(device, &desc, UINT32_MAX, UINT32_MAX, 0, &error));
	for (size_t i = 0; i < ARRAY_SIZE(visits); i++)
		assert_int_equal(visits[i], 1);
}

/* Recursion */

struct tally {
	uint32_t layers, unfinished, most_unfinished;
};

/* Counts the paths to the last layer: from each hit, two rays go on. */
static void branch(struct rta_shader *shader)
{
	const struct rta_ray ray = from_layer(rta_shader_hit(shader)->primitive + 1);
	const struct rta_hit hit = *rta_shader_hit(shader);
	uint32_t *paths = rta_shader_payload(shader), left = 0, right = 0;

	rta_shader_trace(shader, built.address, NULL, &ray, &left);
	rta_shader_trace(shader, built.address, NULL, &ray, &right);
	assert_memory_equal(rta_shader_hit(shader), &hit, sizeof(hit));
	assert_true(rta_shader_ray(shader)->ray.tmax == hit.t);
	*paths = left + right;
}

static void end_path(struct rta_shader *shader)
{
	*(uint32_t *)rta_shader_payload(shader) = 1;
}

static void count_paths(struct rta_shader *shader)
{
	struct tally *tally = rta_shader_context(shader);
	const uint32_t first = rta_shader_ray_index(shader) % tally->layers;
	const struct rta_ray ray = from_layer(first);
	uint32_t paths = 0;

	tally->unfinished++;
	tally->most_unfinished = MAX(tally->most_unfinished, tally->unfinished);
	assert_int_equal(rta_shader_trace(shader, built.address, NULL, &ray, &paths).primitive,
			 first);
	assert_int_equal(paths, 1 << (tally->layers - first));
	tally->unfinished--;
}

static void rays_return_their_payloads_and_share_passes(void **state)
{
	const uint32_t count = on_rtl() ? 60 : 6000, in_flight = count / 6;
	const struct rta_hit_group groups[] = { { .closest_hit = branch } };
	const struct rta_miss_record misses[] = { { .miss = end_path } };
	struct tally tally = { .layers = 3 };
	struct rta_dispatch_rays_desc desc = {
		count_paths,	   .hit_groups = TABLE(groups), .misses = TABLE(misses),
		.context = &tally, .recursion_limit = 4,	.in_flight = in_flight
	};
	struct rta_error problem;

	(void)state;
	add_layers(tally.layers, 3, RTA_GEOMETRY_OPAQUE);
	build_scene();
	forget_passes();
	MUST(rta_dispatch_rays(device, &desc, count, 1, 1, &error));
	assert_int_equal(tally.unfinished, 0);
	assert_int_equal(tally.most_unfinished, in_flight);
	assert_int_equal(passes.rays, count / 3 * (15 + 7 + 3));
	assert_in_range(passes.count, 1, passes.rays / in_flight + 15);

	desc.recursion_limit = 3;
	assert_int_equal(rta_dispatch_rays(device, &desc, count, 1, 1, &problem), -ELOOP);
	expect_message(&problem, -ELOOP, "closest-hit shader of ray 0, depth 3: another ray");
}

static void trace_two_scenes(struct rta_shader *shader)
{
	for (uint32_t i = 0; i < 3; i++) {
		const bool empty = (rta_shader_ray_index(shader) >> i) % 2;

		assert_int_equal(
			rta_shader_trace(shader, empty ? 0 : built.address, NULL, &R, NULL).status,
			empty ? RTA_MISS : RTA_HIT_TRIANGLE);
	}
	++*(uint32_t *)rta_shader_data(shader);
}

static void invocations_may_trace_different_scenes(void **state)
{
	uint32_t finished = 0;
	const struct rta_dispatch_rays_desc desc = { trace_two_scenes, .data = &finished };

	(void)state;
	add_layers(1, 3, 0);
	build_scene();
	forget_passes();
	MUST(rta_dispatch_rays(device, &desc, 40, 1, 1, &error));
	assert_int_equal(finished, 40);
	assert_in_range(passes.count, 3, 6);
}

/* Callable shaders and queued rays */

static void factorial(struct rta_shader *shader)
{
	uint32_t *n = rta_shader_payload(shader), rest = *n - 1;

	if (rest)
		rta_call_shader(shader, *(const uint32_t *)rta_shader_data(shader), &rest);
	*n *= MAX(rest, 1);
}

static void call_and_queue(struct rta_shader *shader)
{
	uint32_t n = rta_shader_depth(shader) + 3, *sums = rta_shader_context(shader);

	rta_call_shader(shader, 0, &n);
	rta_call_shader(shader, 1, &n);
	sums[rta_shader_ray_index(shader)] += n * *(uint32_t *)rta_shader_payload(shader);
	if (rta_shader_depth(shader) == 1)
		rta_queue_ray(shader, &(struct rta_follow_up){ .ray = R,
							       .options = RTA_RAY_OPTIONS_INIT,
							       .payload = &n,
							       .payload_size = sizeof(n) });
}

static void trace_once(struct rta_shader *shader)
{
	rta_shader_trace(shader, built.address, NULL, &R, &(uint32_t){ 1 });
}

static void shaders_call_shaders_and_queue_rays(void **state)
{
	const struct rta_callable_record callables[] = { { 0 }, { factorial, &(uint32_t){ 1 } } };
	const struct rta_hit_group groups[] = { { .closest_hit = call_and_queue } };
	uint32_t sums[9] = { 0 };
	const struct rta_dispatch_rays_desc desc = { trace_once, .hit_groups = TABLE(groups),
						     .callables = TABLE(callables), .context = sums,
						     .in_flight = 4 };

	(void)state;
	add_layers(1, 3, 0);
	build_scene();
	MUST(rta_dispatch_rays(device, &desc, 3, 3, 1, &error));
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		assert_int_equal(sums[i], 24 + 120 * 24);
}

/* Ray queries */

#define QUERY_LAYERS 10

/* Two queries at once. One sees every layer, and the other commits the sixth. */
static void run_queries(struct rta_shader *shader)
{
	struct rta_query_storage storage[2];
	struct rta_ray_query *all = rta_shader_query(shader, &storage[0], built.address, NULL, &R);
	struct rta_ray_query *some = rta_shader_query(shader, &storage[1], built.address, NULL, &R);
	struct rta_object_space space;
	uint32_t seen = 0;

	for (; rta_ray_query_proceed(all, NULL) == 1; seen++) {
		assert_int_equal(rta_ray_query_proceed(some, NULL), seen <= 5);
		assert_int_equal(rta_ray_query_candidate(all)->primitive, seen);
		if (seen == 5)
			MUST(rta_ray_query_commit_triangle(some, &error));
	}
	assert_int_equal(seen, QUERY_LAYERS);
	assert_int_equal(rta_ray_query_committed(all)->status, RTA_MISS);
	MUST(rta_ray_query_committed_space(some, &space, &error));
	assert_true(space.ray.tmax == 8);
	++*(uint32_t *)rta_shader_context(shader);
}

static enum rta_verdict query_in_any_hit(struct rta_shader *shader)
{
	run_queries(shader);
	return RTA_ACCEPT_HIT;
}

static void query_and_trace(struct rta_shader *shader)
{
	run_queries(shader);
	rta_call_shader(shader, 0, NULL);
	rta_shader_trace(shader, built.address, NULL, &R, NULL);
	rta_shader_trace(shader, 0, NULL, &R, NULL);
}

static void every_shader_may_query(void **state)
{
	const struct rta_hit_group groups[] = { { run_queries, query_in_any_hit, run_queries,
						  NULL } };
	const struct rta_callable_record callables[] = { { .callable = run_queries } };
	const struct rta_miss_record misses[] = { { .miss = run_queries } };
	uint32_t runs = 0;
	const struct rta_dispatch_rays_desc desc = { query_and_trace,  NULL,
						     TABLE(groups),    TABLE(misses),
						     TABLE(callables), .context = &runs };

	(void)state;
	add_layers(QUERY_LAYERS, 3, 0);
	build_scene();
	MUST(rta_dispatch_rays(device, &desc, 3, 1, 1, &error));
	assert_int_equal(runs, 3 * 5);
	MUST(rta_dispatch(device,
			  &(struct rta_dispatch_desc){ { built.address, &R, .count = 1 },
						       TABLE(groups),
						       .context = &runs },
			  &error));
	assert_int_equal(runs, 3 * 5 + 2);

	forget_passes();
	MUST(rta_dispatch_rays(device,
			       &(struct rta_dispatch_rays_desc){ run_queries, .context = &runs },
			       20, 1, 1, &error));
	assert_int_equal(passes.count, 3 + 2);
}

/* Failures */

static const struct {
	int code;
	const char *message;
} misuses[] = {
	{ -EINVAL, "any-hit shader of ray 2, depth 1: only ray-generation, closest-hit and miss" },
	{ -EINVAL, "intersection and any-hit shaders may not call" },
	{ -ERANGE, "ray-generation shader of ray 2, depth 0: needs callables[1]" },
	{ -EINVAL, "callable shader of ray 2, depth 0: only ray-generation" },
	{ -EINVAL, "has no object space" },
	{ -EINVAL, "have a surface" },
	{ -EINVAL, "scene" },
	{ -EIO, "" },
};

static enum rta_verdict misuse_in_any_hit(struct rta_shader *shader)
{
	const int which = *(const int *)rta_shader_context(shader);

	if (rta_shader_ray_index(shader) == 2 && which == 0)
		rta_shader_trace(shader, 0, NULL, &R, NULL);
	if (rta_shader_ray_index(shader) == 2 && which == 1)
		rta_call_shader(shader, 0, NULL);
	return RTA_ACCEPT_HIT;
}

/* Only the failure of the launch ends this. */
static void misuse_and_loop(struct rta_shader *shader)
{
	const int which = *(const int *)rta_shader_context(shader);
	const bool guilty = rta_shader_ray_index(shader) == 2;

	rta_shader_trace(shader, built.address, NULL, &R, NULL);
	if (guilty && (which == 2 || which == 3))
		rta_call_shader(shader, which == 2, NULL);
	if (guilty && which == 4)
		assert_non_null(rta_shader_object_space(shader));
	if (guilty && which == 5)
		assert_non_null(rta_shader_surface(shader));
	if (guilty && which == 7)
		passes.failure = -EIO;
	for (;;)
		rta_shader_trace(shader, guilty && which == 6 ? 0x100 : 0, NULL, &R, NULL);
}

static void a_failure_ends_every_invocation(void **state)
{
	const struct rta_hit_group groups[] = { { .any_hit = misuse_in_any_hit } };
	const struct rta_callable_record callables[] = { { .callable = trace_once } };
	int which;
	const struct rta_dispatch_rays_desc desc = { misuse_and_loop, .hit_groups = TABLE(groups),
						     .callables = TABLE(callables),
						     .context = &which, .in_flight = 4 };
	struct rta_error problem;

	(void)state;
	add_layers(1, 3, 0);
	build_scene();
	for (which = 0; which < (int)ARRAY_SIZE(misuses); which++) {
		const int code = misuses[which].code;

		assert_int_equal(rta_dispatch_rays(device, &desc, 9, 1, 1, NULL), code);
		assert_int_equal(rta_dispatch_rays(device, &desc, 9, 1, 1, &problem), code);
		if (code != -EIO)
			expect_message(&problem, code, misuses[which].message);
	}
}

static void trace_past_table(struct rta_shader *shader)
{
	const struct rta_ray_options options = { .miss_index = rta_shader_ray_index(shader) };

	assert_int_equal(rta_shader_trace(shader, 0, &options, &R, NULL).status,
			 options.miss_index ? RTA_BAD_TABLE_INDEX : RTA_MISS);
	++*(uint32_t *)rta_shader_data(shader);
}

static void a_bad_index_is_reported_at_the_end(void **state)
{
	const struct rta_miss_record misses[1] = { 0 };
	uint32_t finished = 0;
	const struct rta_dispatch_rays_desc desc = { trace_past_table, &finished,
						     .misses = TABLE(misses) };
	struct rta_error problem;

	(void)state;
	assert_int_equal(rta_dispatch_rays(device, &desc, 4, 1, 1, &problem), -ERANGE);
	expect_message(&problem, -ERANGE, "ray 1, depth 1: needs misses[1]");
	assert_int_equal(finished, 4);
}

static void a_bad_description_is_refused(void **state)
{
	const struct rta_miss_record misses[] = { { .miss = trace_once } };
	const struct {
		struct rta_dispatch_rays_desc desc;
		uint32_t side;
		const char *message;
	} cases[] = {
		{ { 0 }, 1, "ray_generation" },
		{ { trace_once, .callables.count = 1 }, 1, "callables.records" },
		{ { trace_once, .recursion_limit = 32 }, 1, "recursion_limit" },
		{ { trace_once, .flags = 2 }, 1, "flags" },
		{ { trace_once, .stack_size = 4096 }, 1, "stack_size" },
		{ { trace_once, .in_flight = 8193 }, 1, "in_flight" },
		{ { trace_once, .reserved[7] = 1 }, 1, "reserved" },
		{ { .ray_generation = trace_once }, 1025, "above the limit" },
		{ { .ray_generation = trace_once }, 1 << 16, "above the limit" },
	};
	struct rta_error problem;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const uint32_t side = cases[i].side;

		assert_int_equal(
			rta_dispatch_rays(device, &cases[i].desc, side, side, side, &problem),
			-EINVAL);
		expect_message(&problem, -EINVAL, cases[i].message);
	}
	assert_int_equal(rta_dispatch(device,
				      &(struct rta_dispatch_desc){ { .rays = &R, .count = 1 },
								   .misses = TABLE(misses) },
				      &problem),
			 -EINVAL);
	expect_message(&problem, -EINVAL, "cannot wait for a ray");
}

/* Stacks */

static void call_for_ever(struct rta_shader *shader)
{
	rta_call_shader(shader, 0, NULL);
	fail();
}

static void endless_calls_are_an_error(void **state)
{
	const struct rta_callable_record callables[] = { { .callable = call_for_ever } };
	const struct rta_dispatch_rays_desc desc = { call_for_ever, .callables = TABLE(callables),
						     .stack_size = 40000 };
	struct rta_error problem;

	(void)state;
	assert_int_equal(rta_dispatch_rays(device, &desc, 2, 1, 1, &problem), -EOVERFLOW);
	expect_message(&problem, -EOVERFLOW, "raise stack_size above 40000");
}

/* The second invocation writes one byte, some way down towards the stack of the first. */
static void write_deep_in_stack(struct rta_shader *shader)
{
	const size_t depth = *(const size_t *)rta_shader_data(shader);

	if (rta_shader_ray_index(shader) == 1)
		*(volatile char *)__builtin_alloca(depth) = 1;
	rta_shader_trace(shader, 0, NULL, &R, NULL);
}

static int status_of_frame(size_t size)
{
	const struct rta_dispatch_rays_desc desc = { write_deep_in_stack, &size,
						     .stack_size = 64 << 10 };
	const pid_t child = fork();
	struct rta_device *own;
	int status;

	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		signal(SIGSEGV, SIG_DFL);
		_exit(rta_device_open("soft:threads=1", &own, NULL) ||
		      rta_dispatch_rays(own, &desc, 2, 1, 1, NULL));
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	return status;
}

static void an_overrun_faults_before_it_reaches_another_stack(void **state)
{
	(void)state;
	assert_int_equal(status_of_frame(40 << 10), 0);
	for (size_t size = 72 << 10; size <= 1 << 20; size += 56 << 10) {
		const int status = status_of_frame(size);

		assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(each_place_of_a_launch_runs_once),
		scene_test(rays_return_their_payloads_and_share_passes),
		scene_test(invocations_may_trace_different_scenes),
		scene_test(shaders_call_shaders_and_queue_rays),
		scene_test(every_shader_may_query),
		scene_test(a_failure_ends_every_invocation),
		scene_test(a_bad_index_is_reported_at_the_end),
		scene_test(a_bad_description_is_refused),
		scene_test(endless_calls_are_an_error),
		scene_test(an_overrun_faults_before_it_reaches_another_stack),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
