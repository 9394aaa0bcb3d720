// SPDX-License-Identifier: MIT
/*
 * How soon a cancelled job stops. This program has its own copy of the builder, which the
 * compiler makes call __sanitizer_cov_trace_pc() in every basic block. Those calls are the clock.
 * Every so often the process forks, and the child cancels the job at that very block.
 */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "samples.h"

#define SIDE 256
#define INSTANCES 60000
#define LEAST_INTERVAL 300000

/* What the children report. */
struct outcome {
	uint64_t longest_wait; /* in basic blocks, from the cancellation to the return */
	unsigned int cancelled, finished, failed;
};

static struct outcome *outcome;
static atomic_bool cancelled;
static uint64_t now, next_fork = UINT64_MAX, cancelled_at;

static void fork_and_cancel(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		next_fork = UINT64_MAX;
		cancelled_at = now;
		cancelled = true;
		return;
	}
	outcome->failed += child < 0 || waitpid(child, &status, 0) != child || status;
	next_fork = now + MAX(LEAST_INTERVAL, now / 20);
}

void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void)
{
	if (unlikely(++now == next_fork))
		fork_and_cancel();
}

static void start_clock(struct host *host)
{
	*outcome = (struct outcome){ 0 };
	host->env.cancelled = &cancelled;
	now = 0;
	next_fork = 1;
}

/* The host has already checked that a job which failed left its destination alone. */
static void stop_clock(struct host *host, int ret)
{
	next_fork = UINT64_MAX;
	if (cancelled) {
		outcome->longest_wait = MAX(outcome->longest_wait, now - cancelled_at);
		outcome->cancelled += ret == -ECANCELED;
		outcome->finished += !ret;
		_exit(ret && ret != -ECANCELED);
	}
	host->env.cancelled = NULL;
	assert_int_equal(ret, 0);
	assert_int_equal(outcome->failed, 0);
	assert_true(outcome->cancelled > 1);
}

static void assert_prompt(void)
{
	assert_in_range(outcome->longest_wait, 1, now / 10);
	assert_true(outcome->cancelled > 10 * outcome->finished);
}

static rta_address build_promptly(struct host *host, const struct rta_build_inputs *inputs)
{
	rta_address result;

	start_clock(host);
	stop_clock(host, host_build(host, inputs, &result));
	assert_prompt();
	return result;
}

static void load_promptly(struct host *host, rta_address structure)
{
	rta_address data = host_serialize(host, structure), loaded;

	start_clock(host);
	stop_clock(host, host_deserialize(host, data, &loaded));
	assert_prompt();
}

static void a_blas_stops_within_a_tenth_of_its_work(void **state)
{
	static const uint32_t flags[] = {
		0,
		RTA_BUILD_PREFER_FAST_TRACE,
		RTA_BUILD_PREFER_FAST_BUILD | RTA_BUILD_ALLOW_UPDATE,
		RTA_BUILD_PREFER_FAST_BUILD | RTA_BUILD_MINIMIZE_MEMORY,
	};
	struct host *host = *state;
	struct sample sample;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		sample_grids(host, &sample, flags[i], SIDE);
		build_promptly(host, &sample.inputs);
		host_forget(host, 0);
	}
	sample_grids(host, &sample, RTA_BUILD_PREFER_FAST_BUILD, SIDE);
	load_promptly(host, build_promptly(host, &sample.inputs));
}

static void so_do_collinear_triangles(void **state)
{
	const uint32_t count = 2 * SIDE * SIDE;
	struct host *host = *state;
	struct sample sample;

	sample_soup(host, &sample, RTA_BUILD_PREFER_FAST_BUILD, count);
	for (uint32_t i = 0; i < 3 * count; i++)
		memcpy(sample.vertices[i], (float[]){ (float)i, 0, 0 }, sizeof(float[3]));
	build_promptly(host, &sample.inputs);
}

static void so_do_spatial_splits(void **state)
{
	struct host *host = *state;
	struct sample sample;

	sample_planks(host, &sample, 0, SIDE * SIDE);
	load_promptly(host, build_promptly(host, &sample.inputs));
}

static void so_does_a_tlas(void **state)
{
	struct rta_build_inputs inputs;
	struct host *host = *state;
	struct sample sample;

	sample_aabbs(host, &sample, 0, 1);
	sample_instances(host, &inputs, 0, INSTANCES, must_build(host, &sample.inputs));
	load_promptly(host, build_promptly(host, &inputs));
}

/* An update refits its destination itself, so from then on it runs to its end. */
static void an_update_stops_or_finishes(void **state)
{
	struct host *host = *state;
	rta_address source, result;
	struct sample sample;

	sample_grids(host, &sample, RTA_BUILD_ALLOW_UPDATE | RTA_BUILD_PREFER_FAST_BUILD, SIDE);
	source = must_build(host, &sample.inputs);
	start_clock(host);
	stop_clock(host, host_update(host, &sample.inputs, source, &result));
	assert_true(outcome->finished > 0);
}

/* A child of fork() has only the thread that called it. */
static int set_up(void **state)
{
	static struct host host;

	host_open(&host, 1);
	*state = &host;
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_blas_stops_within_a_tenth_of_its_work, set_up,
						sample_tear_down),
		cmocka_unit_test_setup_teardown(so_do_collinear_triangles, set_up,
						sample_tear_down),
		cmocka_unit_test_setup_teardown(so_do_spatial_splits, set_up, sample_tear_down),
		cmocka_unit_test_setup_teardown(so_does_a_tlas, set_up, sample_tear_down),
		cmocka_unit_test_setup_teardown(an_update_stops_or_finishes, set_up,
						sample_tear_down),
	};

	outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	require(outcome != MAP_FAILED);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
