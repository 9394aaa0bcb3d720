// SPDX-License-Identifier: MIT
/* Finds where each variable is live, so that a kernel saves and restores no more than it must. */
#include "vulkan/compiler/flow.h"

/* @roots has, by id, the variable that a pointer leads into. */
static void note_accesses(const struct block *block, const struct instruction *instruction,
			  struct variable **roots)
{
	for (uint32_t i = 0; i < instruction->count; i++) {
		uint32_t id = instruction->operands[i];
		struct variable *variable = instruction->is_id[i] ? roots[id] : NULL;
		bool replaces_all;

		if (!variable)
			continue;
		if (is_access_chain(instruction) || instruction->op == SpvOpCopyObject) {
			roots[instruction->result] = variable;
			continue;
		}
		replaces_all = instruction->op == SpvOpStore && id == variable->declaration->result;
		if (!variable->accessed[block->index] && !replaces_all)
			variable->live[block->index] = true;
		variable->accessed[block->index] = true;
		variable->written[block->index] |= instruction->op != SpvOpLoad;
	}
}

/* A block that accesses the variable has already settled whether it is live there. */
static void spread_backwards(struct variable *variable, const struct block *block)
{
	for_each(const struct block, predecessor, block->predecessors) {
		if (variable->accessed[predecessor->index] || variable->live[predecessor->index])
			continue;
		variable->live[predecessor->index] = true;
		spread_backwards(variable, predecessor);
	}
}

void find_live_variables(struct flow *flow)
{
	struct module *module = flow->module;
	g_autofree struct variable **roots = g_new0(struct variable *, module->definitions->len);
	size_t size = flow->blocks->len * sizeof(bool);

	for_each(struct variable, variable, flow->variables) {
		variable->live = arena_alloc(module->arena, size);
		variable->accessed = arena_alloc(module->arena, size);
		variable->written = arena_alloc(module->arena, size);
		roots[variable->declaration->result] = variable;
	}
	for_each(const struct block, block, flow->blocks)
		for_each(const struct instruction, instruction, block->body)
			note_accesses(block, instruction, roots);
	for_each(struct variable, variable, flow->variables)
		for_each(const struct block, block, flow->blocks)
			if (variable->accessed[block->index] && variable->live[block->index])
				spread_backwards(variable, block);
}
