// SPDX-License-Identifier: MIT
/* The invocations in flight, their stacks, and the loop that runs their kernels. */
#include "vulkan/runtime/runtime.h"
#include "vulkan/workspace.h"

/* Invocations start tile by tile, so that neighbours in a batch have rays that are alike. */
#define TILE_SIDE 8

#define STACKS_START sizeof(struct workspace_header)

static struct stack *stack_of(const struct runtime *runtime, const struct frame *frame)
{
	return &runtime->stacks[(offset_of(runtime, frame) - STACKS_START) / runtime->stack_stride];
}

static void wait_for_kernel(struct runtime *runtime, struct frame *frame, uint32_t number)
{
	struct stack *stack = stack_of(runtime, frame);

	stack->top = offset_of(runtime, frame);
	stack->caller = frame->caller;
	stack->kernel = (struct kernel *)&frame->shader->kernels[number];
	frame->request = REQUEST_NONE;
}

void resume(struct runtime *runtime, struct frame *frame)
{
	wait_for_kernel(runtime, frame, frame->request >> REQUEST_BITS);
}

static void enter(struct runtime *runtime, struct frame *frame, struct callee callee)
{
	frame->shader = callee.shader;
	frame->record = callee.record;
	frame->outgoing = offset_of(runtime, frame) + callee.shader->layout.frame_size;
	wait_for_kernel(runtime, frame, 0);
}

struct frame *call_shader(struct runtime *runtime, struct frame *caller, struct callee callee)
{
	const struct pipeline *pipeline = runtime->launch->pipeline;
	uint32_t caller_offset = offset_of(runtime, caller);
	uint32_t size = stack_use(pipeline, caller->shader);
	uint32_t used = (caller_offset - STACKS_START) % runtime->stack_stride + size;
	struct frame *frame = at_offset(runtime, caller_offset + size);

	if (used + stack_use(pipeline, callee.shader) > runtime->launch->stack_size) {
		runtime_fail(runtime, "shaders call each other too deeply for a stack of %u bytes",
			     runtime->launch->stack_size);
		return NULL;
	}
	memcpy(frame->launch_id, caller->launch_id, sizeof(frame->launch_id));
	frame->caller = caller_offset;
	frame->incoming = caller->outgoing;
	frame->depth = caller->depth;
	enter(runtime, frame, callee);
	return frame;
}

/* Returns false once all have started. */
static bool next_launch_id(struct runtime *runtime, uint32_t id[3])
{
	const uint32_t *group = runtime->root.shader->layout.workgroup_size;
	const struct launch *launch = runtime->launch;
	uint64_t width = (uint64_t)launch->size[0] * group[0];
	uint64_t height = (uint64_t)launch->size[1] * group[1];
	uint64_t tile_width = MIN(width, TILE_SIDE), tile_height = MIN(height, TILE_SIDE);
	uint64_t across = DIV_ROUND_UP(width, tile_width), down = DIV_ROUND_UP(height, tile_height);
	uint64_t x, y, z;

	do {
		uint64_t tile = runtime->next_tile_item / (tile_width * tile_height);
		uint64_t item = runtime->next_tile_item++ % (tile_width * tile_height);

		x = tile % across * tile_width + item % tile_width;
		y = tile / across % down * tile_height + item / tile_width;
		z = tile / across / down;
	} while (x >= width || y >= height);
	id[0] = launch->base[0] * group[0] + x;
	id[1] = launch->base[1] * group[1] + y;
	id[2] = launch->base[2] * group[2] + z;
	return z < (uint64_t)launch->size[2] * group[2];
}

bool start_invocation(struct runtime *runtime, struct frame *root)
{
	stack_of(runtime, root)->rounds = 0;
	if (!next_launch_id(runtime, root->launch_id))
		return false;
	root->depth = root->caller = 0;
	enter(runtime, root, runtime->root);
	return true;
}

/* Gives each kernel its run of the round's list, and records it. */
static void record_kernels(struct runtime *runtime, VkCommandBuffer commands)
{
	const struct device_functions *vk = &runtime->device->next;
	struct workspace_header *header = at_offset(runtime, 0);
	uint32_t listed = 0;

	replay_state(runtime->launch->state, runtime->device, commands);
	for_each(struct kernel, kernel, runtime->kernels) {
		uint32_t padded = ROUND_UP(kernel->waiting, KERNEL_GROUP_SIZE);

		kernel->next_entry = &header->frames[listed];
		memset(kernel->next_entry + kernel->waiting, 0,
		       (padded - kernel->waiting) * sizeof(uint32_t));
		kernel->waiting = 0;
		vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
		vk->CmdDispatchBase(commands, listed / KERNEL_GROUP_SIZE, 0, 0,
				    padded / KERNEL_GROUP_SIZE, 1, 1);
		listed += padded;
	}
	g_ptr_array_set_size(runtime->kernels, 0);
}

static VkResult run_kernels(struct runtime *runtime, struct stack *first, const struct stack *end)
{
	record_kernels(runtime, workspace_begin(runtime->device));
	for (struct stack *stack = first; stack < end; stack++)
		if (stack->kernel)
			*stack->kernel->next_entry++ = stack->top;
	return workspace_run(runtime->device) ?: check_loops(runtime);
}

/* GCC takes a function that only prefetches to have no effect, and drops the calls. */
__attribute__((always_inline)) static inline void prefetch_stack(const struct runtime *runtime,
								 const struct stack *stack)
{
	const struct frame *frame = at_offset(runtime, stack->top);
	const struct frame *caller = at_offset(runtime, stack->caller);

	__builtin_prefetch(frame);
	__builtin_prefetch(frame->searches);
	__builtin_prefetch(caller);
	if (runtime->launch->pipeline->stages &
	    (VK_SHADER_STAGE_ANY_HIT_BIT_KHR | VK_SHADER_STAGE_INTERSECTION_BIT_KHR)) {
		__builtin_prefetch(caller->searches);
		__builtin_prefetch(&caller->searches->cursor);
		__builtin_prefetch(&caller->searches->candidate.kind);
	}
}

/* Everything goes through the stacks in the order of their addresses, which caches reward. */
struct stack *run_round(struct runtime *runtime, struct stack *first, uint32_t count)
{
	struct stack *end = first + count, *oldest = first;

	for (struct stack *stack = first; stack < end; stack++)
		if (stack->kernel && !stack->kernel->waiting++)
			g_ptr_array_add(runtime->kernels, stack->kernel);
	if (!runtime->kernels->len || run_kernels(runtime, first, end))
		return NULL;

	for (struct stack *stack = first; stack < end && !runtime->device->lost; stack++) {
		if (!stack->kernel)
			continue;
		prefetch_stack(runtime, stack + MIN(PREFETCH_DISTANCE, end - 1 - stack));
		stack->kernel = NULL;
		stack->rounds++;
		serve_request(runtime, at_offset(runtime, stack->top));
		if (stack->rounds > oldest->rounds)
			oldest = stack;
	}
	trace_batches(runtime);
	return runtime->device->lost ? NULL : oldest;
}

static void run_invocations(struct runtime *runtime)
{
	const struct launch *launch = runtime->launch;
	struct workspace_header *header = at_offset(runtime, 0);
	/* An odd number of lines spreads the stacks over all the sets of a cache. */
	uint64_t stride = (DIV_ROUND_UP((uint64_t)launch->stack_size, CACHE_LINE) | 1) * CACHE_LINE;
	uint32_t stacks = MIN((WORKSPACE_BYTES - STACKS_START) / stride, MAX_IN_FLIGHT);

	if (!stacks || launch->stack_size < stack_use(launch->pipeline, runtime->root.shader)) {
		runtime_fail(runtime, "a stack of %u bytes is too %s", launch->stack_size,
			     stacks ? "small" : "large");
		return;
	}
	runtime->stack_stride = stride;
	memcpy(header->launch_size, launch->size, sizeof(header->launch_size));
	header->max_iterations = runtime->device->watchdog.max_iterations;
	header->endless_frame = header->cut_frame = 0;
	runtime->stacks = g_new0(struct stack, stacks);
	while (runtime->stack_count < stacks &&
	       start_invocation(runtime,
				at_offset(runtime, STACKS_START + runtime->stack_count * stride)))
		runtime->stack_count++;
	run_watched_rounds(runtime);
	g_free(runtime->stacks);
}

static void find_root_shader(struct runtime *runtime)
{
	const struct pipeline *pipeline = runtime->launch->pipeline;

	if (pipeline->stages == VK_SHADER_STAGE_COMPUTE_BIT) {
		runtime->root.shader = pipeline->shaders->pdata[0];
		return;
	}
	if (load_tables(runtime))
		return;
	runtime->root = look_up_shader(runtime, TABLE_RAY_GENERATION, 0,
				       VK_SHADER_GROUP_SHADER_GENERAL_KHR);
	if (!runtime->root.shader)
		runtime_fail(runtime, "the ray-generation table has no shader");
}

VkResult run_launch(struct device *device, const struct launch *launch)
{
	g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(free_batch);
	g_autoptr(GPtrArray) kernels = g_ptr_array_new();
	struct runtime runtime = {
		.device = device,
		.launch = launch,
		.workspace = device->workspace->memory.bytes,
		.kernels = kernels,
		.batches = batches,
	};

	if (!launch->size[0] || !launch->size[1] || !launch->size[2])
		return VK_SUCCESS;
	runtime.instances = g_new0(struct cached_instance, INSTANCE_CACHE_SIZE);
	find_root_shader(&runtime);
	if (runtime.root.shader)
		run_invocations(&runtime);
	free_tables(&runtime);
	g_free(runtime.instances);
	return device->lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}
