// SPDX-License-Identifier: MIT
// Four diffuse bounces under a sun, with a shadow ray at each, as a pipeline and as ray queries.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Vertices { vec3 at[]; };
layout(binding = 1) buffer Output { float brightness[]; };
layout(binding = 2) readonly buffer Input { Vertices vertices; };

struct Surface { vec3 normal; float t; }; // t is negative for a miss

Surface surface_at(uint triangle, float t)
{
	vec3 corner = vertices.at[3 * triangle];

	return Surface(normalize(cross(vertices.at[3 * triangle + 1] - corner,
				       vertices.at[3 * triangle + 2] - corner)), t);
}

#if defined(RCHIT) || defined(RMISS)
layout(location = 0) rayPayloadInEXT Surface surface;

void main()
{
#ifdef RCHIT
	surface = surface_at(gl_PrimitiveID, gl_HitTEXT);
#else
	surface.t = -1;
#endif
}
#else
#ifdef RGEN
layout(location = 0) rayPayloadEXT Surface surface;
#define PIXEL gl_LaunchIDEXT.xy

Surface closest(vec3 origin, vec3 direction)
{
	traceRayEXT(tlas, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, origin, 0, direction, 100, 0);
	return surface;
}

bool is_clear(vec3 origin, vec3 direction)
{
	surface.t = 0;
	traceRayEXT(tlas, gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT |
		    gl_RayFlagsSkipClosestHitShaderEXT, 0xff, 0, 0, 0, origin, 0, direction, 100, 0);
	return surface.t < 0;
}
#else
layout(local_size_x = 8, local_size_y = 8) in;
#define PIXEL gl_GlobalInvocationID.xy

Surface closest(vec3 origin, vec3 direction)
{
	rayQueryEXT query;

	rayQueryInitializeEXT(query, tlas, gl_RayFlagsOpaqueEXT, 0xff, origin, 0, direction, 100);
	rayQueryProceedEXT(query);
	if (rayQueryGetIntersectionTypeEXT(query, true) == 0)
		return Surface(vec3(0), -1);
	return surface_at(rayQueryGetIntersectionPrimitiveIndexEXT(query, true),
			  rayQueryGetIntersectionTEXT(query, true));
}

bool is_clear(vec3 origin, vec3 direction)
{
	rayQueryEXT query;

	rayQueryInitializeEXT(query, tlas, gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT,
			      0xff, origin, 0, direction, 100);
	rayQueryProceedEXT(query);
	return rayQueryGetIntersectionTypeEXT(query, true) == 0;
}
#endif

float next_random(inout uint state)
{
	state = state * 1664525 + 1013904223;
	return ((state ^ state >> 16) * 0x9e3779b1u >> 8) / 16777216.0;
}

// constants.x is the side of the picture.
void main()
{
	const vec3 sun = normalize(vec3(1, 2, -1));
	uint index = PIXEL.y * constants.x + PIXEL.x, state = index * 0x85ebca6bu;
	vec2 screen = (vec2(PIXEL) + 0.5) / constants.x - 0.5;
	vec3 origin = vec3(0, 5, -9), direction = normalize(vec3(screen.x, -0.7 - screen.y, 1));
	float light = 0, weight = 1;

	for (int bounce = 0; bounce < 4; bounce++) {
		Surface hit = closest(origin, direction);

		if (hit.t < 0) {
			light += 0.3 * weight;
			break;
		}
		vec3 normal = faceforward(hit.normal, direction, hit.normal);
		origin += hit.t * direction + 1e-3 * normal;
		weight *= 0.7;
		if (dot(normal, sun) > 0 && is_clear(origin, sun))
			light += weight * dot(normal, sun);

		float z = 2 * next_random(state) - 1, angle = 6.2831853 * next_random(state);
		direction = normalize(normal + 0.999 * vec3(sqrt(1 - z * z) * vec2(cos(angle), sin(angle)), z));
	}
	brightness[index] = light;
}
#endif
