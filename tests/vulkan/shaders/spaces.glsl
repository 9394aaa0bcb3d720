// SPDX-License-Identifier: MIT
// Writes down the matrices and rays that a closest-hit shader and a ray query are given.
// With LONE, the closest-hit shader asks for nothing but the origin.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Spaces { mat4x3 to_world, to_object; vec3 origin, direction; };
layout(binding = 1, scalar) buffer Output { Spaces spaces[2]; vec3 lone_origin; };

#ifdef RGEN
layout(location = 0) rayPayloadEXT uint unused;

void main()
{
	rayQueryEXT q;

	traceRayEXT(tlas, 0, 0xff, 1, 0, 0, vec3(5, 8, 0), 0, vec3(0, 0, 1), 100, 0);
	traceRayEXT(tlas, 0, 0xff, 0, 0, 0, vec3(5, 8, 0), 0, vec3(0, 0, 1), 100, 0);
	rayQueryInitializeEXT(q, tlas, 0, 0xff, vec3(5, 8, 0), 0, vec3(0, 0, 1), 100);
	rayQueryProceedEXT(q);
	spaces[1] = Spaces(rayQueryGetIntersectionObjectToWorldEXT(q, true),
			   rayQueryGetIntersectionWorldToObjectEXT(q, true),
			   rayQueryGetIntersectionObjectRayOriginEXT(q, true),
			   rayQueryGetIntersectionObjectRayDirectionEXT(q, true));
}
#elif defined LONE
void main()
{
	lone_origin = gl_ObjectRayOriginEXT;
}
#else
void main()
{
	spaces[0] = Spaces(gl_ObjectToWorldEXT, gl_WorldToObjectEXT, gl_ObjectRayOriginEXT,
			   gl_ObjectRayDirectionEXT);
}
#endif
