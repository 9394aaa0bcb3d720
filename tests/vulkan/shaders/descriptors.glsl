// SPDX-License-Identifier: MIT
// A loop counter indexes descriptors. It is uniform as written, but not once invocations regroup.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 64) in;
layout(binding = 1) buffer Output { uint results[]; };
layout(binding = 2) readonly buffer Input { uint first; } inputs[2];

void main()
{
	uint id = gl_GlobalInvocationID.x, sum = 0;

	for (uint i = 0; i < constants.x; i++) {
		for (uint k = 0; k <= id % 3; k++) {
			rayQueryEXT query;

			rayQueryInitializeEXT(query, tlas, 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 100);
			rayQueryProceedEXT(query);
		}
		sum = 10 * sum + inputs[i % 2].first;
	}
	results[1 + id] = sum;
}
