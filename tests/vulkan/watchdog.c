// SPDX-License-Identifier: MIT
/* A shader that never ends loses the device, and one that only takes long does not. */
#include "sheets.h"

#define INVOCATIONS 40
#define MAX_ROUNDS 600
#define MAX_ITERATIONS 5000

static int open_with_low_limits(void **state)
{
	g_setenv("RTACCEL_VULKAN_MAX_ROUNDS", G_STRINGIFY(MAX_ROUNDS), true);
	g_setenv("RTACCEL_VULKAN_MAX_ITERATIONS", G_STRINGIFY(MAX_ITERATIONS), true);
	return sheets_open(state);
}

static int open_with_usual_limits(void **state)
{
	g_unsetenv("RTACCEL_VULKAN_MAX_ROUNDS");
	g_unsetenv("RTACCEL_VULKAN_MAX_ITERATIONS");
	return sheets_open(state);
}

/* Records endless.glsl, whose invocations take @steps each. Returns their limits. */
static uint32_t *record_loops(struct sheets *s, const char *macro, uint32_t steps)
{
	struct rig *rig = &s->rig;
	const struct buffer *input = rig_buffer(rig, NULL, sizeof(uint32_t[INVOCATIONS + 1]));
	uint32_t *limits = input->data;
	VkPipeline pipeline = rig_compute_pipeline(
		rig, rig_shader(rig, "endless.glsl", VK_SHADER_STAGE_COMPUTE_BIT, macro));

	assert_non_null(pipeline);
	for (int i = 0; i < INVOCATIONS; i++)
		limits[i] = 2 * steps;
	rig_bind(rig, s->tlas.handle, s->output, input);
	rig_begin(rig);
	rig_push(rig, 0, 0, 0, 0);
	rig_dispatch(rig, pipeline, INVOCATIONS, 1, 1);
	return limits;
}

/* The shader first runs @steps to their end, and then once more with one endless invocation. */
static void assert_only_endless_fails(struct sheets *s, const char *macro, uint32_t steps,
				      const char *words)
{
	const VkSubmitInfo submission = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
					  .commandBufferCount = 1,
					  .pCommandBuffers = &s->rig.commands };
	uint32_t *limits = record_loops(s, macro, steps), sum = 1;
	struct listener listener;

	assert_int_equal(rig_run(&s->rig), VK_SUCCESS);
	for (uint32_t i = 0; i < steps; i++)
		sum = 3 * sum + 2;
	for (int i = 0; i < INVOCATIONS; i++)
		assert_int_equal(s->results[i], sum);

	limits[17] = 1;
	listener = listen_to_stderr();
	VK_MUST(vkQueueSubmit(s->rig.queue, 1, &submission, VK_NULL_HANDLE));
	assert_refused(listener, vkQueueWaitIdle(s->rig.queue) == VK_ERROR_DEVICE_LOST, words);
}

static void endless_tracing(void **state)
{
	assert_only_endless_fails(*state, "TRACING", MAX_ROUNDS - 2,
				  "invocation (17, 0, 0) has not ended after 600 rounds");
}

static void endless_loop(void **state)
{
	assert_only_endless_fails(
		*state, NULL, MAX_ITERATIONS - 2,
		"compute shader of invocation (17, 0, 0) has not ended after 5000 loop iterations");
}

static void endless_loop_with_another_as_its_step(void **state)
{
	assert_only_endless_fails(*state, "NESTED", MAX_ITERATIONS / 5,
				  "invocation (17, 0, 0) has not ended after 5000 loop iterations");
}

/* Mesa 22.3 ends such a loop by itself, silently and long before our limit. */
static void endless_loop_under_the_usual_limit(void **state)
{
	assert_only_endless_fails(*state, NULL, 60000, "loop iterations");
}

/* Each has 200 rays to trace, but one that ran alone would take them all and pass the limit. */
static void invocations_that_share_their_work(void **state)
{
	struct sheets *s = *state;

	record_loops(s, "SHARING", 200 * INVOCATIONS);
	assert_int_equal(rig_run(&s->rig), VK_SUCCESS);
	assert_int_equal(s->results[INVOCATIONS], 2 * 200 * INVOCATIONS);
}

#define WITH_LIMITS(which, test) \
	cmocka_unit_test_setup_teardown(test, open_with_##which##_limits, sheets_close)

int run_watchdog_tests(void)
{
	const struct CMUnitTest tests[] = {
		WITH_LIMITS(low, endless_tracing),
		WITH_LIMITS(low, endless_loop),
		WITH_LIMITS(low, endless_loop_with_another_as_its_step),
		WITH_LIMITS(low, invocations_that_share_their_work),
		WITH_LIMITS(usual, endless_loop_under_the_usual_limit),
	};

	return cmocka_run_group_tests_name("watchdog", tests, NULL, NULL);
}
