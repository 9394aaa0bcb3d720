// SPDX-License-Identifier: MIT
#include "vulkan/compiler/emit.h"

void emit_label(struct module *module, uint32_t label)
{
	module_add(module, SECTION_CODE, SpvOpLabel, 0, label, NULL, 0);
}

void emit_bare(struct module *module, SpvOp op)
{
	module_add(module, SECTION_CODE, op, 0, 0, NULL, 0);
}

void emit_unchanged(struct module *module, struct instruction *instruction)
{
	g_ptr_array_add(module->sections[SECTION_CODE], instruction);
}

void emit_replacement(struct module *module, const struct instruction *original, uint32_t value)
{
	module_add(module, SECTION_CODE, SpvOpCopyObject, type_of(module, value), original->result,
		   WORDS(value));
}

static uint32_t type_unsigned(struct module *module, uint32_t bits)
{
	return module_declare(module, SpvOpTypeInt, 0, WORDS(bits, 0));
}

uint32_t type_bool(struct module *module)
{
	return module_declare(module, SpvOpTypeBool, 0, NULL, 0);
}

uint32_t type_u32(struct module *module)
{
	return type_unsigned(module, 32);
}

uint32_t type_u64(struct module *module)
{
	return type_unsigned(module, 64);
}

uint32_t type_pointer(struct module *module, SpvStorageClass class, uint32_t pointee)
{
	return module_declare(module, SpvOpTypePointer, 0, WORDS(class, pointee));
}

uint32_t constant_u32(struct module *module, uint32_t value)
{
	return module_declare(module, SpvOpConstant, type_u32(module), WORDS(value));
}

uint32_t constant_u64(struct module *module, uint64_t value)
{
	return module_declare(module, SpvOpConstant, type_u64(module), WORDS(value, value >> 32));
}

uint32_t array_length(struct module *module, const struct instruction *array_type)
{
	const struct instruction *length = definition(module, array_type->operands[1]);

	if (length->op == SpvOpConstant)
		return length->operands[0];
	module_fail(module, "the length of array type %%%u cannot be worked out",
		    array_type->result);
	return 1;
}

const struct instruction *innermost_type(const struct module *module, uint32_t type)
{
	const struct instruction *inner = definition(module, type);

	while (inner->op == SpvOpTypeArray || inner->op == SpvOpTypeRuntimeArray)
		inner = definition(module, inner->operands[0]);
	return inner;
}

bool is_opaque(const struct module *module, uint32_t type)
{
	const struct instruction *inner = innermost_type(module, type);

	if (inner->op == SpvOpTypePointer)
		return inner->operands[0] != SpvStorageClassPhysicalStorageBuffer;
	return inner->op == SpvOpTypeImage || inner->op == SpvOpTypeSampler ||
	       inner->op == SpvOpTypeSampledImage;
}

uint32_t emit_load(struct module *module, uint32_t pointer)
{
	return EMIT(module, SpvOpLoad, pointee_of(module, pointer), pointer);
}

uint32_t emit_bitcast(struct module *module, uint32_t type, uint32_t value)
{
	return type_of(module, value) == type ? value : EMIT(module, SpvOpBitcast, type, value);
}

uint32_t emit_to_word(struct module *module, uint32_t value)
{
	const struct instruction *type = definition(module, type_of(module, value));
	uint32_t word = type_u32(module);

	if (type->op == SpvOpTypeBool)
		return EMIT(module, SpvOpSelect, word, value, constant_u32(module, 1),
			    constant_u32(module, 0));
	if (type->operands[0] == 32)
		return emit_bitcast(module, word, value);
	if (type->op == SpvOpTypeInt)
		return EMIT(module, SpvOpUConvert, word, value);
	value = EMIT(module, SpvOpFConvert, module_declare(module, SpvOpTypeFloat, 0, WORDS(32)),
		     value);
	return emit_bitcast(module, word, value);
}

uint32_t emit_offset(struct module *module, uint32_t address, uint32_t offset)
{
	uint32_t wide = EMIT(module, SpvOpUConvert, type_u64(module), offset);

	return EMIT(module, SpvOpIAdd, type_u64(module), address, wide);
}

uint32_t emit_comparison(struct module *module, SpvOp op, uint32_t value, uint32_t constant)
{
	return EMIT(module, op, type_bool(module), value, constant_u32(module, constant));
}

uint32_t emit_if(struct module *module, uint32_t condition, uint32_t then)
{
	uint32_t end = module_new_id(module);

	EMIT_VOID(module, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
	EMIT_VOID(module, SpvOpBranchConditional, condition, then, end);
	return end;
}

void emit_fall_into(struct module *module, uint32_t label)
{
	EMIT_VOID(module, SpvOpBranch, label);
	emit_label(module, label);
}
