// SPDX-License-Identifier: MIT
/*
 * Invocations are regrouped whenever they park. So an index into a descriptor array that was the
 * same throughout a workgroup, such as a loop counter, may now differ, and the driver must be told.
 */
#include "vulkan/compiler/passes.h"

static bool indexes_descriptors(const struct module *module, const struct instruction *instruction)
{
	const struct instruction *base;
	uint32_t pointee;

	if (!is_access_chain(instruction) || instruction->count < 2)
		return false;
	base = definition(module, instruction->operands[0]);
	pointee = pointee_of(module, base->result);
	return base->op == SpvOpVariable && innermost_type(module, pointee)->result != pointee &&
	       definition(module, instruction->operands[1])->op != SpvOpConstant &&
	       module_decoration(module, base->result, SpvDecorationBinding);
}

static bool passes_descriptor_on(const struct module *module, const struct instruction *instruction,
				 const bool *marked)
{
	if (!instruction->type || !is_opaque(module, instruction->type))
		return false;
	for (uint32_t i = 0; i < instruction->count; i++)
		if (instruction->is_id[i] && marked[instruction->operands[i]])
			return true;
	return false;
}

void mark_non_uniform_indexing(struct module *module)
{
	static const SpvCapability capabilities[] = {
		SpvCapabilityShaderNonUniform,
		SpvCapabilityUniformBufferArrayNonUniformIndexing,
		SpvCapabilitySampledImageArrayNonUniformIndexing,
		SpvCapabilityStorageBufferArrayNonUniformIndexing,
		SpvCapabilityStorageImageArrayNonUniformIndexing,
	};
	g_autofree bool *marked = g_new0(bool, module->definitions->len);
	bool any = false;

	for_each(const struct instruction, instruction, module->sections[SECTION_CODE]) {
		if (!indexes_descriptors(module, instruction) &&
		    !passes_descriptor_on(module, instruction, marked))
			continue;
		any = marked[instruction->result] = true;
		if (!module_decoration(module, instruction->result, SpvDecorationNonUniform))
			module_add(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
				   WORDS(instruction->result, SpvDecorationNonUniform));
	}
	if (!any)
		return;
	module_add_extension(module, "SPV_EXT_descriptor_indexing");
	for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
		module_add_capability(module, capabilities[i]);
}
