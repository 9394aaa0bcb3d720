// SPDX-License-Identifier: MIT
/*
 * Older versions of DXC compile HLSL for SPV_NV_ray_tracing, and programs give those modules to
 * KHR pipelines. The two extensions share most of their numbers, so little has to change.
 */
#include "vulkan/compiler/passes.h"

/* An NV instruction names its payload or callable data by location, and a KHR one by pointer. */
static void point_to_payload(struct module *module, uint32_t *operand, SpvStorageClass outgoing,
			     SpvStorageClass incoming)
{
	const struct instruction *location = definition(module, *operand);
	uint32_t found = 0;

	if (location->op != SpvOpConstant && location->op != SpvOpSpecConstant) {
		module_fail(module, "the location of a payload is not a constant");
		return;
	}
	for_each(const struct instruction, note, module->sections[SECTION_ANNOTATIONS]) {
		const struct instruction *variable;

		if (note->op != SpvOpDecorate || note->operands[1] != SpvDecorationLocation ||
		    note->operands[2] != location->operands[0])
			continue;
		variable = definition(module, note->operands[0]);
		if (variable->op == SpvOpVariable &&
		    (variable->operands[0] == outgoing ||
		     (variable->operands[0] == incoming && !found)))
			found = variable->result;
	}
	if (found)
		*operand = found;
	else
		module_fail(module, "it has no payload or callable data at location %u",
			    location->operands[0]);
}

/* OpIgnoreIntersectionNV and OpTerminateRayNV do not end a block, so lower_code() takes them. */
void translate_nv_ray_tracing(struct module *module)
{
	for_each(struct instruction, capability, module->sections[SECTION_CAPABILITIES])
		if (capability->operands[0] == SpvCapabilityRayTracingNV)
			capability->operands[0] = SpvCapabilityRayTracingKHR;
	for_each(struct instruction, extension, module->sections[SECTION_EXTENSIONS]) {
		if (strcmp((const char *)extension->operands, "SPV_NV_ray_tracing") != 0)
			continue;
		extension->op = SpvOpNop;
		module_add_extension(module, "SPV_KHR_ray_tracing");
	}
	for_each(struct instruction, note, module->sections[SECTION_ANNOTATIONS])
		if (note->op == SpvOpDecorate && note->operands[1] == SpvDecorationBuiltIn &&
		    note->operands[2] == SpvBuiltInHitTNV)
			note->operands[2] = SpvBuiltInRayTmaxKHR;

	for_each(struct instruction, call, module->sections[SECTION_CODE]) {
		if (call->op == SpvOpTraceNV) {
			call->op = SpvOpTraceRayKHR;
			point_to_payload(module, &call->operands[10], SpvStorageClassRayPayloadKHR,
					 SpvStorageClassIncomingRayPayloadKHR);
		} else if (call->op == SpvOpExecuteCallableNV) {
			call->op = SpvOpExecuteCallableKHR;
			point_to_payload(module, &call->operands[1], SpvStorageClassCallableDataKHR,
					 SpvStorageClassIncomingCallableDataKHR);
		}
	}
}
