// SPDX-License-Identifier: MIT
/* Turns ray-tracing instructions into accesses to frames, and requests to the host. */
#include "vulkan/compiler/passes.h"

struct lowering {
	struct compilation *c;
	struct module *module;
	const struct interface *interface;
	uint32_t park;		/* the empty function */
	GHashTable *query_sets; /* from a former pointer to ray queries to the type it pointed to */
};

static uint32_t type_void(struct module *module)
{
	return module_declare(module, SpvOpTypeVoid, 0, NULL, 0);
}

static uint32_t emit_park_function(struct module *module)
{
	uint32_t signature = module_declare(module, SpvOpTypeFunction, 0,
					    WORDS(type_void(module), type_u32(module)));
	uint32_t function = EMIT(module, SpvOpFunction, type_void(module),
				 SpvFunctionControlMaskNone, signature);

	module_add(module, SECTION_CODE, SpvOpFunctionParameter, type_u32(module),
		   module_new_id(module), NULL, 0);
	emit_label(module, module_new_id(module));
	emit_bare(module, SpvOpReturn);
	emit_bare(module, SpvOpFunctionEnd);
	return function;
}

static void park(struct lowering *l, enum request request)
{
	(void)EMIT(l->module, SpvOpFunctionCall, type_void(l->module), l->park,
		   constant_u32(l->module, request));
}

static void set_frame_field(struct lowering *l, size_t field, uint32_t value)
{
	emit_pack(l->module, value, emit_address(l->c, PLACE_FRAME), field);
}

static void take_answer(struct lowering *l, const struct instruction *instruction)
{
	emit_replacement(l->module, instruction,
			 emit_unpack(l->module, instruction->type, emit_address(l->c, PLACE_FRAME),
				     offsetof(struct frame, answer)));
}

/* Copies between @variable and the memory at @offset from @place. */
static void copy_out(struct lowering *l, uint32_t variable, enum place place, size_t offset)
{
	uint32_t value = emit_load(l->module, variable);

	emit_pack(l->module, value, emit_address(l->c, place), offset);
}

static void copy_in(struct lowering *l, uint32_t variable, enum place place, size_t offset)
{
	uint32_t value = emit_unpack(l->module, pointee_of(l->module, variable),
				     emit_address(l->c, place), offset);

	EMIT_VOID(l->module, SpvOpStore, variable, value);
}

static void note_payload(struct lowering *l, uint32_t variable)
{
	uint32_t size = packed_size(l->module, pointee_of(l->module, variable));

	l->c->layout->payload_size = MAX(l->c->layout->payload_size, size);
}

static void park_with_payload(struct lowering *l, enum request request, uint32_t payload)
{
	note_payload(l, payload);
	copy_out(l, payload, PLACE_OUTGOING, 0);
	park(l, request);
	copy_in(l, payload, PLACE_OUTGOING, 0);
}

static void emit_prologue(struct lowering *l)
{
	const struct interface *interface = l->interface;
	struct module *module = l->module;

	if (interface->incoming) {
		note_payload(l, interface->incoming);
		copy_in(l, interface->incoming, PLACE_INCOMING, 0);
	}
	if (interface->attributes &&
	    packed_size(module, pointee_of(module, interface->attributes)) > 4 * ATTRIBUTE_WORDS)
		module_fail(module, "its hit attributes are larger than %d bytes",
			    MAX_ATTRIBUTE_BYTES);
	if (interface->attributes && l->c->model != SpvExecutionModelIntersectionKHR)
		copy_in(l, interface->attributes, PLACE_HIT,
			offsetof(struct intersection, attributes));
	if (interface->record) {
		uint32_t address =
			emit_unpack(module, type_u64(module), emit_address(l->c, PLACE_FRAME),
				    offsetof(struct frame, record));

		module_add(module, SECTION_CODE, SpvOpConvertUToPtr, interface->record_type,
			   interface->record, WORDS(address));
	}
}

/* The shader is never resumed after such a request, whatever code follows. */
static void park_for_good(struct lowering *l, enum request request)
{
	if (l->interface->incoming)
		copy_out(l, l->interface->incoming, PLACE_INCOMING, 0);
	park(l, request);
}

static void lower_exit(struct lowering *l, enum request request)
{
	park_for_good(l, request);
	emit_bare(l->module, SpvOpReturn);
}

/*
 * @head is the TLAS, flags and mask, and @ray the origin, tmin, direction and tmax. @records is
 * NULL, or the record offset, the record stride and the miss index.
 */
static void start_search(struct module *module, uint32_t search, const uint32_t *head,
			 const uint32_t *records, const uint32_t *ray)
{
	static const uint32_t starts[] = { 8, 12, 16 }; /* of those in struct search_options */
	uint32_t options = emit_to_word(module, head[2]);
	struct packer packer = PACKER(module, search);

	for (size_t i = 0; records && i < G_N_ELEMENTS(starts); i++) {
		uint32_t field = emit_to_word(module, records[i]);

		options =
			EMIT(module, SpvOpBitFieldInsert, type_u32(module), options, field,
			     constant_u32(module, starts[i]), constant_u32(module, 32 - starts[i]));
	}
	pack(&packer, ray[0], offsetof(struct search, ray.origin));
	pack(&packer, ray[1], offsetof(struct search, ray.tmin));
	pack(&packer, ray[2], offsetof(struct search, ray.direction));
	pack(&packer, ray[3], offsetof(struct search, ray.tmax));
	pack(&packer, head[1], offsetof(struct search, flags));
	pack(&packer, options, offsetof(struct search, options));
	pack(&packer, head[0], offsetof(struct search, tlas));
	finish_packing(&packer);
}

static void lower_trace(struct lowering *l, const uint32_t *operands)
{
	uint32_t search = emit_search_address(l->c, constant_u32(l->module, 0));

	start_search(l->module, search, operands, &operands[3], &operands[6]);
	park_with_payload(l, REQUEST_TRACE, operands[10]);
}

static void lower_report(struct lowering *l, const struct instruction *report)
{
	if (l->interface->attributes)
		copy_out(l, l->interface->attributes, PLACE_HIT,
			 offsetof(struct intersection, attributes));
	set_frame_field(l, offsetof(struct frame, t), report->operands[0]);
	set_frame_field(l, offsetof(struct frame, index), report->operands[1]);
	park(l, REQUEST_REPORT);
	take_answer(l, report);
}

static void lower_tlas_from_address(struct module *module, const struct instruction *conversion)
{
	uint32_t address = conversion->operands[0];

	if (type_of(module, address) != type_u64(module))
		address = EMIT(module, SpvOpBitcast, type_u64(module), address);
	emit_replacement(module, conversion,
			 EMIT(module, SpvOpCompositeConstruct, conversion->type, address));
}

/* A ray query is a search in the frame, and a pointer to it becomes the number of that search. */

static uint32_t query_count(struct module *module, const struct instruction *type)
{
	uint64_t count = 1;

	for (; type->op == SpvOpTypeArray; type = definition(module, type->operands[0]))
		count = MIN(count * array_length(module, type), MAX_FRAME_BYTES);
	return count;
}

static void lower_variable(struct lowering *l, struct instruction *variable)
{
	struct module *module = l->module;
	struct instruction *pointee = definition(module, pointee_of(module, variable->result));
	uint32_t *search_count = &l->c->layout->search_count;

	if (innermost_type(module, pointee->result)->op != SpvOpTypeRayQueryKHR) {
		emit_unchanged(module, variable);
		return;
	}
	g_hash_table_insert(l->query_sets, GUINT_TO_POINTER(variable->result), pointee);
	module_add(module, SECTION_GLOBALS, SpvOpConstant, type_u32(module), variable->result,
		   WORDS(*search_count));
	*search_count = MIN(*search_count + query_count(module, pointee), MAX_FRAME_BYTES);
}

static void lower_query_chain(struct lowering *l, const struct instruction *chain,
			      struct instruction *type)
{
	struct module *module = l->module;
	uint32_t number = chain->operands[0], u32 = type_u32(module);

	for (uint32_t i = 1; i < chain->count; i++) {
		/* The remainder keeps a bad index inside the frame. */
		uint32_t index = emit_to_word(module, chain->operands[i]);

		index = EMIT(module, SpvOpUMod, u32, index,
			     constant_u32(module, array_length(module, type)));
		type = definition(module, type->operands[0]);
		index = EMIT(module, SpvOpIMul, u32, index,
			     constant_u32(module, query_count(module, type)));
		number = EMIT(module, SpvOpIAdd, u32, number, index);
	}
	emit_replacement(module, chain, number);
	g_hash_table_insert(l->query_sets, GUINT_TO_POINTER(chain->result), type);
}

static void set_search_word(struct module *module, uint32_t search, size_t field, uint32_t value)
{
	emit_pack(module, constant_u32(module, value), search, field);
}

static void lower_query_start(struct lowering *l, const uint32_t *operands)
{
	struct module *module = l->module;
	uint32_t search = emit_search_address(l->c, operands[0]);

	start_search(module, search, &operands[1], NULL, &operands[4]);
	set_search_word(module, search, offsetof(struct search, state), SEARCH_NEW);
	set_search_word(module, search, offsetof(struct search, committed.type),
			SpvRayQueryCommittedIntersectionTypeRayQueryCommittedIntersectionNoneKHR);
}

static void park_query(struct lowering *l, enum request request, uint32_t query)
{
	set_frame_field(l, offsetof(struct frame, index), query);
	park(l, request);
}

/* A built-in is fetched anew for each use, so that it need not be kept while the shader parks. */
static void refresh_built_ins(struct lowering *l, const struct instruction *instruction)
{
	struct module *module = l->module;

	for (uint32_t i = 0; i < instruction->count; i++) {
		uint32_t id = instruction->operands[i], value;
		const struct instruction *note =
			instruction->is_id[i] ? g_hash_table_lookup(l->interface->built_ins,
								    definition(module, id)) :
						NULL;

		if (!note)
			continue;
		value = emit_built_in(l->c, note->operands[2], pointee_of(module, id));
		if (!value)
			module_fail(module,
				    "built-in %u is not supported; nor are any of subgroups",
				    note->operands[2]);
		EMIT_VOID(module, SpvOpStore, id, value);
	}
}

static uint32_t scalar_alignment(const struct module *module, uint32_t type_id)
{
	const struct instruction *type = innermost_type(module, type_id);
	uint32_t largest = 1;

	if (type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat)
		return type->operands[0] / 8;
	if (type->op == SpvOpTypePointer)
		return 8;
	for (uint32_t i = 0; i < type->count; i++) {
		uint32_t member = type->is_id[i] ? scalar_alignment(module, type->operands[i]) : 1;

		largest = MAX(largest, member);
	}
	return largest;
}

/* The shader record is now behind a physical pointer, whose loads must state their alignment. */
static void lower_load(struct module *module, struct instruction *load)
{
	uint32_t pointer = load->operands[0];

	if (is_opaque(module, type_of(module, pointer)) ||
	    (load->count > 1 && load->operands[1] & SpvMemoryAccessAlignedMask))
		emit_unchanged(module, load);
	else
		module_add(module, SECTION_CODE, SpvOpLoad, load->type, load->result,
			   WORDS(pointer, SpvMemoryAccessAlignedMask,
				 scalar_alignment(module, load->type)));
}

static void lower_other(struct lowering *l, struct instruction *instruction)
{
	uint32_t value = emit_query_value(l->c, instruction);
	struct instruction *query_set = NULL;

	if (is_access_chain(instruction))
		query_set = g_hash_table_lookup(l->query_sets,
						GUINT_TO_POINTER(instruction->operands[0]));
	if (value)
		emit_replacement(l->module, instruction, value);
	else if (query_set)
		lower_query_chain(l, instruction, query_set);
	else
		emit_unchanged(l->module, instruction);
}

static void lower_instruction(struct lowering *l, struct instruction *instruction)
{
	const uint32_t *operands = instruction->operands;
	struct module *module = l->module;

	refresh_built_ins(l, instruction);
	switch (instruction->op) {
	case SpvOpReturn:
		lower_exit(l, REQUEST_RETURN);
		break;
	case SpvOpIgnoreIntersectionKHR:
		lower_exit(l, REQUEST_IGNORE_HIT);
		break;
	case SpvOpTerminateRayKHR:
		lower_exit(l, REQUEST_END_SEARCH);
		break;
	case SpvOpIgnoreIntersectionNV:
		park_for_good(l, REQUEST_IGNORE_HIT);
		break;
	case SpvOpTerminateRayNV:
		park_for_good(l, REQUEST_END_SEARCH);
		break;
	case SpvOpTraceRayKHR:
		lower_trace(l, operands);
		break;
	case SpvOpExecuteCallableKHR:
		set_frame_field(l, offsetof(struct frame, index), operands[0]);
		park_with_payload(l, REQUEST_CALL, operands[1]);
		break;
	case SpvOpReportIntersectionKHR:
		lower_report(l, instruction);
		break;
	case SpvOpConvertUToAccelerationStructureKHR:
		lower_tlas_from_address(module, instruction);
		break;
	case SpvOpRayQueryInitializeKHR:
		lower_query_start(l, operands);
		break;
	case SpvOpRayQueryProceedKHR:
		park_query(l, REQUEST_PROCEED, operands[0]);
		take_answer(l, instruction);
		break;
	case SpvOpRayQueryConfirmIntersectionKHR:
		park_query(l, REQUEST_CONFIRM, operands[0]);
		break;
	case SpvOpRayQueryGenerateIntersectionKHR:
		set_frame_field(l, offsetof(struct frame, t), operands[1]);
		park_query(l, REQUEST_GENERATE, operands[0]);
		break;
	case SpvOpRayQueryTerminateKHR:
		set_search_word(module, emit_search_address(l->c, operands[0]),
				offsetof(struct search, state), SEARCH_ENDED);
		break;
	case SpvOpLoad:
		lower_load(module, instruction);
		break;
	case SpvOpAtomicLoad ... SpvOpAtomicXor:
		l->c->layout->has_atomics = true;
		emit_unchanged(module, instruction);
		break;
	case SpvOpFunctionCall:
		module_fail(module, "function %%%u cannot be inlined", operands[0]);
		break;
	case SpvOpControlBarrier:
		module_fail(module, "a workgroup barrier is not supported beside ray queries");
		break;
	case SpvOpGroupNonUniformElect ... SpvOpGroupNonUniformQuadSwap:
	case SpvOpSubgroupBallotKHR ... SpvOpSubgroupReadInvocationKHR:
		module_fail(module, "subgroup operations are not supported where rays are traced");
		break;
	default:
		lower_other(l, instruction);
	}
}

void lower_code(struct compilation *c, const struct interface *interface)
{
	struct module *module = c->module;
	g_autoptr(GPtrArray) code = module_take(module, SECTION_CODE);
	g_autoptr(GHashTable) query_sets = g_hash_table_new(NULL, NULL);
	struct lowering l = { c, module, interface, emit_park_function(module), query_sets };
	struct instruction **next = (struct instruction **)code->pdata;

	for_each(const struct instruction, instruction, code)
		if (instruction->op == SpvOpTraceRayKHR)
			c->layout->search_count = 1;

	/* The function, its first label and its variables come before any other code. */
	emit_unchanged(module, *next++);
	emit_unchanged(module, *next++);
	for_each(struct instruction, variable, interface->variables)
		lower_variable(&l, variable);
	while ((*next)->op == SpvOpVariable)
		lower_variable(&l, *next++);
	emit_prologue(&l);
	while (next < (struct instruction **)code->pdata + code->len && !module->error)
		lower_instruction(&l, *next++);

	/* Types that nothing uses any more may still refer to this one. */
	for_each(struct instruction, global, module->sections[SECTION_GLOBALS])
		if (global->op == SpvOpTypeRayQueryKHR)
			global->op = SpvOpTypeStruct;
}
