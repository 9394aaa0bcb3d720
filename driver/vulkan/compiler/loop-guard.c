// SPDX-License-Identifier: MIT
/* Ends a kernel that loops for ever. No fence can, and lavapipe has no watchdog. */
#include "vulkan/compiler/flow.h"

#define MAX_ITERATIONS offsetof(struct workspace_header, max_iterations)

/* If @condition holds, names the frame in the header's @field and returns. */
static void give_up_if(const struct loop_guard *guard, uint32_t condition, size_t field)
{
	struct module *module = guard->module;
	uint32_t then = module_new_id(module), end = emit_if(module, condition, then);

	emit_label(module, then);
	emit_pack(module, guard->frame, guard->header, field);
	emit_pack(module, constant_u32(module, 0), guard->header, MAX_ITERATIONS);
	emit_bare(module, SpvOpReturn);
	emit_label(module, end);
}

static uint32_t add_to_variable(struct module *module, uint32_t variable, int32_t step)
{
	uint32_t old = emit_load(module, variable);
	uint32_t sum = EMIT(module, SpvOpIAdd, type_u32(module), old, constant_u32(module, step));

	EMIT_VOID(module, SpvOpStore, variable, sum);
	return sum;
}

uint32_t emit_guard_start(const struct loop_guard *guard)
{
	struct module *module = guard->module;
	uint32_t limit = emit_unpack(module, type_u32(module), guard->header, MAX_ITERATIONS);

	EMIT_VOID(module, SpvOpStore, guard->left, limit);
	return emit_comparison(module, SpvOpINotEqual, limit, 0);
}

void emit_guard_iteration(const struct loop_guard *guard)
{
	uint32_t left = add_to_variable(guard->module, guard->left, -1);

	give_up_if(guard, emit_comparison(guard->module, SpvOpIEqual, left, 0),
		   offsetof(struct workspace_header, endless_frame));
}

/*
 * Mesa 22.3 allows a kernel 65,535 iterations, and from then on silently leaves each loop after its
 * first. This loop shows that. It should run three times, as a frame's offset has between 20 and 30
 * bits, which the driver's compiler cannot know. Two would not do: it may count one step ahead.
 */
void emit_guard_end(const struct loop_guard *guard)
{
	struct module *module = guard->module;
	uint32_t loop = module_new_id(module), exit = module_new_id(module), u32 = type_u32(module);
	uint32_t shift, more;

	G_STATIC_ASSERT(sizeof(struct workspace_header) >> 20 && !(WORKSPACE_BYTES >> 30));
	EMIT_VOID(module, SpvOpStore, guard->left, constant_u32(module, 0));
	emit_fall_into(module, loop);
	shift = add_to_variable(module, guard->left, 10);
	more = EMIT(module, SpvOpShiftRightLogical, u32, guard->frame, shift);
	more = emit_comparison(module, SpvOpINotEqual, more, 0);
	EMIT_VOID(module, SpvOpLoopMerge, exit, loop, SpvLoopControlMaskNone);
	EMIT_VOID(module, SpvOpBranchConditional, more, loop, exit);

	emit_label(module, exit);
	give_up_if(guard, emit_comparison(module, SpvOpINotEqual, shift, 30),
		   offsetof(struct workspace_header, cut_frame));
}
