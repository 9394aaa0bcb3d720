// SPDX-License-Identifier: MIT
/*
 * Loses the device when a shader does not end. It counts rounds and iterations and never looks at a
 * clock, so a program meets the limits on a simulator or a busy machine just where it would on any.
 */
#include "vulkan/runtime/runtime.h"

/* The rounds after which an invocation is first run alone. */
#define FIRST_PATIENCE 128

VkResult check_loops(struct runtime *runtime)
{
	const struct workspace_header *header = at_offset(runtime, 0);
	const struct frame *frame;

	if (header->max_iterations)
		return VK_SUCCESS;
	frame = at_offset(runtime, header->endless_frame ?: header->cut_frame);
	if (header->endless_frame)
		return runtime_fail(runtime,
				    "the %s shader of invocation (%u, %u, %u) has not ended after "
				    "%u loop iterations; " MAX_ITERATIONS_VARIABLE " allows more",
				    stage_name(frame->shader->stage), frame->launch_id[0],
				    frame->launch_id[1], frame->launch_id[2],
				    runtime->device->watchdog.max_iterations);
	return runtime_fail(runtime,
			    "the %s shader of invocation (%u, %u, %u) has not ended after all the "
			    "loop iterations that the driver allows: 65535 in Mesa 22.3",
			    stage_name(frame->shader->stage), frame->launch_id[0],
			    frame->launch_id[1], frame->launch_id[2]);
}

static bool within_limit(struct runtime *runtime, const struct stack *stack)
{
	const struct frame *frame = at_offset(runtime, stack->top);

	if (stack->rounds < runtime->device->watchdog.max_rounds)
		return true;
	runtime_fail(runtime,
		     "invocation (%u, %u, %u) has not ended after %u rounds of tracing rays or "
		     "calling shaders; " MAX_ROUNDS_VARIABLE " allows more",
		     frame->launch_id[0], frame->launch_id[1], frame->launch_id[2], stack->rounds);
	return false;
}

/* Returns the rounds that the invocation took in all. */
static uint32_t finish_alone(struct runtime *runtime, struct stack *stack)
{
	uint32_t rounds;

	do
		rounds = stack->rounds + 1;
	while (run_round(runtime, stack, 1) && stack->rounds && within_limit(runtime, stack));
	return rounds;
}

/* With atomics they may share a queue of work, all of which would fall to one that ran alone. */
static bool invocations_are_independent(const struct pipeline *pipeline)
{
	for_each(const struct shader, shader, pipeline->shaders)
		if (shader->layout.has_atomics)
			return false;
	return true;
}

/*
 * Taking thousands of endless invocations to the limit together would take minutes, or hours on a
 * simulator. So one that is slow to end runs alone. If it does end, the others get twice as long,
 * which keeps such runs few.
 */
void run_watched_rounds(struct runtime *runtime)
{
	bool independent = invocations_are_independent(runtime->launch->pipeline);
	uint64_t patience = FIRST_PATIENCE;

	while (!runtime->device->lost) {
		struct stack *oldest = run_round(runtime, runtime->stacks, runtime->stack_count);

		if (!oldest || !within_limit(runtime, oldest))
			return;
		if (independent && oldest->rounds >= patience)
			patience = 2ull * finish_alone(runtime, oldest);
	}
}
