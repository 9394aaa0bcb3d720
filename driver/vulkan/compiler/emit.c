/* SPDX-License-Identifier: MIT */
/* Appending code to a module. */
#include "vulkan/compiler/emit.h"

#include "vulkan/frame.h"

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

static uint32_t emit_bitcast(struct module *module, uint32_t type, uint32_t value)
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

static uint32_t emit_from_word(struct module *module, const struct instruction *type, uint32_t word)
{
	if (type->op == SpvOpTypeBool)
		return EMIT(module, SpvOpINotEqual, type->result, word, constant_u32(module, 0));
	if (type->operands[0] == 32)
		return emit_bitcast(module, type->result, word);
	if (type->op == SpvOpTypeInt)
		return EMIT(module, SpvOpSConvert, type->result, word);
	word = emit_bitcast(module, module_declare(module, SpvOpTypeFloat, 0, WORDS(32)), word);
	return EMIT(module, SpvOpFConvert, type->result, word);
}

uint32_t emit_offset(struct module *module, uint32_t address, uint32_t offset)
{
	uint32_t wide = EMIT(module, SpvOpUConvert, type_u64(module), offset);

	return EMIT(module, SpvOpIAdd, type_u64(module), address, wide);
}

static bool is_composite(const struct instruction *type)
{
	return type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray ||
	       type->op == SpvOpTypeMatrix || type->op == SpvOpTypeVector;
}

static bool is_wide(const struct instruction *scalar_type)
{
	return scalar_type->op == SpvOpTypePointer ||
	       (scalar_type->op != SpvOpTypeBool && scalar_type->operands[0] == 64);
}

static uint32_t member_count(struct module *module, const struct instruction *type)
{
	if (type->op == SpvOpTypeStruct)
		return type->count;
	return type->op == SpvOpTypeArray ? array_length(module, type) : type->operands[1];
}

static uint32_t member_type(const struct instruction *type, uint32_t index)
{
	return type->operands[type->op == SpvOpTypeStruct ? index : 0];
}

uint32_t packed_size(struct module *module, uint32_t type_id)
{
	const struct instruction *type = definition(module, type_id);
	uint64_t size = 0;

	if (is_opaque(module, type_id))
		module_fail(module, "a variable that holds a pointer, image or sampler is not "
				    "supported across a ray-tracing instruction");
	else if (!is_composite(type))
		size = is_wide(type) ? 8 : 4;
	else if (type->op != SpvOpTypeStruct)
		size = (uint64_t)member_count(module, type) *
		       packed_size(module, type->operands[0]);
	else
		for (uint32_t i = 0; i < type->count && !module->error; i++)
			size += packed_size(module, type->operands[i]);
	if (size > MAX_FRAME_BYTES)
		module_fail(module, "a payload or live variable is larger than %d bytes",
			    MAX_FRAME_BYTES);
	return module->error ? 0 : size;
}

static uint32_t emit_pointer(struct module *module, uint32_t pointee, uint32_t address,
			     uint32_t offset)
{
	address = EMIT(module, SpvOpIAdd, type_u64(module), address, constant_u64(module, offset));
	return EMIT(module, SpvOpConvertUToPtr,
		    type_pointer(module, SpvStorageClassPhysicalStorageBuffer, pointee), address);
}

/* A wide scalar moves as two words, since it is only aligned to four bytes. */
static uint32_t type_word_pair(struct module *module)
{
	return module_declare(module, SpvOpTypeVector, 0, WORDS(type_u32(module), 2));
}

static uint32_t unpack_scalar(struct module *module, const struct instruction *type,
			      uint32_t address, uint32_t offset)
{
	uint32_t stored = is_wide(type) ? type_word_pair(module) : type_u32(module);
	uint32_t pointer = emit_pointer(module, stored, address, offset);
	uint32_t value = EMIT(module, SpvOpLoad, stored, pointer, SpvMemoryAccessAlignedMask, 4);

	if (!is_wide(type))
		return emit_from_word(module, type, value);
	if (type->op != SpvOpTypePointer)
		return emit_bitcast(module, type->result, value);
	value = emit_bitcast(module, type_u64(module), value);
	return EMIT(module, SpvOpConvertUToPtr, type->result, value);
}

static void pack_scalar(struct module *module, const struct instruction *type, uint32_t value,
			uint32_t address, uint32_t offset)
{
	uint32_t pointer;

	if (type->op == SpvOpTypePointer)
		value = EMIT(module, SpvOpConvertPtrToU, type_u64(module), value);
	value = is_wide(type) ? emit_bitcast(module, type_word_pair(module), value) :
				emit_to_word(module, value);
	pointer = emit_pointer(module, type_of(module, value), address, offset);
	EMIT_VOID(module, SpvOpStore, pointer, value, SpvMemoryAccessAlignedMask, 4);
}

uint32_t emit_unpack(struct module *module, uint32_t type_id, uint32_t address, uint32_t offset)
{
	const struct instruction *type = definition(module, type_id);
	g_autofree uint32_t *members = NULL;
	uint32_t count;

	if (!packed_size(module, type_id))
		return module_declare(module, SpvOpUndef, type_id, NULL, 0);
	if (!is_composite(type))
		return unpack_scalar(module, type, address, offset);

	count = member_count(module, type);
	members = g_new(uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		members[i] = emit_unpack(module, member_type(type, i), address, offset);
		offset += packed_size(module, member_type(type, i));
	}
	return module_add(module, SECTION_CODE, SpvOpCompositeConstruct, type_id,
			  module_new_id(module), members, count)
		->result;
}

void emit_pack(struct module *module, uint32_t value, uint32_t address, uint32_t offset)
{
	const struct instruction *type = definition(module, type_of(module, value));

	if (!packed_size(module, type->result))
		return;
	if (!is_composite(type)) {
		pack_scalar(module, type, value, address, offset);
		return;
	}
	for (uint32_t i = 0; i < member_count(module, type); i++) {
		uint32_t member =
			EMIT(module, SpvOpCompositeExtract, member_type(type, i), value, i);

		emit_pack(module, member, address, offset);
		offset += packed_size(module, member_type(type, i));
	}
}
