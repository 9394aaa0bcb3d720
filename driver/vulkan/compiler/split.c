/* SPDX-License-Identifier: MIT */
/*
 * Writes a kernel for each place at which a shader starts or resumes:
 *
 *	if (this invocation has a frame) {
 *		restore the live variables that the kernel uses;
 *		next = the first region;
 *		do {
 *			if (next == region A) { A; next = its successor; }
 *			if (next == region B) { B; save what is live and was written; next = 0; }
 *		} while (next);
 *	}
 */
#include "vulkan/compiler/flow.h"

struct splitter {
	struct compilation *c;
	struct module *module;
	struct flow flow;
	GPtrArray *starts;	/* the first block of each kernel */
	uint32_t invocation_id; /* the kernel's own built-in */
	uint32_t next;		/* a variable with the label of the region to run */
	GPtrArray *regions;	/* of the kernel being written */
};

static void place_variables(struct splitter *s)
{
	struct shader_layout *layout = s->c->layout;
	uint64_t size = sizeof(struct frame) + layout->search_count * sizeof(struct search);

	for_each(struct variable, variable, s->flow.variables) {
		uint32_t type = pointee_of(s->module, variable->declaration->result);

		for_each(const struct block, start, s->starts) {
			if (start->index && variable->live[start->index] && !variable->home) {
				variable->home = size;
				size += packed_size(s->module, type);
			}
		}
	}
	if (size > MAX_FRAME_BYTES)
		module_fail(s->module, "its ray queries and live variables take more than %d bytes",
			    MAX_FRAME_BYTES);
	layout->frame_size = size;
}

/* Whether @flags is set for any block of this kernel. */
static bool in_kernel(const struct splitter *s, const bool *flags)
{
	for_each(const struct block, region, s->regions)
		for_each(const struct block, block, region->members)
			if (flags[block->index])
				return true;
	return false;
}

static void emit_restore(struct splitter *s, const struct block *start, uint32_t frame)
{
	for_each(const struct variable, variable, s->flow.variables) {
		uint32_t id = variable->declaration->result, value;

		if (!variable->live[start->index] || !in_kernel(s, variable->accessed))
			continue;
		value = emit_unpack(s->module, pointee_of(s->module, id), frame, variable->home);
		EMIT_VOID(s->module, SpvOpStore, id, value);
	}
}

static void emit_park(struct splitter *s, const struct block *block)
{
	struct module *module = s->module;
	struct block *resume = block->successors->pdata[0];
	uint32_t frame = emit_load(module, s->c->frame);
	guint kernel = 0;

	if (g_ptr_array_find(s->starts, resume, &kernel))
		for_each(const struct variable, variable, s->flow.variables)
			if (variable->live[resume->index] && in_kernel(s, variable->written))
				emit_pack(module, emit_load(module, variable->declaration->result),
					  frame, variable->home);
	emit_pack(module, constant_u32(module, kernel << REQUEST_BITS | block->request), frame,
		  offsetof(struct frame, request));
}

static uint32_t emit_switch_target(struct module *module, const struct instruction *branch)
{
	uint32_t selector = branch->operands[0], type = type_of(module, selector);
	uint32_t width = definition(module, type)->operands[0] > 32 ? 2 : 1;
	uint32_t target = constant_u32(module, branch->operands[1]);

	for (uint32_t i = 2; i < branch->count; i += width + 1) {
		uint32_t value =
			module_declare(module, SpvOpConstant, type, &branch->operands[i], width);
		uint32_t equal = EMIT(module, SpvOpIEqual, type_bool(module), selector, value);

		target = EMIT(module, SpvOpSelect, type_u32(module), equal,
			      constant_u32(module, branch->operands[i + width]), target);
	}
	return target;
}

/* Returns a value that is the label to which @branch leads, or 0. */
static uint32_t emit_target(struct module *module, const struct instruction *branch)
{
	const uint32_t *operands = branch->operands;

	switch (branch->op) {
	case SpvOpBranch:
		return constant_u32(module, operands[0]);
	case SpvOpBranchConditional:
		return EMIT(module, SpvOpSelect, type_u32(module), operands[0],
			    constant_u32(module, operands[1]), constant_u32(module, operands[2]));
	case SpvOpSwitch:
		return emit_switch_target(module, branch);
	default:
		return constant_u32(module, 0);
	}
}

static void emit_body(struct module *module, const struct block *block)
{
	emit_label(module, block->label);
	for_each(struct instruction, instruction, block->body)
		emit_unchanged(module, instruction);
}

static void emit_redirected(struct module *module, const struct instruction *original,
			    uint32_t from, uint32_t to)
{
	struct instruction *copy = module_add(module, SECTION_CODE, original->op, 0, 0,
					      original->operands, original->count);

	for (uint32_t i = 0; i < copy->count; i++)
		if (original->is_id[i] && copy->operands[i] == from)
			copy->operands[i] = to;
}

/* The construct gets a new merge block, since its own is the start of another region. */
static void emit_construct(struct module *module, const struct block *region)
{
	uint32_t merge = region->merge->operands[0], new_merge = module_new_id(module);

	for_each(const struct block, block, region->members) {
		emit_body(module, block);
		if (block->merge)
			emit_redirected(module, block->merge, merge, new_merge);
		emit_redirected(module, block->terminator, merge, new_merge);
	}
	emit_label(module, new_merge);
}

/* Returns the value for the variable next. */
static uint32_t emit_region(struct splitter *s, const struct block *region)
{
	if (region->merge) {
		emit_construct(s->module, region);
		return constant_u32(s->module, region->merge->operands[0]);
	}
	emit_body(s->module, region);
	if (!region->request)
		return emit_target(s->module, region->terminator);
	emit_park(s, region);
	return constant_u32(s->module, 0);
}

static uint32_t emit_comparison(struct module *module, SpvOp op, uint32_t value, uint32_t constant)
{
	return EMIT(module, op, type_bool(module), value, constant_u32(module, constant));
}

/* Ends the block with "if (@condition) goto @then". Returns the label at which both ways meet. */
static uint32_t emit_if(struct module *module, uint32_t condition, uint32_t then)
{
	uint32_t end = module_new_id(module);

	EMIT_VOID(module, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
	EMIT_VOID(module, SpvOpBranchConditional, condition, then, end);
	return end;
}

static void emit_fall_into(struct module *module, uint32_t label)
{
	EMIT_VOID(module, SpvOpBranch, label);
	emit_label(module, label);
}

static void emit_region_loop(struct splitter *s)
{
	struct module *module = s->module;
	uint32_t header = module_new_id(module), body = module_new_id(module);
	uint32_t latch = module_new_id(module), exit = module_new_id(module), more;

	emit_fall_into(module, header);
	EMIT_VOID(module, SpvOpLoopMerge, exit, latch, SpvLoopControlMaskNone);
	emit_fall_into(module, body);
	for_each(const struct block, region, s->regions) {
		uint32_t chosen = emit_comparison(module, SpvOpIEqual, emit_load(module, s->next),
						  region->label);
		uint32_t end = emit_if(module, chosen, region->label);
		uint32_t next = emit_region(s, region);

		EMIT_VOID(module, SpvOpStore, s->next, next);
		emit_fall_into(module, end);
	}
	emit_fall_into(module, latch);
	more = emit_comparison(module, SpvOpINotEqual, emit_load(module, s->next), 0);
	EMIT_VOID(module, SpvOpBranchConditional, more, header, exit);
	emit_label(module, exit);
}

/* Returns this invocation's entry in the round's list of frames. */
static uint32_t emit_frame_offset(struct splitter *s)
{
	struct module *module = s->module;
	uint32_t u32 = type_u32(module), id = emit_load(module, s->invocation_id);
	uint32_t x = EMIT(module, SpvOpCompositeExtract, u32, id, 0);
	uint32_t offset = EMIT(module, SpvOpIMul, u32, x, constant_u32(module, sizeof(uint32_t)));
	uint32_t entry = emit_offset(module, constant_u64(module, s->c->target->workspace), offset);

	return emit_unpack(module, u32, entry, offsetof(struct workspace_header, frames));
}

static void emit_kernel(struct splitter *s, const struct block *start)
{
	struct module *module = s->module;
	uint32_t then = module_new_id(module), offset, frame, end;

	emit_unchanged(module, s->flow.function);
	emit_label(module, module_new_id(module));
	for_each(const struct variable, variable, s->flow.variables)
		emit_unchanged(module, variable->declaration);
	offset = emit_frame_offset(s);
	end = emit_if(module, emit_comparison(module, SpvOpINotEqual, offset, 0), then);

	emit_label(module, then);
	frame = emit_offset(module, constant_u64(module, s->c->target->workspace), offset);
	EMIT_VOID(module, SpvOpStore, s->c->frame, frame);
	if (start->index)
		emit_restore(s, start, frame);
	EMIT_VOID(module, SpvOpStore, s->next, constant_u32(module, start->label));
	emit_region_loop(s);

	emit_fall_into(module, end);
	emit_bare(module, SpvOpReturn);
	emit_bare(module, SpvOpFunctionEnd);
}

static void declare_globals(struct splitter *s)
{
	struct module *module = s->module;
	uint32_t uvec3 = module_declare(module, SpvOpTypeVector, 0, WORDS(type_u32(module), 3));
	uint32_t input = type_pointer(module, SpvStorageClassInput, uvec3);
	uint32_t private = type_pointer(module, SpvStorageClassPrivate, type_u64(module));

	s->invocation_id = module_new_id(module);
	module_add(module, SECTION_GLOBALS, SpvOpVariable, input, s->invocation_id,
		   WORDS(SpvStorageClassInput));
	module_add(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
		   WORDS(s->invocation_id, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId));

	/* The optimizer has removed it from a shader that uses nothing of its frame. */
	if (!definition(module, s->c->frame)) {
		s->c->frame = module_new_id(module);
		module_add(module, SECTION_GLOBALS, SpvOpVariable, private, s->c->frame,
			   WORDS(SpvStorageClassPrivate));
	}
}

void split_into_kernels(struct compilation *c, GPtrArray *kernels)
{
	g_autoptr(GPtrArray) starts = g_ptr_array_new();
	struct splitter s = { .c = c, .module = c->module, .starts = starts };

	declare_globals(&s);
	flow_init(&s.flow, s.module, c->function);
	s.next = flow_add_variable(&s.flow, type_u32(s.module));
	find_regions(&s.flow);
	demote_values(&s.flow);
	find_live_variables(&s.flow);

	g_ptr_array_add(starts, s.flow.blocks->pdata[0]);
	for_each(const struct block, block, s.flow.blocks)
		if (block->region && block->request >= REQUEST_TRACE)
			g_ptr_array_add(starts, block->successors->pdata[0]);
	place_variables(&s);

	for_each(struct block, start, starts) {
		if (s.module->error)
			break;
		s.regions = order_regions(&s.flow, start);
		emit_kernel(&s, start);
		module_set_kernel_entry(s.module, c->function);
		g_ptr_array_add(kernels, module_write(s.module));
		g_ptr_array_set_size(s.module->sections[SECTION_CODE], 0);
		g_ptr_array_unref(s.regions);
	}
	flow_finish(&s.flow);
}
