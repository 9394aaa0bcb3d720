// SPDX-License-Identifier: MIT
/* Narrows a module to one entry point, with its specialization constants set. */
#include "vulkan/compiler/passes.h"

#define MAX_INLINED_INSTRUCTIONS (1u << 20)

static SpvExecutionModel execution_model(VkShaderStageFlagBits stage)
{
	switch (stage) {
	case VK_SHADER_STAGE_RAYGEN_BIT_KHR:
		return SpvExecutionModelRayGenerationKHR;
	case VK_SHADER_STAGE_INTERSECTION_BIT_KHR:
		return SpvExecutionModelIntersectionKHR;
	case VK_SHADER_STAGE_ANY_HIT_BIT_KHR:
		return SpvExecutionModelAnyHitKHR;
	case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR:
		return SpvExecutionModelClosestHitKHR;
	case VK_SHADER_STAGE_MISS_BIT_KHR:
		return SpvExecutionModelMissKHR;
	case VK_SHADER_STAGE_CALLABLE_BIT_KHR:
		return SpvExecutionModelCallableKHR;
	default:
		return SpvExecutionModelGLCompute;
	}
}

static void set_constant(const struct module *module, struct instruction *constant,
			 const void *data, size_t size)
{
	const struct instruction *type = definition(module, constant->type);
	uint64_t value = 0;

	memcpy(&value, data, MIN(size, sizeof(value)));
	if (constant->op != SpvOpSpecConstant) {
		constant->op = value ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
		return;
	}
	/* The literal of a narrow signed integer is sign-extended. */
	if (type->op == SpvOpTypeInt && type->operands[1] && type->operands[0] < 32 &&
	    value >> (type->operands[0] - 1))
		value |= UINT64_MAX << type->operands[0];
	memcpy(constant->operands, &value, constant->count * sizeof(uint32_t));
}

static void specialize(struct module *module, const VkSpecializationInfo *info)
{
	for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
		const VkSpecializationMapEntry *entry = &info->pMapEntries[i];

		if (entry->offset > info->dataSize ||
		    entry->size > info->dataSize - entry->offset) {
			module_fail(module, "specialization constant %u lies outside its data",
				    entry->constantID);
			return;
		}
		for_each(const struct instruction, note, module->sections[SECTION_ANNOTATIONS])
			if (note->op == SpvOpDecorate && note->operands[1] == SpvDecorationSpecId &&
			    note->operands[2] == entry->constantID)
				set_constant(module, definition(module, note->operands[0]),
					     (const char *)info->pData + entry->offset,
					     entry->size);
	}
}

/*
 * A few functions that each call the next twice would inline to more than memory holds. @sizes has
 * the results so far, by id. The validator has ruled out recursion.
 */
static uint32_t inlined_size(const struct module *module, uint32_t function, uint32_t *sizes)
{
	GPtrArray *code = module->sections[SECTION_CODE];
	guint next = 0;

	if (sizes[function])
		return sizes[function];
	g_ptr_array_find(code, definition(module, function), &next);
	for (;;) {
		const struct instruction *instruction = code->pdata[next++];
		uint32_t size = 1;

		if (instruction->op == SpvOpFunctionEnd ||
		    sizes[function] > MAX_INLINED_INSTRUCTIONS)
			return MIN(sizes[function], MAX_INLINED_INSTRUCTIONS + 1);
		if (instruction->op == SpvOpFunctionCall)
			size = inlined_size(module, instruction->operands[0], sizes);
		sizes[function] += size;
	}
}

void select_entry_point(struct compilation *c, const VkPipelineShaderStageCreateInfo *stage)
{
	struct module *module = c->module;
	g_autofree uint32_t *sizes = g_new0(uint32_t, module->definitions->len);

	c->model = execution_model(stage->stage);
	for_each(struct instruction, entry, module->sections[SECTION_ENTRY_POINTS]) {
		if (entry->operands[0] == c->model &&
		    !strcmp((const char *)&entry->operands[2], stage->pName))
			c->function = entry->operands[1];
		else
			entry->op = SpvOpNop;
	}
	if (!c->function)
		module_fail(module, "its module has no entry point of that name for that stage");
	else if (inlined_size(module, c->function, sizes) > MAX_INLINED_INSTRUCTIONS)
		module_fail(module, "with its functions inlined it has more than %u instructions",
			    MAX_INLINED_INSTRUCTIONS);
	for_each(struct instruction, mode, module->sections[SECTION_MODES])
		if (mode->operands[0] != c->function)
			mode->op = SpvOpNop;
	for_each(struct instruction, instruction, module->sections[SECTION_CODE])
		if (instruction->op == SpvOpFunction)
			instruction->operands[0] &= ~SpvFunctionControlDontInlineMask;
	specialize(module, stage->pSpecializationInfo);
}
