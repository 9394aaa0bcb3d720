// SPDX-License-Identifier: MIT
// Shaders that the layer does not run: one that stores a constant, and a query that it refuses.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef NO_RAYS
layout(binding = 1) buffer Output { uint results[]; };

void main()
{
	results[constants.y] = constants.x;
#ifdef VERT
	gl_Position = vec4(0);
#endif
}
#else
layout(location = 0) out uint found;

void main()
{
	rayQueryEXT query;

	rayQueryInitializeEXT(query, tlas, 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 1);
	found = uint(rayQueryProceedEXT(query));
}
#endif
