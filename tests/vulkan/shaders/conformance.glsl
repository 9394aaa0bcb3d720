// SPDX-License-Identifier: MIT
// The shaders of tests/conformance/README.md, as a pipeline and as a ray query.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// constants.x is the any-hit rule. constants.y is set if the hit table has only one record.
const uint NONE = 0, ODD_PRIMITIVE = 1, EVEN_KIND = 2, U_ABOVE_HALF = 3, ODD_SUM = 4, END_ON_ODD = 5;
const uint MISS = 0, TRIANGLE = 1, PROCEDURAL = 2, UNSHADED = 3;

struct Ray { vec3 origin; float tmin; vec3 direction; float tmax; uint flags, mask, offset_stride, miss; };
struct Answer { uint hit; float t; vec2 uv; uint kind, instance, id, geometry, primitive, group; };

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Box { vec3 low, high; };
struct Geometry { uint64_t boxes, stride; };
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Geometries { Geometry at[]; };
struct Instance { Geometries geometries; uint64_t offset; };
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Instances { Instance at[]; };

layout(binding = 1, scalar) buffer Output { Answer answers[]; };
layout(binding = 2, scalar) readonly buffer Input { Instances instances; Ray rays[]; };

bool is_ignored(Answer a)
{
	switch (constants.x) {
	case ODD_PRIMITIVE: return a.primitive % 2 == 1;
	case EVEN_KIND: return a.kind % 2 == 0;
	case U_ABOVE_HALF: return a.hit == TRIANGLE && a.uv.x > 0.5;
	case ODD_SUM: return (a.instance + a.id + a.geometry + a.group) % 2 == 1;
	}
	return false;
}

bool ends_search(Answer a)
{
	return constants.x == END_ON_ODD && a.primitive % 2 == 1;
}

uint group_index(Ray ray, uint instance_offset, uint geometry)
{
	return (ray.offset_stride & 15) + (ray.offset_stride >> 16 & 15) * geometry + instance_offset;
}

bool meet_sphere(uint instance, uint geometry, uint primitive, vec3 o, vec3 d, out vec2 t)
{
	Geometry boxes = instances.at[instance].geometries.at[geometry];
	Box box = Box(boxes.boxes + boxes.stride * primitive);
	double r = (double(box.high.y) - box.low.y) / 2;
	dvec3 m = o - (box.high - r);
	double mid = -dot(m, d) / dot(dvec3(d), d);
	double h = r * r - dot(m + mid * d, m + mid * d);

	t = vec2(mid + dvec2(-1, 1) * sqrt(h / dot(dvec3(d), d)));
	return r > 0 && h > 0;
}

#if defined(RGEN)
layout(location = 0) rayPayloadEXT Answer answer;

void main()
{
	Ray ray = rays[gl_LaunchIDEXT.x];

	answer.hit = UNSHADED;
	traceRayEXT(tlas, ray.flags, ray.mask, ray.offset_stride & 0xffff, ray.offset_stride >> 16, 0,
		    ray.origin, ray.tmin, ray.direction, ray.tmax, 0);
	answers[gl_LaunchIDEXT.x] = answer;
}
#elif defined(RMISS)
layout(location = 0) rayPayloadInEXT Answer answer;

void main()
{
	answer.hit = MISS;
}
#elif defined(RINT)
void main()
{
	vec2 t;

	if (meet_sphere(gl_InstanceID, gl_GeometryIndexEXT, gl_PrimitiveID, gl_ObjectRayOriginEXT,
			gl_ObjectRayDirectionEXT, t))
		for (uint kind = 0; kind < 2; kind++)
			reportIntersectionEXT(t[kind], kind);
}
#elif defined(RAHIT) || defined(RCHIT)
layout(location = 0) rayPayloadInEXT Answer answer;
layout(shaderRecordEXT) buffer Record { uint record_index; };
hitAttributeEXT vec2 uv;

void main()
{
	Answer a = Answer(gl_HitKindEXT >= 254 ? TRIANGLE : PROCEDURAL, gl_HitTEXT, uv, gl_HitKindEXT,
			  gl_InstanceID, gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT,
			  gl_PrimitiveID, record_index);

	if (constants.y != 0)
		a.group = group_index(rays[gl_LaunchIDEXT.x], uint(instances.at[a.instance].offset),
				      a.geometry);
#ifdef RCHIT
	answer = a;
#else
	if (is_ignored(a))
		ignoreIntersectionEXT;
	if (ends_search(a))
		terminateRayEXT;
#endif
}
#else
#define DESCRIBE(committed) Answer(TRIANGLE, rayQueryGetIntersectionTEXT(query, committed), \
	rayQueryGetIntersectionBarycentricsEXT(query, committed), \
	rayQueryGetIntersectionFrontFaceEXT(query, committed) ? 254 : 255, \
	rayQueryGetIntersectionInstanceIdEXT(query, committed), \
	rayQueryGetIntersectionInstanceCustomIndexEXT(query, committed), \
	rayQueryGetIntersectionGeometryIndexEXT(query, committed), \
	rayQueryGetIntersectionPrimitiveIndexEXT(query, committed), group_index(ray, \
	rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, committed), \
	rayQueryGetIntersectionGeometryIndexEXT(query, committed)))

void main()
{
	Ray ray = rays[gl_GlobalInvocationID.x];
	uint sphere_kind = 0;
	float tmax = ray.tmax;
	rayQueryEXT query;
	vec2 t;

	rayQueryInitializeEXT(query, tlas, ray.flags & ~gl_RayFlagsSkipClosestHitShaderEXT, ray.mask,
			      ray.origin, ray.tmin, ray.direction, ray.tmax);
	while (rayQueryProceedEXT(query)) {
		Answer a = DESCRIBE(false);
		bool opaque = rayQueryGetIntersectionCandidateAABBOpaqueEXT(query);

		if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT) {
			if (!is_ignored(a))
				rayQueryConfirmIntersectionEXT(query);
			continue;
		}
		if (!meet_sphere(a.instance, a.geometry, a.primitive,
				 rayQueryGetIntersectionObjectRayOriginEXT(query, false),
				 rayQueryGetIntersectionObjectRayDirectionEXT(query, false), t))
			continue;
		a.hit = PROCEDURAL;
		for (a.kind = 0; a.kind < 2; a.kind++) {
			if (t[a.kind] < ray.tmin || t[a.kind] > tmax || (!opaque && is_ignored(a)))
				continue;
			tmax = t[a.kind];
			sphere_kind = a.kind;
			rayQueryGenerateIntersectionEXT(query, tmax);
			if (!opaque && ends_search(a))
				rayQueryTerminateEXT(query);
			break;
		}
	}

	Answer a = DESCRIBE(true);
	a.hit = rayQueryGetIntersectionTypeEXT(query, true);
	if (a.hit == PROCEDURAL)
		a.kind = sphere_kind;
	answers[gl_GlobalInvocationID.x] = a;
}
#endif
