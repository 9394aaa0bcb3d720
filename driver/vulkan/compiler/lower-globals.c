// SPDX-License-Identifier: MIT
/* Turns the declarations of a ray-tracing shader into those of a compute shader. */
#include "vulkan/compiler/passes.h"

static bool reads_images(const struct module *module)
{
	for_each(const struct instruction, instruction, module->sections[SECTION_CODE])
		if (instruction->op == SpvOpImageRead || instruction->op == SpvOpImageSparseRead)
			return true;
	return false;
}

static void replace_capabilities(struct module *module)
{
	for_each(struct instruction, capability, module->sections[SECTION_CAPABILITIES]) {
		switch (capability->operands[0]) {
		case SpvCapabilityRayTracingKHR:
		case SpvCapabilityRayQueryKHR:
		case SpvCapabilityRayTraversalPrimitiveCullingKHR:
			capability->op = SpvOpNop;
			break;
		case SpvCapabilityStorageImageReadWithoutFormat:
			/*
			 * Slang declares it for an image that is only written. Mesa 22.3 lacks it.
			 */
			if (!reads_images(module))
				capability->op = SpvOpNop;
			break;
		case SpvCapabilityRayCullMaskKHR:
		case SpvCapabilityRayTracingMotionBlurNV:
		case SpvCapabilityRayTracingOpacityMicromapEXT:
		case SpvCapabilityShaderInvocationReorderNV:
			module_fail(module,
				    "cull-mask built-ins, motion blur, opacity micromaps and "
				    "invocation reordering are not supported");
			break;
		default:
			break;
		}
	}
	for_each(struct instruction, extension, module->sections[SECTION_EXTENSIONS])
		if (g_str_has_prefix((const char *)extension->operands, "SPV_KHR_ray_"))
			extension->op = SpvOpNop;

	module_add_capability(module, SpvCapabilityShader);
	module_add_capability(module, SpvCapabilityInt64);
	module_add_capability(module, SpvCapabilityPhysicalStorageBufferAddresses);
	module_add_extension(module, "SPV_KHR_physical_storage_buffer");
	module_add_extension(module, "SPV_KHR_storage_buffer_storage_class");
	for_each(struct instruction, model, module->sections[SECTION_MEMORY_MODEL])
		model->operands[0] = SpvAddressingModelPhysicalStorageBuffer64;
}

static void take_workgroup_size(struct compilation *c)
{
	struct module *module = c->module;
	uint32_t *sides = c->layout->workgroup_size;
	const uint32_t *constants = NULL;

	for_each(const struct instruction, mode, module->sections[SECTION_MODES]) {
		if (mode->operands[1] == SpvExecutionModeLocalSize)
			memcpy(sides, &mode->operands[2], 3 * sizeof(uint32_t));
		if (mode->operands[1] == SpvExecutionModeLocalSizeId)
			constants = &mode->operands[2];
	}
	/* A constant with this decoration overrides the modes, and would override ours. */
	for_each(struct instruction, note, module->sections[SECTION_ANNOTATIONS]) {
		if (note->op != SpvOpDecorate || note->operands[1] != SpvDecorationBuiltIn ||
		    note->operands[2] != SpvBuiltInWorkgroupSize)
			continue;
		if (c->model == SpvExecutionModelGLCompute)
			constants = definition(module, note->operands[0])->operands;
		note->op = SpvOpNop;
	}
	for (int k = 0; constants && k < 3; k++) {
		const struct instruction *size = definition(module, constants[k]);

		if (size->op == SpvOpConstant)
			sides[k] = size->operands[0];
		else
			module_fail(module, "its workgroup size cannot be worked out");
	}
	if (!sides[0] || !sides[1] || !sides[2] ||
	    (double)sides[0] * sides[1] * sides[2] > c->target->max_workgroup)
		module_fail(module, "a workgroup of %u x %u x %u is not 1 to %u invocations",
			    sides[0], sides[1], sides[2], c->target->max_workgroup);
}

/* The shaders of one ray run in separate dispatches, which only the queue's scope takes in. */
static void widen_shader_call_scopes(struct module *module)
{
	const struct instruction *model = module->sections[SECTION_MEMORY_MODEL]->pdata[0];
	SpvScope wider =
		model->operands[1] == SpvMemoryModelVulkan ? SpvScopeQueueFamily : SpvScopeDevice;

	for_each(uint32_t, operand, module->scopes) {
		const struct instruction *scope = definition(module, *operand);

		if (scope->op == SpvOpConstant && scope->operands[0] == SpvScopeShaderCallKHR)
			*operand = constant_u32(module, wider);
	}
}

static SpvStorageClass lower_storage_class(const struct module *module, SpvStorageClass class,
					   uint32_t pointee)
{
	switch (class) {
	case SpvStorageClassInput:
	case SpvStorageClassPrivate:
	case SpvStorageClassRayPayloadKHR:
	case SpvStorageClassIncomingRayPayloadKHR:
	case SpvStorageClassCallableDataKHR:
	case SpvStorageClassIncomingCallableDataKHR:
	case SpvStorageClassHitAttributeKHR:
		return SpvStorageClassFunction;
	case SpvStorageClassShaderRecordBufferKHR:
		return SpvStorageClassPhysicalStorageBuffer;
	case SpvStorageClassUniformConstant:
		if (innermost_type(module, pointee)->op == SpvOpTypeAccelerationStructureKHR)
			return SpvStorageClassStorageBuffer;
		return class;
	default:
		return class;
	}
}

/* The decorations of an interface variable are invalid on a function's own. */
static void drop_interface_decorations(struct module *module, uint32_t variable)
{
	for_each(struct instruction, note, module->sections[SECTION_ANNOTATIONS])
		if (note->op == SpvOpDecorate && note->operands[0] == variable &&
		    note->operands[1] != SpvDecorationAliasedPointer &&
		    note->operands[1] != SpvDecorationRestrictPointer)
			note->op = SpvOpNop;
}

/* Returns whether @variable stays global. */
static bool lower_variable(struct module *module, struct interface *interface,
			   struct instruction *variable)
{
	SpvStorageClass class = variable->operands[0];
	struct instruction *built_in;

	variable->operands[0] = definition(module, variable->type)->operands[0];
	if (class == SpvStorageClassShaderRecordBufferKHR) {
		interface->record = variable->result;
		interface->record_type = variable->type;
		drop_interface_decorations(module, variable->result);
		return false;
	}
	if (variable->operands[0] != SpvStorageClassFunction)
		return true;

	if (class == SpvStorageClassIncomingRayPayloadKHR ||
	    class == SpvStorageClassIncomingCallableDataKHR)
		interface->incoming = variable->result;
	if (class == SpvStorageClassHitAttributeKHR)
		interface->attributes = variable->result;
	built_in = module_decoration(module, variable->result, SpvDecorationBuiltIn);
	if (built_in)
		g_hash_table_insert(interface->built_ins, variable, built_in);
	drop_interface_decorations(module, variable->result);
	g_ptr_array_add(interface->variables, variable);
	return false;
}

/* The descriptor of a TLAS becomes that of a storage buffer with its address. */
static void lower_tlas_type(struct module *module, struct instruction *type)
{
	uint32_t id = type->result;

	*type = *module_new(module, SpvOpTypeStruct, 0, id, WORDS(type_u64(module)));
	module_add(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0, WORDS(id, SpvDecorationBlock));
	module_add(module, SECTION_ANNOTATIONS, SpvOpMemberDecorate, 0, 0,
		   WORDS(id, 0, SpvDecorationOffset, 0));
	module_add(module, SECTION_ANNOTATIONS, SpvOpMemberDecorate, 0, 0,
		   WORDS(id, 0, SpvDecorationNonWritable));
}

void lower_globals(struct compilation *c, struct interface *interface)
{
	struct module *module = c->module;
	struct instruction *u64 = definition(module, type_u64(module));
	g_autoptr(GPtrArray) globals = module_take(module, SECTION_GLOBALS);
	/* A module with several entry points also declares the variables of the others. */
	g_autofree bool *used = module_used_ids(module);

	replace_capabilities(module);
	take_workgroup_size(c);

	/* The type of a TLAS will refer to this one, which must therefore come first. */
	g_ptr_array_remove(globals, u64);
	g_ptr_array_insert(globals, 0, u64);
	for_each(struct instruction, global, globals) {
		if (global->op == SpvOpTypePointer)
			global->operands[0] = lower_storage_class(module, global->operands[0],
								  global->operands[1]);
		if (global->op == SpvOpVariable &&
		    (!used[global->result] || !lower_variable(module, interface, global)))
			continue;
		if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassWorkgroup)
			module_fail(module, "shared memory is not supported beside ray queries");
		g_ptr_array_add(module->sections[SECTION_GLOBALS], global);
	}
	for_each(struct instruction, global, globals)
		if (global->op == SpvOpTypeAccelerationStructureKHR)
			lower_tlas_type(module, global);
	widen_shader_call_scopes(module);

	for (int i = 0; i < PLACE_COUNT; i++) {
		uint32_t type = type_pointer(module, SpvStorageClassPrivate, u64->result);

		c->places[i] = module_new_id(module);
		module_add(module, SECTION_GLOBALS, SpvOpVariable, type, c->places[i],
			   WORDS(SpvStorageClassPrivate));
	}
}
