// SPDX-License-Identifier: MIT
/* Where in the workspace each built-in variable, and each answer of a ray query, is found. */
#include "vulkan/compiler/passes.h"

struct system_value {
	SpvBuiltIn built_in; /* or 0 */
	SpvOp query;	     /* or 0 */
	bool of_hit;	     /* in a struct intersection, and else in the struct search */
	size_t offset;
};

#define OF_RAY(field) false, offsetof(struct search, field)
#define OF_HIT(field) true, offsetof(struct intersection, field)

static const struct system_value system_values[] = {
	{ SpvBuiltInWorldRayOriginKHR, SpvOpRayQueryGetWorldRayOriginKHR, OF_RAY(ray.origin) },
	{ SpvBuiltInWorldRayDirectionKHR, SpvOpRayQueryGetWorldRayDirectionKHR,
	  OF_RAY(ray.direction) },
	{ SpvBuiltInRayTminKHR, SpvOpRayQueryGetRayTMinKHR, OF_RAY(ray.tmin) },
	{ SpvBuiltInIncomingRayFlagsKHR, SpvOpRayQueryGetRayFlagsKHR, OF_RAY(flags) },
	{ SpvBuiltInRayTmaxKHR, SpvOpRayQueryGetIntersectionTKHR, OF_HIT(t) },
	{ SpvBuiltInPrimitiveId, SpvOpRayQueryGetIntersectionPrimitiveIndexKHR, OF_HIT(primitive) },
	{ SpvBuiltInRayGeometryIndexKHR, SpvOpRayQueryGetIntersectionGeometryIndexKHR,
	  OF_HIT(geometry) },
	{ SpvBuiltInInstanceId, SpvOpRayQueryGetIntersectionInstanceIdKHR, OF_HIT(instance) },
	{ SpvBuiltInInstanceCustomIndexKHR, SpvOpRayQueryGetIntersectionInstanceCustomIndexKHR,
	  OF_HIT(custom_index) },
	{ SpvBuiltInObjectRayOriginKHR, SpvOpRayQueryGetIntersectionObjectRayOriginKHR,
	  OF_HIT(object_origin) },
	{ SpvBuiltInObjectRayDirectionKHR, SpvOpRayQueryGetIntersectionObjectRayDirectionKHR,
	  OF_HIT(object_direction) },
	{ SpvBuiltInObjectToWorldKHR, SpvOpRayQueryGetIntersectionObjectToWorldKHR,
	  OF_HIT(object_to_world) },
	{ SpvBuiltInWorldToObjectKHR, SpvOpRayQueryGetIntersectionWorldToObjectKHR,
	  OF_HIT(world_to_object) },
	{ SpvBuiltInHitKindKHR, 0, OF_HIT(kind) },
	{ 0, SpvOpRayQueryGetIntersectionTypeKHR, OF_HIT(type) },
	{ 0, SpvOpRayQueryGetIntersectionBarycentricsKHR, OF_HIT(attributes) },
	{ 0, SpvOpRayQueryGetIntersectionFrontFaceKHR, OF_HIT(front_face) },
	{ 0, SpvOpRayQueryGetIntersectionCandidateAABBOpaqueKHR, OF_HIT(opaque) },
	/* A query adds nothing to the instance's offset. */
	{ 0, SpvOpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
	  OF_HIT(hit_group) },
};

uint32_t emit_search_address(struct compilation *c, uint32_t index)
{
	struct module *module = c->module;
	uint32_t u32 = type_u32(module);
	uint32_t offset =
		EMIT(module, SpvOpIMul, u32, index, constant_u32(module, sizeof(struct search)));

	offset = EMIT(module, SpvOpIAdd, u32, offset, constant_u32(module, sizeof(struct frame)));
	return emit_offset(module, emit_address(c, PLACE_FRAME), offset);
}

uint32_t emit_address(struct compilation *c, enum place place)
{
	return emit_load(c->module, c->places[place]);
}

static uint32_t emit_system_value(struct compilation *c, const struct system_value *value,
				  uint32_t type, uint32_t address, size_t offset)
{
	if (value->of_hit && value->offset >= offsetof(struct intersection, object_origin))
		c->layout->reads_object_space = true;
	return emit_unpack(c->module, type, address, offset + value->offset);
}

static uint32_t emit_launch_id(struct compilation *c, uint32_t type)
{
	return emit_unpack(c->module, type, emit_address(c, PLACE_FRAME),
			   offsetof(struct frame, launch_id));
}

/* Applies @op, a division or remainder, to the global invocation id and the workgroup size. */
static uint32_t emit_divided_id(struct compilation *c, SpvOp op)
{
	struct module *module = c->module;
	const uint32_t *size = c->layout->workgroup_size;
	uint32_t type = module_declare(module, SpvOpTypeVector, 0, WORDS(type_u32(module), 3));
	uint32_t id = emit_launch_id(c, type);
	uint32_t divisor =
		module_declare(module, SpvOpConstantComposite, type,
			       WORDS(constant_u32(module, size[0]), constant_u32(module, size[1]),
				     constant_u32(module, size[2])));

	return EMIT(module, op, type, id, divisor);
}

static uint32_t emit_local_index(struct compilation *c)
{
	struct module *module = c->module;
	uint32_t id = emit_divided_id(c, SpvOpUMod), u32 = type_u32(module);
	uint32_t index = constant_u32(module, 0);

	for (int k = 2; k >= 0; k--) {
		uint32_t component = EMIT(module, SpvOpCompositeExtract, u32, id, k);

		index = EMIT(module, SpvOpIMul, u32, index,
			     constant_u32(module, c->layout->workgroup_size[k]));
		index = EMIT(module, SpvOpIAdd, u32, index, component);
	}
	return index;
}

uint32_t emit_built_in(struct compilation *c, SpvBuiltIn built_in, uint32_t type)
{
	struct module *module = c->module;

	switch (built_in) {
	case SpvBuiltInLaunchIdKHR:
	case SpvBuiltInGlobalInvocationId:
		return emit_launch_id(c, type);
	case SpvBuiltInLaunchSizeKHR:
	case SpvBuiltInNumWorkgroups:
		return emit_unpack(module, type, constant_u64(module, c->target->workspace),
				   offsetof(struct workspace_header, launch_size));
	case SpvBuiltInWorkgroupId:
		return emit_bitcast(module, type, emit_divided_id(c, SpvOpUDiv));
	case SpvBuiltInLocalInvocationId:
		return emit_bitcast(module, type, emit_divided_id(c, SpvOpUMod));
	case SpvBuiltInLocalInvocationIndex:
		return emit_bitcast(module, type, emit_local_index(c));
	case SpvBuiltInRayTmaxKHR:
		if (c->model == SpvExecutionModelIntersectionKHR ||
		    c->model == SpvExecutionModelMissKHR)
			return emit_unpack(module, type, emit_address(c, PLACE_SEARCH),
					   offsetof(struct search, ray.tmax));
		break;
	default:
		break;
	}
	for (size_t i = 0; built_in && i < G_N_ELEMENTS(system_values); i++) {
		const struct system_value *value = &system_values[i];
		enum place place = value->of_hit ? PLACE_HIT : PLACE_SEARCH;

		if (value->built_in == built_in)
			return emit_system_value(c, value, type, emit_address(c, place), 0);
	}
	return 0;
}

static bool asks_about_committed(const struct module *module, const struct instruction *instruction)
{
	const struct instruction *which;

	if (instruction->count < 2)
		return false;
	which = definition(module, instruction->operands[1]);
	return which->count && which->operands[0];
}

uint32_t emit_query_value(struct compilation *c, const struct instruction *instruction)
{
	for (size_t i = 0; instruction->op && i < G_N_ELEMENTS(system_values); i++) {
		const struct system_value *value = &system_values[i];
		size_t offset = 0;

		if (value->query != instruction->op)
			continue;
		if (value->of_hit)
			offset = asks_about_committed(c->module, instruction) ?
					 offsetof(struct search, committed) :
					 offsetof(struct search, candidate);
		return emit_system_value(c, value, instruction->type,
					 emit_search_address(c, instruction->operands[0]), offset);
	}
	return 0;
}
