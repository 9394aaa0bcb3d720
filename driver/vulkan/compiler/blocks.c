// SPDX-License-Identifier: MIT
/* Cuts a function into basic blocks, which also end wherever the shader parks. */
#include "vulkan/compiler/flow.h"

struct block *flow_block(const struct flow *flow, uint32_t label)
{
	return g_hash_table_lookup(flow->labels, GUINT_TO_POINTER(label));
}

static struct block *add_block(struct flow *flow, uint32_t label)
{
	struct block *block = arena_alloc(flow->module->arena, sizeof(*block));

	*block = (struct block){
		.label = label,
		.index = flow->blocks->len,
		.body = g_ptr_array_new(),
		.successors = g_ptr_array_new(),
		.predecessors = g_ptr_array_new(),
		.headers = g_ptr_array_new(),
		.members = g_ptr_array_new(),
	};
	g_ptr_array_add(flow->blocks, block);
	g_hash_table_insert(flow->labels, GUINT_TO_POINTER(label), block);
	return block;
}

static void add_variable(struct flow *flow, struct instruction *declaration)
{
	struct variable *variable = arena_alloc(flow->module->arena, sizeof(*variable));

	variable->declaration = declaration;
	g_ptr_array_add(flow->variables, variable);
}

uint32_t flow_add_variable(struct flow *flow, uint32_t type)
{
	struct module *module = flow->module;
	uint32_t pointer = type_pointer(module, SpvStorageClassFunction, type);
	uint32_t id = module_new_id(module);

	if (is_opaque(module, type))
		module_fail(module, "choosing among pointers, images or samplers is not supported");
	if (innermost_type(module, type)->op == SpvOpTypePointer)
		module_add(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
			   WORDS(id, SpvDecorationAliasedPointer));
	add_variable(flow, module_new(module, SpvOpVariable, pointer, id,
				      WORDS(SpvStorageClassFunction)));
	return id;
}

/* Every kernel declares the variable, but only the first may initialize it. */
static void read_variable(struct flow *flow, struct block *block, struct instruction *declaration)
{
	if (declaration->count > 1)
		g_ptr_array_add(block->body,
				module_new(flow->module, SpvOpStore, 0, 0,
					   WORDS(declaration->result, declaration->operands[1])));
	declaration->count = 1;
	add_variable(flow, declaration);
}

/* Returns the block for what follows the call. */
static struct block *end_at_call(struct flow *flow, struct block *block,
				 const struct instruction *call)
{
	struct block *rest = add_block(flow, module_new_id(flow->module));

	block->request = definition(flow->module, call->operands[1])->operands[0];
	block->terminator = module_new(flow->module, SpvOpBranch, 0, 0, WORDS(rest->label));
	return rest;
}

static void read_blocks(struct flow *flow, struct instruction **next)
{
	struct block *block = add_block(flow, (*next++)->result);

	for (; (*next)->op != SpvOpFunctionEnd; next++) {
		switch ((*next)->op) {
		case SpvOpLabel:
			block = add_block(flow, (*next)->result);
			break;
		case SpvOpVariable:
			read_variable(flow, block, *next);
			break;
		case SpvOpFunctionCall:
			block = end_at_call(flow, block, *next);
			break;
		case SpvOpLoopMerge:
		case SpvOpSelectionMerge:
			block->merge = *next;
			break;
		case SpvOpBranch ... SpvOpUnreachable:
			block->terminator = *next;
			break;
		default:
			g_ptr_array_add(block->body, *next);
		}
	}
}

static void link_block(struct flow *flow, struct block *block)
{
	const struct instruction *branch = block->terminator, *merge = block->merge;

	for (uint32_t i = 0; i < branch->count; i++) {
		struct block *target =
			branch->is_id[i] ? flow_block(flow, branch->operands[i]) : NULL;

		if (target) {
			g_ptr_array_add(block->successors, target);
			g_ptr_array_add(target->predecessors, block);
		}
	}
	for (uint32_t i = 0; merge && i < merge->count; i++)
		if (merge->is_id[i])
			g_ptr_array_add(flow_block(flow, merge->operands[i])->headers, block);
}

void flow_init(struct flow *flow, struct module *module, uint32_t function)
{
	g_autoptr(GPtrArray) code = module_take(module, SECTION_CODE);
	guint start = 0;

	*flow = (struct flow){
		.module = module,
		.function = definition(module, function),
		.blocks = g_ptr_array_new(),
		.labels = g_hash_table_new(NULL, NULL),
		.variables = g_ptr_array_new(),
	};
	g_ptr_array_find(code, flow->function, &start);
	read_blocks(flow, (struct instruction **)&code->pdata[start + 1]);
	for_each(struct block, block, flow->blocks)
		link_block(flow, block);
}

void flow_finish(struct flow *flow)
{
	for_each(struct block, block, flow->blocks) {
		g_ptr_array_unref(block->body);
		g_ptr_array_unref(block->successors);
		g_ptr_array_unref(block->predecessors);
		g_ptr_array_unref(block->headers);
		g_ptr_array_unref(block->members);
	}
	g_ptr_array_unref(flow->blocks);
	g_hash_table_unref(flow->labels);
	g_ptr_array_unref(flow->variables);
}
