// SPDX-License-Identifier: MIT
/* Moves SSA values into variables. The driver's compiler moves them back. */
#include "vulkan/compiler/flow.h"

struct demotion {
	struct flow *flow;
	struct module *module;
	/* By id, for the ids that there were at the start: */
	struct block **regions; /* in which the value is made */
	uint32_t *variables;	/* through which it leaves that region */
	uint32_t id_count;
};

/* A phi names the label that its predecessor had before it was cut. This is its last piece. */
static struct block *last_piece(const struct flow *flow, uint32_t label)
{
	struct block *block = flow_block(flow, label);

	while (block->request)
		block = block->successors->pdata[0];
	return block;
}

static void demote_phi(struct flow *flow, struct instruction *phi)
{
	uint32_t variable = flow_add_variable(flow, phi->type);

	for (uint32_t i = 0; i < phi->count; i += 2)
		g_ptr_array_add(last_piece(flow, phi->operands[i + 1])->body,
				module_new(flow->module, SpvOpStore, 0, 0,
					   WORDS(variable, phi->operands[i])));
	phi->op = SpvOpLoad;
	phi->operands[0] = variable;
	phi->count = 1;
}

static void import_operands(struct demotion *d, struct instruction *instruction,
			    const struct block *region, GPtrArray *body);

/* No variable can hold a pointer or an image, so the instruction that made it is repeated. */
static uint32_t rematerialize(struct demotion *d, const struct instruction *original,
			      const struct block *region, GPtrArray *body)
{
	struct module *module = d->module;
	struct instruction *copy =
		module_new(module, original->op, original->type, module_new_id(module),
			   original->operands, original->count);

	copy->is_id = original->is_id;
	if (module_decoration(module, original->result, SpvDecorationNonUniform))
		module_add(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
			   WORDS(copy->result, SpvDecorationNonUniform));
	import_operands(d, copy, region, body);
	g_ptr_array_add(body, copy);
	return copy->result;
}

static uint32_t import_value(struct demotion *d, uint32_t id, const struct block *region,
			     GPtrArray *body)
{
	const struct instruction *value = definition(d->module, id);
	struct instruction *load;

	if (id >= d->id_count || !d->regions[id] || d->regions[id] == region)
		return id;
	if (is_opaque(d->module, value->type))
		return rematerialize(d, value, region, body);
	if (!d->variables[id])
		d->variables[id] = flow_add_variable(d->flow, value->type);
	load = module_new(d->module, SpvOpLoad, value->type, module_new_id(d->module),
			  WORDS(d->variables[id]));
	g_ptr_array_add(body, load);
	return load->result;
}

/* Appends to @body what brings the operands of @instruction into @region. */
static void import_operands(struct demotion *d, struct instruction *instruction,
			    const struct block *region, GPtrArray *body)
{
	for (uint32_t i = 0; i < instruction->count; i++)
		if (instruction->is_id[i])
			instruction->operands[i] =
				import_value(d, instruction->operands[i], region, body);
}

static void import_values(struct demotion *d, struct block *block)
{
	g_autoptr(GPtrArray) old = block->body;

	block->body = g_ptr_array_new();
	for_each(struct instruction, instruction, old) {
		/* The original stays as it is, since later regions may have to repeat it. */
		struct instruction *copy = arena_copy(d->module->arena, instruction, sizeof(*copy));

		copy->operands = arena_copy(d->module->arena, instruction->operands,
					    instruction->count * sizeof(uint32_t));
		import_operands(d, copy, block->region, block->body);
		g_ptr_array_add(block->body, copy);
	}
	import_operands(d, block->terminator, block->region, block->body);
}

static void export_values(struct demotion *d, struct block *block)
{
	g_autoptr(GPtrArray) old = block->body;

	block->body = g_ptr_array_new();
	for_each(struct instruction, instruction, old) {
		uint32_t id = instruction->result;

		g_ptr_array_add(block->body, instruction);
		if (id < d->id_count && d->variables[id])
			g_ptr_array_add(block->body, module_new(d->module, SpvOpStore, 0, 0,
								WORDS(d->variables[id], id)));
	}
}

void demote_values(struct flow *flow)
{
	uint32_t id_count = flow->module->definitions->len;
	g_autofree struct block **regions = g_new0(struct block *, id_count);
	g_autofree uint32_t *variables = g_new0(uint32_t, id_count);
	struct demotion d = { flow, flow->module, regions, variables, id_count };

	for_each(struct block, block, flow->blocks) {
		for_each(struct instruction, instruction, block->body) {
			if (instruction->result)
				regions[instruction->result] = block->region;
			if (instruction->op == SpvOpPhi)
				demote_phi(flow, instruction);
		}
	}
	if (flow->module->error)
		return;
	for_each(struct block, block, flow->blocks)
		if (block->region)
			import_values(&d, block);
	for_each(struct block, block, flow->blocks)
		export_values(&d, block);
}
