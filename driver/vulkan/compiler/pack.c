// SPDX-License-Identifier: MIT
/* Taking values apart into words of the workspace, and putting them together again. */
#include "vulkan/compiler/pack.h"

#include "vulkan/frame.h"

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

static uint32_t type_word_pair(struct module *module)
{
	return module_declare(module, SpvOpTypeVector, 0, WORDS(type_u32(module), 2));
}

static uint32_t emit_pointer(const struct packer *packer, uint32_t pointee, uint32_t offset)
{
	struct module *module = packer->module;
	uint32_t address = EMIT(module, SpvOpIAdd, type_u64(module), packer->address,
				constant_u64(module, offset));

	return EMIT(module, SpvOpConvertUToPtr,
		    type_pointer(module, SpvStorageClassPhysicalStorageBuffer, pointee), address);
}

static uint32_t load(const struct packer *packer, uint32_t type, uint32_t offset)
{
	uint32_t pointer = emit_pointer(packer, type, offset);

	return EMIT(packer->module, SpvOpLoad, type, pointer, SpvMemoryAccessAlignedMask,
		    packed_size(packer->module, type));
}

static void store(const struct packer *packer, uint32_t value, uint32_t offset)
{
	uint32_t type = type_of(packer->module, value),
		 pointer = emit_pointer(packer, type, offset);

	EMIT_VOID(packer->module, SpvOpStore, pointer, value, SpvMemoryAccessAlignedMask,
		  packed_size(packer->module, type));
}

static uint32_t join_words(struct module *module, uint32_t low, uint32_t high)
{
	uint32_t pair = EMIT(module, SpvOpCompositeConstruct, type_word_pair(module), low, high);

	return emit_bitcast(module, type_u64(module), pair);
}

static uint32_t unpack_word(struct packer *packer, uint32_t offset)
{
	struct module *module = packer->module;
	uint32_t start = offset - offset % PAIR_BYTES;

	if (!packer->held || packer->held_offset != start) {
		packer->held = emit_bitcast(module, type_word_pair(module),
					    load(packer, type_u64(module), start));
		packer->held_offset = start;
	}
	return EMIT(module, SpvOpCompositeExtract, type_u32(module), packer->held, offset != start);
}

static uint32_t unpack_scalar(struct packer *packer, const struct instruction *type,
			      uint32_t offset)
{
	struct module *module = packer->module;
	uint32_t value = unpack_word(packer, offset);

	if (!is_wide(type))
		return emit_from_word(module, type, value);
	value = join_words(module, value, unpack_word(packer, offset + 4));
	if (type->op == SpvOpTypePointer)
		return EMIT(module, SpvOpConvertUToPtr, type->result, value);
	return emit_bitcast(module, type->result, value);
}

uint32_t unpack(struct packer *packer, uint32_t type_id, uint32_t offset)
{
	struct module *module = packer->module;
	const struct instruction *type = definition(module, type_id);
	g_autofree uint32_t *members = NULL;
	uint32_t count;

	if (!packed_size(module, type_id))
		return module_declare(module, SpvOpUndef, type_id, NULL, 0);
	if (!is_composite(type))
		return unpack_scalar(packer, type, offset);

	count = member_count(module, type);
	members = g_new(uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		members[i] = unpack(packer, member_type(type, i), offset);
		offset += packed_size(module, member_type(type, i));
	}
	return module_add(module, SECTION_CODE, SpvOpCompositeConstruct, type_id,
			  module_new_id(module), members, count)
		->result;
}

void finish_packing(struct packer *packer)
{
	if (packer->held)
		store(packer, packer->held, packer->held_offset);
	packer->held = 0;
}

static void pack_word(struct packer *packer, uint32_t word, uint32_t offset)
{
	if (packer->held && offset % PAIR_BYTES && offset == packer->held_offset + 4) {
		packer->held = join_words(packer->module, packer->held, word);
		finish_packing(packer);
		return;
	}
	finish_packing(packer);
	packer->held = word;
	packer->held_offset = offset;
}

static void pack_scalar(struct packer *packer, const struct instruction *type, uint32_t value,
			uint32_t offset)
{
	struct module *module = packer->module;

	if (!is_wide(type)) {
		pack_word(packer, emit_to_word(module, value), offset);
		return;
	}
	if (type->op == SpvOpTypePointer)
		value = EMIT(module, SpvOpConvertPtrToU, type_u64(module), value);
	value = emit_bitcast(module, type_word_pair(module), value);
	for (uint32_t i = 0; i < 2; i++)
		pack_word(packer, EMIT(module, SpvOpCompositeExtract, type_u32(module), value, i),
			  offset + 4 * i);
}

void pack(struct packer *packer, uint32_t value, uint32_t offset)
{
	struct module *module = packer->module;
	const struct instruction *type = definition(module, type_of(module, value));

	if (!packed_size(module, type->result))
		return;
	if (!is_composite(type)) {
		pack_scalar(packer, type, value, offset);
		return;
	}
	for (uint32_t i = 0; i < member_count(module, type); i++) {
		pack(packer, EMIT(module, SpvOpCompositeExtract, member_type(type, i), value, i),
		     offset);
		offset += packed_size(module, member_type(type, i));
	}
}

uint32_t emit_unpack(struct module *module, uint32_t type_id, uint32_t address, uint32_t offset)
{
	const struct instruction *type = definition(module, type_id);
	struct packer packer = PACKER(module, address);

	if (is_composite(type) || packed_size(module, type_id) != 4)
		return unpack(&packer, type_id, offset);
	return emit_from_word(module, type, load(&packer, type_u32(module), offset));
}

void emit_pack(struct module *module, uint32_t value, uint32_t address, uint32_t offset)
{
	struct packer packer = PACKER(module, address);

	pack(&packer, value, offset);
	finish_packing(&packer);
}
