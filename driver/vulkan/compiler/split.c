// SPDX-License-Identifier: MIT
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
 *
 * The loop is left out where one pass is enough.
 */
#include "vulkan/compiler/flow.h"

struct splitter {
	struct compilation *c;
	struct module *module;
	struct flow flow;
	GPtrArray *starts;	/* the first block of each kernel */
	uint32_t invocation_id; /* the kernel's own built-in */
	uint32_t next;		/* a variable with the label of the region to run */
	struct loop_guard guard;
	/* Of the kernel being written: */
	GPtrArray *regions;
	uint32_t frame; /* a value with its address */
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
	layout->frame_size = ROUND_UP(size, PAIR_BYTES);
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

static void emit_restore(struct splitter *s, const struct block *start)
{
	struct packer packer = PACKER(s->module, s->frame);

	for_each(const struct variable, variable, s->flow.variables) {
		uint32_t id = variable->declaration->result, value;

		if (!variable->live[start->index] || !in_kernel(s, variable->accessed))
			continue;
		value = unpack(&packer, pointee_of(s->module, id), variable->home);
		EMIT_VOID(s->module, SpvOpStore, id, value);
	}
}

static void emit_park(struct splitter *s, const struct block *block)
{
	struct module *module = s->module;
	struct block *resume = block->successors->pdata[0];
	struct packer packer = PACKER(module, s->frame);
	guint kernel = 0;

	if (g_ptr_array_find(s->starts, resume, &kernel))
		for_each(const struct variable, variable, s->flow.variables)
			if (variable->live[resume->index] && in_kernel(s, variable->written))
				pack(&packer, emit_load(module, variable->declaration->result),
				     variable->home);
	pack(&packer, constant_u32(module, kernel << REQUEST_BITS | block->request),
	     offsetof(struct frame, request));
	finish_packing(&packer);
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
	for_each(struct instruction, instruction, block->body)
		emit_unchanged(module, instruction);
}

static struct instruction *emit_redirected(struct module *module,
					   const struct instruction *original, uint32_t from,
					   uint32_t to)
{
	struct instruction *copy = module_add(module, SECTION_CODE, original->op, 0, 0,
					      original->operands, original->count);

	for (uint32_t i = 0; i < copy->count; i++)
		if (original->is_id[i] && copy->operands[i] == from)
			copy->operands[i] = to;
	return copy;
}

/*
 * Follows the merge instruction of a loop's header with the guard, and starts a block for the rest.
 */
static void guard_loop(struct splitter *s, const struct block *header, struct instruction *merge)
{
	uint32_t rest = module_new_id(s->module);

	if (merge->operands[1] == header->label)
		merge->operands[1] = rest;
	emit_fall_into(s->module, module_new_id(s->module));
	emit_guard_iteration(&s->guard);
	emit_fall_into(s->module, rest);
}

/* The construct gets a new merge block, since its own is the start of another region. */
static void emit_construct(struct splitter *s, const struct block *region)
{
	struct module *module = s->module;
	uint32_t merge = region->merge->operands[0], new_merge = module_new_id(module);

	for_each(const struct block, block, region->members) {
		emit_label(module, block->label);
		if (is_loop_header(block))
			guard_loop(s, block,
				   emit_redirected(module, block->merge, merge, new_merge));
		emit_body(module, block);
		if (block->merge && !is_loop_header(block))
			emit_redirected(module, block->merge, merge, new_merge);
		emit_redirected(module, block->terminator, merge, new_merge);
	}
	emit_label(module, new_merge);
}

/* Returns the value for the variable next. */
static uint32_t emit_region(struct splitter *s, const struct block *region)
{
	if (region->merge) {
		emit_construct(s, region);
		return constant_u32(s->module, region->merge->operands[0]);
	}
	emit_label(s->module, region->label);
	emit_body(s->module, region);
	if (!region->request)
		return emit_target(s->module, region->terminator);
	emit_park(s, region);
	return constant_u32(s->module, 0);
}

static void emit_regions(struct splitter *s)
{
	struct module *module = s->module;

	for_each(const struct block, region, s->regions) {
		uint32_t chosen = emit_comparison(module, SpvOpIEqual, emit_load(module, s->next),
						  region->label);
		uint32_t end = emit_if(module, chosen, region->label);
		uint32_t next = emit_region(s, region);

		EMIT_VOID(module, SpvOpStore, s->next, next);
		emit_fall_into(module, end);
	}
}

static void emit_region_loop(struct splitter *s)
{
	struct module *module = s->module;
	uint32_t header = module_new_id(module), body = module_new_id(module);
	uint32_t latch = module_new_id(module), exit = module_new_id(module), more;

	emit_fall_into(module, header);
	EMIT_VOID(module, SpvOpLoopMerge, exit, latch, SpvLoopControlMaskNone);
	emit_fall_into(module, body);
	emit_guard_iteration(&s->guard);
	emit_regions(s);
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
	uint32_t entry = emit_offset(module, s->guard.header, offset);

	return emit_unpack(module, u32, entry, offsetof(struct workspace_header, frames));
}

/* The optimizer has removed the variables that the shader never reads. */
static void emit_places(struct splitter *s)
{
	static const size_t links[PLACE_COUNT] = {
		[PLACE_HIT] = offsetof(struct frame, hit),
		[PLACE_INCOMING] = offsetof(struct frame, incoming),
		[PLACE_SEARCH] = offsetof(struct frame, search),
	};
	struct module *module = s->module;
	struct packer packer = PACKER(module, s->frame);

	for (enum place place = 0; place < PLACE_COUNT; place++) {
		uint32_t address = s->frame;

		if (!definition(module, s->c->places[place]))
			continue;
		if (place == PLACE_OUTGOING)
			address = emit_offset(module, s->frame,
					      constant_u32(module, s->c->layout->frame_size));
		else if (place != PLACE_FRAME)
			address = emit_offset(module, s->guard.header,
					      unpack(&packer, type_u32(module), links[place]));
		EMIT_VOID(module, SpvOpStore, s->c->places[place], address);
	}
}

static bool has_inner_loops(const struct splitter *s)
{
	for_each(const struct block, region, s->regions)
		for_each(const struct block, block, region->members)
			if (is_loop_header(block))
				return true;
	return false;
}

static void emit_kernel(struct splitter *s, const struct block *start)
{
	bool repeats = regions_repeat(&s->flow, s->regions), loops = repeats || has_inner_loops(s);
	struct module *module = s->module;
	uint32_t then = module_new_id(module), runs, end;

	emit_unchanged(module, s->flow.function);
	emit_label(module, module_new_id(module));
	for_each(const struct variable, variable, s->flow.variables)
		emit_unchanged(module, variable->declaration);
	s->guard.frame = emit_frame_offset(s);
	runs = emit_comparison(module, SpvOpINotEqual, s->guard.frame, 0);
	if (loops) {
		uint32_t allowed = emit_guard_start(&s->guard);

		runs = EMIT(module, SpvOpLogicalAnd, type_bool(module), runs, allowed);
	}
	end = emit_if(module, runs, then);

	emit_label(module, then);
	s->frame = emit_offset(module, s->guard.header, s->guard.frame);
	emit_places(s);
	if (start->index)
		emit_restore(s, start);
	EMIT_VOID(module, SpvOpStore, s->next, constant_u32(module, start->label));
	if (repeats)
		emit_region_loop(s);
	else
		emit_regions(s);
	if (loops)
		emit_guard_end(&s->guard);

	emit_fall_into(module, end);
	emit_bare(module, SpvOpReturn);
	emit_bare(module, SpvOpFunctionEnd);
}

static void declare_invocation_id(struct splitter *s)
{
	struct module *module = s->module;
	uint32_t uvec3 = module_declare(module, SpvOpTypeVector, 0, WORDS(type_u32(module), 3));
	uint32_t input = type_pointer(module, SpvStorageClassInput, uvec3);

	s->invocation_id = module_new_id(module);
	module_add(module, SECTION_GLOBALS, SpvOpVariable, input, s->invocation_id,
		   WORDS(SpvStorageClassInput));
	module_add(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
		   WORDS(s->invocation_id, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId));
}

void split_into_kernels(struct compilation *c, GPtrArray *kernels)
{
	g_autoptr(GPtrArray) starts = g_ptr_array_new();
	struct splitter s = { .c = c, .module = c->module, .starts = starts };

	declare_invocation_id(&s);
	flow_init(&s.flow, s.module, c->function);
	s.next = flow_add_variable(&s.flow, type_u32(s.module));
	s.guard = (struct loop_guard){
		.module = s.module,
		.header = constant_u64(s.module, c->target->workspace),
		.left = flow_add_variable(&s.flow, type_u32(s.module)),
	};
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
