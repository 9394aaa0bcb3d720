// SPDX-License-Identifier: MIT
// Recursion, callable shaders, record data and specialization constants, among eight sheets.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 7) const uint SCALE = 1;
layout(constant_id = 8) const bool BY_ADDRESS = false;
layout(binding = 1) buffer Output { uint results[]; };

#ifndef COMP
layout(shaderRecordEXT) buffer Record { uint data; };
#endif

// constants.x is how many sheets a ray goes through, and constants.zw the address of the TLAS.
struct Payload { uint levels, sum; };

#if defined(RGEN)
layout(location = 0) rayPayloadEXT Payload payload;

void main()
{
	vec3 origin = vec3(0, 0, gl_LaunchIDEXT.x + 0.5);

	payload = Payload(constants.x, 0);
	if (BY_ADDRESS)
		traceRayEXT(accelerationStructureEXT(constants.zw), 0, 0xff, 1, 0, 1, origin, 0,
			    vec3(0, 0, 1), 100, 0);
	else
		traceRayEXT(tlas, 0, 0xff, 1, 0, 1, origin, 0, vec3(0, 0, 1), 100, 0);
	results[gl_LaunchIDEXT.x] = payload.sum + data * SCALE;
}
#elif defined(RCHIT)
layout(location = 0) rayPayloadInEXT Payload payload;
layout(location = 1) callableDataEXT uint number;

// Adds data and the callable's result for this sheet, after those of the sheets behind it.
void main()
{
	vec3 origin = gl_WorldRayOriginEXT + (gl_HitTEXT + 0.5) * gl_WorldRayDirectionEXT;

	number = gl_PrimitiveID;
	executeCallableEXT(constants.y, 1);
	if (--payload.levels > 0)
		traceRayEXT(tlas, 0, 0xff, 1, 0, 1, origin, 0, gl_WorldRayDirectionEXT, 100, 0);
	payload.sum = payload.sum * 3 + number + data + gl_PrimitiveID;
}
#elif defined(RMISS)
layout(location = 0) rayPayloadInEXT Payload payload;

// Adds data, and the sheet that a ray query finds on looking back.
void main()
{
	rayQueryEXT query;

	rayQueryInitializeEXT(query, tlas, 0, 0xff, gl_WorldRayOriginEXT, 0, vec3(0, 0, -1), gl_RayTmaxEXT);
	while (rayQueryProceedEXT(query))
		;
	payload.sum = data + rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
}
#elif defined(RCALL)
layout(location = 0) callableDataInEXT uint number;

// Adds data. That of the first record also calls the second, and that of the third calls itself.
void main()
{
	if (data != 20)
		executeCallableEXT(data == 10 ? 1 : 2, 0);
	number += data;
}
#else
// Stores the sheet that a ray from z = constants.x meets, in results[constants.y + id].
void main()
{
	rayQueryEXT query;

	rayQueryInitializeEXT(query, tlas, 0, 0xff, vec3(0, 0, constants.x + 0.5), 0, vec3(0, 0, 1), 100);
	rayQueryProceedEXT(query);
	results[constants.y + gl_GlobalInvocationID.x] = rayQueryGetIntersectionTypeEXT(query, true) == 0 ?
		8 : rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
#ifdef WITH_BARRIER
	barrier();
#endif
}
#endif
