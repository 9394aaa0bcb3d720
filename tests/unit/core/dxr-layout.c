// SPDX-License-Identifier: MIT
/* Our descriptors against Microsoft's header. Most of the checks are the compiler's. */
#include <wsl/winadapter.h>

#include <directx/d3d12.h>

#include "rig.h"

#define AS(name) D3D12_RAYTRACING_ACCELERATION_STRUCTURE_##name
#define BUILD(name) D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_##name
#define RT(name) D3D12_RAYTRACING_##name

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define FORMAT(name) SAME(RTA_FORMAT_##name, DXGI_FORMAT_##name)
#define RAY_FLAG(name) SAME(RTA_RAY_##name, D3D12_RAY_FLAG_##name)
#define BUILD_FLAG(name) SAME(RTA_BUILD_##name, AS(BUILD_FLAG_##name))
#define INSTANCE_FLAG(name) SAME(RTA_INSTANCE_##name, RT(INSTANCE_FLAG_##name))

#define FIELD(ours, field, theirs, their_field)                            \
	SAME(sizeof(struct ours), sizeof(theirs));                         \
	SAME(offsetof(struct ours, field), offsetof(theirs, their_field)); \
	SAME(sizeof(((struct ours *)0)->field), sizeof(((theirs *)0)->their_field))

FIELD(rta_strided_address, address, D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE, StartAddress);
FIELD(rta_strided_address, stride, D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE, StrideInBytes);
FIELD(rta_triangles_desc, transform, RT(GEOMETRY_TRIANGLES_DESC), Transform3x4);
FIELD(rta_triangles_desc, index_format, RT(GEOMETRY_TRIANGLES_DESC), IndexFormat);
FIELD(rta_triangles_desc, vertex_format, RT(GEOMETRY_TRIANGLES_DESC), VertexFormat);
FIELD(rta_triangles_desc, index_count, RT(GEOMETRY_TRIANGLES_DESC), IndexCount);
FIELD(rta_triangles_desc, vertex_count, RT(GEOMETRY_TRIANGLES_DESC), VertexCount);
FIELD(rta_triangles_desc, indices, RT(GEOMETRY_TRIANGLES_DESC), IndexBuffer);
FIELD(rta_triangles_desc, vertices, RT(GEOMETRY_TRIANGLES_DESC), VertexBuffer);
FIELD(rta_aabb, min[0], RT(AABB), MinX);
FIELD(rta_aabb, min[2], RT(AABB), MinZ);
FIELD(rta_aabb, max[0], RT(AABB), MaxX);
FIELD(rta_aabb, max[2], RT(AABB), MaxZ);
FIELD(rta_aabbs_desc, count, RT(GEOMETRY_AABBS_DESC), AABBCount);
FIELD(rta_aabbs_desc, aabbs, RT(GEOMETRY_AABBS_DESC), AABBs);
FIELD(rta_geometry_desc, type, RT(GEOMETRY_DESC), Type);
FIELD(rta_geometry_desc, flags, RT(GEOMETRY_DESC), Flags);
FIELD(rta_geometry_desc, triangles, RT(GEOMETRY_DESC), Triangles);
FIELD(rta_geometry_desc, aabbs, RT(GEOMETRY_DESC), AABBs);
FIELD(rta_instance_desc, transform, RT(INSTANCE_DESC), Transform);
FIELD(rta_instance_desc, structure, RT(INSTANCE_DESC), AccelerationStructure);
FIELD(rta_build_inputs, type, BUILD(INPUTS), Type);
FIELD(rta_build_inputs, flags, BUILD(INPUTS), Flags);
FIELD(rta_build_inputs, count, BUILD(INPUTS), NumDescs);
FIELD(rta_build_inputs, layout, BUILD(INPUTS), DescsLayout);
FIELD(rta_build_inputs, instances, BUILD(INPUTS), InstanceDescs);
FIELD(rta_build_inputs, geometries, BUILD(INPUTS), pGeometryDescs);
FIELD(rta_build_inputs, geometry_pointers, BUILD(INPUTS), ppGeometryDescs);
FIELD(rta_build_desc, dest, BUILD(DESC), DestAccelerationStructureData);
FIELD(rta_build_desc, inputs, BUILD(DESC), Inputs);
FIELD(rta_build_desc, source, BUILD(DESC), SourceAccelerationStructureData);
FIELD(rta_build_desc, scratch, BUILD(DESC), ScratchAccelerationStructureData);
FIELD(rta_prebuild_info, result_size, AS(PREBUILD_INFO), ResultDataMaxSizeInBytes);
FIELD(rta_prebuild_info, scratch_size, AS(PREBUILD_INFO), ScratchDataSizeInBytes);
FIELD(rta_prebuild_info, update_scratch_size, AS(PREBUILD_INFO), UpdateScratchDataSizeInBytes);
FIELD(rta_postbuild_desc, dest, AS(POSTBUILD_INFO_DESC), DestBuffer);
FIELD(rta_postbuild_desc, type, AS(POSTBUILD_INFO_DESC), InfoType);
FIELD(rta_serialization_info, size, AS(POSTBUILD_INFO_SERIALIZATION_DESC), SerializedSizeInBytes);
FIELD(rta_serialization_info, pointer_count, AS(POSTBUILD_INFO_SERIALIZATION_DESC),
      NumBottomLevelAccelerationStructurePointers);
FIELD(rta_driver_identifier, guid, D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER,
      DriverOpaqueGUID);
FIELD(rta_driver_identifier, version, D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER,
      DriverOpaqueVersioningData);
FIELD(rta_serialized_header, size, D3D12_SERIALIZED_RAYTRACING_ACCELERATION_STRUCTURE_HEADER,
      SerializedSizeInBytesIncludingHeader);
FIELD(rta_serialized_header, deserialized_size,
      D3D12_SERIALIZED_RAYTRACING_ACCELERATION_STRUCTURE_HEADER, DeserializedSizeInBytes);
FIELD(rta_serialized_header, pointer_count,
      D3D12_SERIALIZED_RAYTRACING_ACCELERATION_STRUCTURE_HEADER,
      NumBottomLevelAccelerationStructurePointersAfterHeader);
FIELD(rta_decoded_header, type, BUILD(TOOLS_VISUALIZATION_HEADER), Type);
FIELD(rta_decoded_header, count, BUILD(TOOLS_VISUALIZATION_HEADER), NumDescs);

FORMAT(UNKNOWN);
FORMAT(R32G32B32_FLOAT);
FORMAT(R16G16B16A16_FLOAT);
FORMAT(R16G16B16A16_UNORM);
FORMAT(R16G16B16A16_SNORM);
FORMAT(R32G32_FLOAT);
FORMAT(R10G10B10A2_UNORM);
FORMAT(R8G8B8A8_UNORM);
FORMAT(R8G8B8A8_SNORM);
FORMAT(R16G16_FLOAT);
FORMAT(R16G16_UNORM);
FORMAT(R16G16_SNORM);
FORMAT(R32_UINT);
FORMAT(R8G8_UNORM);
FORMAT(R8G8_SNORM);
FORMAT(R16_UINT);

RAY_FLAG(FORCE_OPAQUE);
RAY_FLAG(FORCE_NON_OPAQUE);
RAY_FLAG(ACCEPT_FIRST_HIT_AND_END_SEARCH);
RAY_FLAG(SKIP_CLOSEST_HIT_SHADER);
RAY_FLAG(CULL_BACK_FACING_TRIANGLES);
RAY_FLAG(CULL_FRONT_FACING_TRIANGLES);
RAY_FLAG(CULL_OPAQUE);
RAY_FLAG(CULL_NON_OPAQUE);
RAY_FLAG(SKIP_TRIANGLES);
RAY_FLAG(SKIP_PROCEDURAL_PRIMITIVES);

BUILD_FLAG(ALLOW_UPDATE);
BUILD_FLAG(ALLOW_COMPACTION);
BUILD_FLAG(PREFER_FAST_TRACE);
BUILD_FLAG(PREFER_FAST_BUILD);
BUILD_FLAG(MINIMIZE_MEMORY);
BUILD_FLAG(PERFORM_UPDATE);

INSTANCE_FLAG(TRIANGLE_CULL_DISABLE);
INSTANCE_FLAG(TRIANGLE_FRONT_COUNTERCLOCKWISE);
INSTANCE_FLAG(FORCE_OPAQUE);
INSTANCE_FLAG(FORCE_NON_OPAQUE);

SAME(RTA_GEOMETRY_TRIANGLES, RT(GEOMETRY_TYPE_TRIANGLES));
SAME(RTA_GEOMETRY_AABBS, RT(GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS));
SAME(RTA_GEOMETRY_OPAQUE, RT(GEOMETRY_FLAG_OPAQUE));
SAME(RTA_GEOMETRY_NO_DUPLICATE_ANYHIT_INVOCATION, RT(GEOMETRY_FLAG_NO_DUPLICATE_ANYHIT_INVOCATION));
SAME(RTA_TOP_LEVEL, AS(TYPE_TOP_LEVEL));
SAME(RTA_BOTTOM_LEVEL, AS(TYPE_BOTTOM_LEVEL));
SAME(RTA_LAYOUT_ARRAY, D3D12_ELEMENTS_LAYOUT_ARRAY);
SAME(RTA_LAYOUT_ARRAY_OF_POINTERS, D3D12_ELEMENTS_LAYOUT_ARRAY_OF_POINTERS);
SAME(RTA_COPY_CLONE, AS(COPY_MODE_CLONE));
SAME(RTA_COPY_COMPACT, AS(COPY_MODE_COMPACT));
SAME(RTA_COPY_SERIALIZE, AS(COPY_MODE_SERIALIZE));
SAME(RTA_COPY_DESERIALIZE, AS(COPY_MODE_DESERIALIZE));
SAME(RTA_COPY_DECODE_FOR_TOOLS, AS(COPY_MODE_VISUALIZATION_DECODE_FOR_TOOLS));
SAME(RTA_POSTBUILD_COMPACTED_SIZE, AS(POSTBUILD_INFO_COMPACTED_SIZE));
SAME(RTA_POSTBUILD_SERIALIZATION, AS(POSTBUILD_INFO_SERIALIZATION));
SAME(RTA_POSTBUILD_CURRENT_SIZE, AS(POSTBUILD_INFO_CURRENT_SIZE));
SAME(RTA_POSTBUILD_DECODED_SIZE, AS(POSTBUILD_INFO_TOOLS_VISUALIZATION));
SAME(RTA_IDENTIFIER_COMPATIBLE, D3D12_DRIVER_MATCHING_IDENTIFIER_COMPATIBLE_WITH_DEVICE);
SAME(RTA_IDENTIFIER_UNSUPPORTED_TYPE, D3D12_DRIVER_MATCHING_IDENTIFIER_UNSUPPORTED_TYPE);
SAME(RTA_IDENTIFIER_UNRECOGNIZED, D3D12_DRIVER_MATCHING_IDENTIFIER_UNRECOGNIZED);
SAME(RTA_IDENTIFIER_INCOMPATIBLE_VERSION, D3D12_DRIVER_MATCHING_IDENTIFIER_INCOMPATIBLE_VERSION);
SAME(RTA_IDENTIFIER_INCOMPATIBLE_TYPE, D3D12_DRIVER_MATCHING_IDENTIFIER_INCOMPATIBLE_TYPE);
SAME(RTA_KIND_FRONT_FACE, D3D12_HIT_KIND_TRIANGLE_FRONT_FACE);
SAME(RTA_KIND_BACK_FACE, D3D12_HIT_KIND_TRIANGLE_BACK_FACE);
SAME(RTA_STRUCTURE_ALIGNMENT, AS(BYTE_ALIGNMENT));
SAME(RTA_INSTANCE_ALIGNMENT, RT(INSTANCE_DESCS_BYTE_ALIGNMENT));
SAME(RTA_TRANSFORM_ALIGNMENT, RT(TRANSFORM3X4_BYTE_ALIGNMENT));
SAME(RTA_AABB_ALIGNMENT, RT(AABB_BYTE_ALIGNMENT));
SAME(RTA_MAX_GEOMETRIES, RT(MAX_GEOMETRIES_PER_BOTTOM_LEVEL_ACCELERATION_STRUCTURE));
SAME(RTA_MAX_INSTANCES, RT(MAX_INSTANCES_PER_TOP_LEVEL_ACCELERATION_STRUCTURE));
SAME(RTA_MAX_RAYS, RT(MAX_RAY_GENERATION_SHADER_THREADS));
SAME(RTA_MAX_RECURSION, RT(MAX_DECLARABLE_TRACE_RECURSION_DEPTH));
SAME(RTA_MAX_ATTRIBUTE_BYTES, RT(MAX_ATTRIBUTE_SIZE_IN_BYTES));

static void instance_bit_fields_agree(void **state)
{
	const D3D12_RAYTRACING_INSTANCE_DESC theirs = {
		.InstanceID = 0x123456,
		.InstanceMask = 0x78,
		.InstanceContributionToHitGroupIndex = 0x9abcde,
		.Flags = 0xf1,
	};
	const struct rta_instance_desc ours = {
		.id = 0x123456,
		.mask = 0x78,
		.contribution = 0x9abcde,
		.flags = 0xf1,
	};

	(void)state;
	assert_memory_equal(&ours, &theirs, sizeof(ours));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(instance_bit_fields_agree) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
