// SPDX-License-Identifier: MIT
/* Reading, editing and writing SPIR-V modules. */
#include "vulkan/compiler/module.h"

#include <spirv-tools/libspirv.h>

#include "vulkan/frame.h"

#define SPIRV_1_4 0x10400

void module_fail(struct module *module, const char *format, ...)
{
	va_list arguments;

	if (module->error)
		return;
	va_start(arguments, format);
	module->error = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

uint32_t module_new_id(struct module *module)
{
	g_ptr_array_add(module->definitions, NULL);
	return module->definitions->len - 1;
}

struct instruction *module_new(struct module *module, SpvOp op, uint32_t type, uint32_t result,
			       const uint32_t *operands, uint32_t count)
{
	struct instruction *instruction = arena_alloc(
		module->arena, sizeof(*instruction) + count * (sizeof(*operands) + sizeof(bool)));
	uint32_t *copy = (uint32_t *)(instruction + 1);

	*instruction =
		(struct instruction){ op, type, result, count, copy, (bool *)(copy + count) };
	for (uint32_t i = 0; i < count; i++) {
		copy[i] = operands[i];
		instruction->is_id[i] = true;
	}
	if (result)
		module->definitions->pdata[result] = instruction;
	return instruction;
}

struct instruction *module_add(struct module *module, enum section section, SpvOp op, uint32_t type,
			       uint32_t result, const uint32_t *operands, uint32_t count)
{
	struct instruction *instruction = module_new(module, op, type, result, operands, count);

	g_ptr_array_add(module->sections[section], instruction);
	return instruction;
}

GPtrArray *module_take(struct module *module, enum section section)
{
	GPtrArray *instructions = module->sections[section];

	module->sections[section] = g_ptr_array_new();
	return instructions;
}

static enum section section_of(const struct module *module, SpvOp op)
{
	switch (op) {
	case SpvOpCapability:
		return SECTION_CAPABILITIES;
	case SpvOpExtension:
		return SECTION_EXTENSIONS;
	case SpvOpExtInstImport:
		return SECTION_IMPORTS;
	case SpvOpMemoryModel:
		return SECTION_MEMORY_MODEL;
	case SpvOpEntryPoint:
		return SECTION_ENTRY_POINTS;
	case SpvOpExecutionMode:
	case SpvOpExecutionModeId:
		return SECTION_MODES;
	case SpvOpSourceContinued ... SpvOpString:
	case SpvOpModuleProcessed:
		return SECTION_DEBUG;
	case SpvOpDecorate ... SpvOpGroupMemberDecorate:
	case SpvOpDecorateId:
	case SpvOpDecorateString:
	case SpvOpMemberDecorateString:
		return SECTION_ANNOTATIONS;
	default:
		return op == SpvOpFunction || module->sections[SECTION_CODE]->len ? SECTION_CODE :
										    SECTION_GLOBALS;
	}
}

static spv_result_t parse_header(void *context, spv_endianness_t endianness G_GNUC_UNUSED,
				 uint32_t magic G_GNUC_UNUSED, uint32_t version,
				 uint32_t generator G_GNUC_UNUSED, uint32_t bound,
				 uint32_t schema G_GNUC_UNUSED)
{
	struct module *module = context;

	module->version = version;
	g_ptr_array_set_size(module->definitions, bound);
	return SPV_SUCCESS;
}

static spv_result_t parse_instruction(void *context, const spv_parsed_instruction_t *parsed)
{
	struct module *module = context;
	uint32_t first = 1 + !!parsed->type_id + !!parsed->result_id;
	struct instruction *instruction = module_add(
		module, section_of(module, parsed->opcode), parsed->opcode, parsed->type_id,
		parsed->result_id, parsed->words + first, parsed->num_words - first);

	memset(instruction->is_id, 0, instruction->count * sizeof(bool));
	for (uint32_t i = 0; i < parsed->num_operands; i++) {
		const spv_parsed_operand_t *operand = &parsed->operands[i];

		if (operand->type == SPV_OPERAND_TYPE_ID ||
		    operand->type == SPV_OPERAND_TYPE_SCOPE_ID ||
		    operand->type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID)
			instruction->is_id[operand->offset - first] = true;
		if (operand->type == SPV_OPERAND_TYPE_SCOPE_ID)
			g_ptr_array_add(module->scopes,
					&instruction->operands[operand->offset - first]);
	}
	return SPV_SUCCESS;
}

struct module *module_parse(GBytes *binary)
{
	spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
	struct module *module = g_new0(struct module, 1);

	for (int i = 0; i < SECTION_COUNT; i++)
		module->sections[i] = g_ptr_array_new();
	module->definitions = g_ptr_array_new();
	module->declared = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						 (GDestroyNotify)g_bytes_unref, NULL);
	module->scopes = g_ptr_array_new();
	module->arena = arena_new();
	if (spvBinaryParse(context, module, g_bytes_get_data(binary, NULL),
			   g_bytes_get_size(binary) / 4, parse_header, parse_instruction, NULL))
		module_fail(module, "the SPIR-V cannot be parsed");
	spvContextDestroy(context);
	return module;
}

void module_free(struct module *module)
{
	for (int i = 0; i < SECTION_COUNT; i++)
		g_ptr_array_unref(module->sections[i]);
	g_ptr_array_unref(module->definitions);
	g_hash_table_unref(module->declared);
	g_ptr_array_unref(module->scopes);
	g_ptr_array_unref(module->arena);
	g_free(module->error);
	g_free(module);
}

static void write_instruction(GArray *words, const struct instruction *instruction)
{
	uint32_t length = 1 + !!instruction->type + !!instruction->result + instruction->count;

	g_array_append_vals(words, WORDS(length << SpvWordCountShift | instruction->op));
	g_array_append_vals(words, &instruction->type, !!instruction->type);
	g_array_append_vals(words, &instruction->result, !!instruction->result);
	g_array_append_vals(words, instruction->operands, instruction->count);
}

GBytes *module_write(const struct module *module)
{
	g_autofree bool *defined = g_new0(bool, module->definitions->len);
	GArray *words = g_array_new(false, false, sizeof(uint32_t));
	size_t size;

	for (int i = 0; i < SECTION_COUNT; i++)
		for_each(const struct instruction, instruction, module->sections[i])
			defined[instruction->result] |= instruction->op != SpvOpNop;

	g_array_append_vals(words,
			    WORDS(SpvMagicNumber, module->version, 0, module->definitions->len, 0));
	for (int i = 0; i < SECTION_COUNT; i++) {
		for_each(const struct instruction, instruction, module->sections[i]) {
			bool orphan = i == SECTION_ANNOTATIONS && instruction->count &&
				      !defined[instruction->operands[0]];

			if (instruction->op != SpvOpNop && !orphan)
				write_instruction(words, instruction);
		}
	}
	size = words->len * sizeof(uint32_t);
	return g_bytes_new_take(g_array_free(words, false), size);
}

static struct instruction *find(const struct module *module, enum section section, SpvOp op,
				const uint32_t *operands, uint32_t count)
{
	for_each(struct instruction, other, module->sections[section])
		if (other->op == op && other->count >= count &&
		    (!count || !memcmp(other->operands, operands, count * sizeof(*operands))))
			return other;
	return NULL;
}

uint32_t module_declare(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands,
			uint32_t count)
{
	uint32_t words[5] = { op, type };
	struct instruction *found;
	g_autoptr(GBytes) key = NULL;

	g_assert(count <= 3);
	for (uint32_t i = 0; i < count; i++)
		words[2 + i] = operands[i];
	key = g_bytes_new(words, (2 + count) * sizeof(*words));
	found = g_hash_table_lookup(module->declared, key);
	if (found)
		return found->result;

	/* SPIR-V allows a constant to be declared twice, but not a type. */
	if (!type)
		found = find(module, SECTION_GLOBALS, op, operands, count);
	if (!found || found->count != count)
		found = module_add(module, SECTION_GLOBALS, op, type, module_new_id(module),
				   operands, count);
	g_hash_table_insert(module->declared, g_bytes_ref(key), found);
	return found->result;
}

void module_add_capability(struct module *module, SpvCapability capability)
{
	if (!find(module, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability)))
		module_add(module, SECTION_CAPABILITIES, SpvOpCapability, 0, 0, WORDS(capability));
}

void module_add_extension(struct module *module, const char *name)
{
	uint32_t words[16] = { 0 };
	uint32_t count = g_strlcpy((char *)words, name, sizeof(words)) / 4 + 1;

	if (!find(module, SECTION_EXTENSIONS, SpvOpExtension, words, count))
		module_add(module, SECTION_EXTENSIONS, SpvOpExtension, 0, 0, words, count);
}

struct instruction *module_decoration(const struct module *module, uint32_t id,
				      SpvDecoration decoration)
{
	return find(module, SECTION_ANNOTATIONS, SpvOpDecorate, WORDS(id, decoration));
}

bool *module_used_ids(const struct module *module)
{
	bool *used = g_new0(bool, module->definitions->len);

	for_each(const struct instruction, instruction, module->sections[SECTION_CODE])
		for (uint32_t i = 0; i < instruction->count; i++)
			if (instruction->is_id[i] && definition(module, instruction->operands[i]))
				used[instruction->operands[i]] = true;
	return used;
}

static void append_interface(const struct module *module, GArray *operands)
{
	g_autofree bool *used = module_used_ids(module);

	for_each(const struct instruction, global, module->sections[SECTION_GLOBALS])
		if (global->op == SpvOpVariable && used[global->result] &&
		    (module->version >= SPIRV_1_4 || global->operands[0] == SpvStorageClassInput))
			g_array_append_vals(operands, &global->result, 1);
}

void module_set_kernel_entry(struct module *module, uint32_t function)
{
	g_autoptr(GArray) operands = g_array_new(false, false, sizeof(uint32_t));
	static const char name[8] = "main";

	g_array_append_vals(operands, WORDS(SpvExecutionModelGLCompute, function));
	g_array_append_vals(operands, name, sizeof(name) / 4);
	append_interface(module, operands);
	g_ptr_array_set_size(module->sections[SECTION_ENTRY_POINTS], 0);
	module_add(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, 0, 0,
		   &g_array_index(operands, uint32_t, 0), operands->len);

	/* Other modes, such as those for rounding, stay. */
	for_each(struct instruction, mode, module->sections[SECTION_MODES])
		if (mode->operands[1] == SpvExecutionModeLocalSize ||
		    mode->operands[1] == SpvExecutionModeLocalSizeId)
			mode->op = SpvOpNop;
	module_add(module, SECTION_MODES, SpvOpExecutionMode, 0, 0,
		   WORDS(function, SpvExecutionModeLocalSize, KERNEL_GROUP_SIZE, 1, 1));
}
