// SPDX-License-Identifier: MIT
// Traces rays from every kind of place, with every kind of value live. With NO_RAYS it works out
// what each ray would hit, so that the driver can run it without the layer's compiler.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(binding = 1) buffer Output { uint results[]; };
layout(binding = 2) readonly buffer Input { Words words; };

#if defined(RCHIT) || defined(RMISS)
layout(location = 0) rayPayloadInEXT uint sheet;

void main()
{
#ifdef RCHIT
	sheet = gl_PrimitiveID;
#else
	sheet = 8;
#endif
}
#else
#ifdef RGEN
layout(location = 0) rayPayloadEXT uint sheet;
#else
layout(local_size_x = 4, local_size_y_id = 0, local_size_z = 2) in;
#endif

uint rays = 100;

// The first of the eight sheets that lies beyond z = x % 9, or 8.
uint cast_ray(uint x)
{
	vec3 origin = vec3(0, 0, x % 9 + 0.5);

	rays++;
#if defined(NO_RAYS)
	return x % 9;
#elif defined(RGEN)
	traceRayEXT(tlas, 0, 0xff, 0, 0, 0, origin, 0, vec3(0, 0, 1), 100, 0);
	return sheet;
#else
	rayQueryEXT queries[2];

	rayQueryInitializeEXT(queries[x & 1], tlas, 0, 0xff, origin, 0, vec3(0, 0, 1), 100);
	rayQueryInitializeEXT(queries[~x & 1], tlas, 0, 0, origin, 0, vec3(0, 0, 1), 100);
	rayQueryProceedEXT(queries[x & 1]);
	if (rayQueryGetIntersectionTypeEXT(queries[x & 1], true) == 0)
		return 8;
	return rayQueryGetIntersectionPrimitiveIndexEXT(queries[x & 1], true);
#endif
}

uint mix_in(uint hash, uint value)
{
	hash = (hash ^ value) * 0x9e3779b1u;
	return hash ^ hash >> 15;
}

uint with_early_return(uint hash, inout uint a, inout uint b)
{
	for (uint i = 0; i < 3; i++) {
		uint old_a = a;

		a = b;
		b = old_a;
		if (i == hash % 4)
			return mix_in(hash, i);
		hash = mix_in(hash, cast_ray(hash));
	}
	return hash;
}

struct Mixed { mat2 matrix; bool flag; double wide; float16_t half_float; int8_t byte_; i16vec2 pair; };

uint run(uint hash)
{
	Mixed mixed = Mixed(mat2(hash % 7, 1, 2, 3), hash % 2 == 0, double(hash) * 4097,
			    float16_t(hash % 64), int8_t(hash), i16vec2(hash, -3));
	uint64_t large = uint64_t(hash) * hash;
	uint table[5] = { 1, 2, 3, 4, 5 }, a = hash, b = 7;
	Words pointer = words;

	for (uint i = 0; i < 4; i += 1 + cast_ray(hash) % 2) {
		if (hash % 5 == 0) {
			hash = mix_in(hash, 1);
			continue;
		}
		switch (hash % 4) {
		case 0:
			table[hash % 5] += cast_ray(hash + i);
		case 1:
			mixed.matrix[i % 2].y += 1;
			break;
		case 2:
			for (uint k = 0; k < hash % 3; k++) {
				if (k == 1 && i == 2)
					break;
				large += k * table[k];
			}
			break;
		default:
			pointer = Words(uint64_t(pointer) + 4);
		}
		hash = with_early_return(mix_in(hash, pointer.at[i]), a, b);
		if (mixed.flag && cast_ray(hash) == 8)
			break;
		mixed.flag = !mixed.flag;
	}
	for (uint k = 0; k < 5; k++)
		hash = mix_in(hash, table[k]);
	hash = mix_in(hash, uint(determinant(mixed.matrix) + 100) + uint(mixed.flag) + (a ^ b << 1));
	hash = mix_in(hash, uint(mixed.wide / 4097) + uint(mixed.half_float) + uint(large >> 20));
	return mix_in(hash, int(mixed.byte_) + int(mixed.pair.x) * int(mixed.pair.y) + rays);
}

void main()
{
#ifdef RGEN
	uvec3 id = gl_LaunchIDEXT, size = gl_LaunchSizeEXT;
#else
	uvec3 id = gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID;
	uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, local = gl_LocalInvocationID;

	if (id != gl_GlobalInvocationID ||
	    gl_LocalInvocationIndex != (local.z * gl_WorkGroupSize.y + local.y) * 4 + local.x)
		return;
#endif
	uint index = (id.z * size.y + id.y) * size.x + id.x;

	results[index] += run(mix_in(constants.x, index)) | 1;
}
#endif
