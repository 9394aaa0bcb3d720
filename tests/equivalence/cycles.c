// SPDX-License-Identifier: MIT
/* A stream must leave a corrupted BVH that it could go round for ever. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

#include "../support/cube-node.h"
#include "base/fpenv.h"
#include "soft/soft.h"

#include <cmocka.h>

#define RAYS 32
#define LIST 2 /* rays that keep lists never go in packets */
#define BLAS 16
#define PATIENCE_SECONDS 60

static _Alignas(RTA_BLOCK_SIZE) struct rta_node blocks[64];
static atomic_bool cancelled;

static void cancel(int number)
{
	(void)number;
	cancelled = true;
}

/*
 * Block @loop has two children: an instance, and behind that itself. So a ray's stack never
 * grows. The blocks before it lead there one by one.
 */
static void put_cycle(uint32_t loop)
{
	const struct rta_instance_leaf instance = {
		.high = { 3, 3, 3 },
		.root = BLAS * RTA_BLOCK_SIZE,
		.mask = 0xff,
		.inverse = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
	};

	memset(blocks, 0, sizeof(blocks));
	for (uint32_t block = 1; block < loop; block++) {
		blocks[block] = cube_node(1, 1, 0);
		blocks[block].planes[0][1][1] = 0; /* the rays miss the second child */
	}
	blocks[loop] = cube_node(0, 1, 1);
	blocks[loop].planes[2][0][0] = 128;
	memcpy(&blocks[loop + 1], &instance, sizeof(instance));
	blocks[BLAS] = cube_node(1, 0, 0);
}

static uint32_t fault_of_stream(const struct rta_soft_kernel *kernel)
{
	struct rta_ray rays[RAYS];
	struct rta_hit hits[RAYS][LIST];
	const struct rta_soft_job job = {
		.single = kernel->list,
		.memory = (const char *)blocks,
		.block_count = ARRAY_SIZE(blocks),
		.root = 1,
		.ray_format = RTA_RAYS_PLAIN,
		.hit_format = RTA_HITS_ALL_CANDIDATES,
		.candidates = LIST,
		.count = RAYS,
		.step_limit = 1000,
		.options = RTA_RAY_OPTIONS_INIT,
		.rays = rays,
		.hits = hits,
		.cancelled = &cancelled,
	};
	struct rta_trace_report report = { 0 };
	rta_fpenv saved;

	for (int i = 0; i < RAYS; i++)
		rays[i] = (struct rta_ray){ { 1.5f, 1.5f, 0 }, 0, { 0, 0, 1 }, 9 };
	saved = rta_fpenv_enter();
	kernel->stream(&job, &(struct rta_soft_chunks){ .size = RAYS }, &report);
	rta_fpenv_leave(saved);
	return report.fault;
}

/* A lap takes four rounds, so these catch the rays at each of its steps. */
static void a_cycle_is_a_fault_wherever_its_rays_wait(void **state)
{
	const struct rta_soft_kernel *kernel;

	(void)state;
	assert_int_equal(rta_soft_find_kernel(NULL, &kernel, NULL), 0);
	if (!kernel->stream)
		skip();
	signal(SIGALRM, cancel);
	alarm(PATIENCE_SECONDS);
	for (uint32_t loop = 1; loop <= 4; loop++) {
		put_cycle(loop);
		assert_int_equal(fault_of_stream(kernel), RTA_FAULT_DEPTH);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cycle_is_a_fault_wherever_its_rays_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
