/* SPDX-License-Identifier: MIT */
/*
 * Direct3D 12's raytracing descriptors. Each type has the byte layout, and each
 * constant the value, of the D3D12_RAYTRACING_* one named beside it, so a
 * program may cast a pointer to the descriptor that it already has.
 */
#ifndef RTACCEL_DXR_H
#define RTACCEL_DXR_H

#include <rtaccel/abi.h>

#define RTA_STRUCTURE_ALIGNMENT 256
#define RTA_INSTANCE_ALIGNMENT 16
#define RTA_TRANSFORM_ALIGNMENT 16
#define RTA_AABB_ALIGNMENT 8
#define RTA_POSTBUILD_ALIGNMENT 8

#define RTA_MAX_GEOMETRIES (1u << 24)
#define RTA_MAX_INSTANCES (1u << 24)
/* In one bottom-level structure, inactive ones included. DXR allows 2^29. */
#define RTA_MAX_PRIMITIVES 50000000u

/* DXGI_FORMAT */
enum rta_format {
	RTA_FORMAT_UNKNOWN = 0,
	RTA_FORMAT_R32G32B32_FLOAT = 6,
	RTA_FORMAT_R16G16B16A16_FLOAT = 10,
	RTA_FORMAT_R16G16B16A16_UNORM = 11,
	RTA_FORMAT_R16G16B16A16_SNORM = 13,
	RTA_FORMAT_R32G32_FLOAT = 16,
	RTA_FORMAT_R10G10B10A2_UNORM = 24,
	RTA_FORMAT_R8G8B8A8_UNORM = 28,
	RTA_FORMAT_R8G8B8A8_SNORM = 31,
	RTA_FORMAT_R16G16_FLOAT = 34,
	RTA_FORMAT_R16G16_UNORM = 35,
	RTA_FORMAT_R16G16_SNORM = 37,
	RTA_FORMAT_R32_UINT = 42,
	RTA_FORMAT_R8G8_UNORM = 49,
	RTA_FORMAT_R8G8_SNORM = 51,
	RTA_FORMAT_R16_UINT = 57,
};

/* D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE. Only the stride's low 32 bits count. */
struct rta_strided_address {
	rta_address address;
	uint64_t stride;
};

/* GEOMETRY_TRIANGLES_DESC */
struct rta_triangles_desc {
	rta_address transform; /* float[3][4], or null */
	uint32_t index_format;
	uint32_t vertex_format;
	uint32_t index_count;
	uint32_t vertex_count;
	rta_address indices;
	struct rta_strided_address vertices;
};

/* AABB */
struct rta_aabb {
	float min[3], max[3];
};

/* GEOMETRY_AABBS_DESC */
struct rta_aabbs_desc {
	uint64_t count;
	struct rta_strided_address aabbs;
};

/* GEOMETRY_TYPE */
enum rta_geometry_type {
	RTA_GEOMETRY_TRIANGLES = 0,
	RTA_GEOMETRY_AABBS = 1,
};

/* GEOMETRY_FLAGS */
enum rta_geometry_flags {
	RTA_GEOMETRY_OPAQUE = 0x1,
	RTA_GEOMETRY_NO_DUPLICATE_ANYHIT_INVOCATION = 0x2, /* always so here */
};

/* GEOMETRY_DESC */
struct rta_geometry_desc {
	uint32_t type;
	uint32_t flags;
	union {
		struct rta_triangles_desc triangles;
		struct rta_aabbs_desc aabbs;
	};
};

/* INSTANCE_FLAGS */
enum rta_instance_flags {
	RTA_INSTANCE_TRIANGLE_CULL_DISABLE = 0x1,
	RTA_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE = 0x2,
	RTA_INSTANCE_FORCE_OPAQUE = 0x4,
	RTA_INSTANCE_FORCE_NON_OPAQUE = 0x8,
};

/* INSTANCE_DESC */
struct rta_instance_desc {
	float transform[3][4]; /* object to world */
	uint32_t id : 24;
	uint32_t mask : 8;
	uint32_t contribution : 24; /* to the hit-group index */
	uint32_t flags : 8;
	rta_address structure; /* bottom-level, or null */
};

/* An instance of @blas that all rays see, untransformed. One made from zeros is never hit. */
#define RTA_INSTANCE_INIT(blas)                                                           \
	{                                                                                 \
		{ { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }, 0, 0xff, 0, 0, (blas) \
	}

/* ACCELERATION_STRUCTURE_TYPE */
enum rta_structure_type {
	RTA_TOP_LEVEL = 0,
	RTA_BOTTOM_LEVEL = 1,
};

/* ACCELERATION_STRUCTURE_BUILD_FLAGS */
enum rta_build_flags {
	RTA_BUILD_ALLOW_UPDATE = 0x1,
	RTA_BUILD_ALLOW_COMPACTION = 0x2,
	RTA_BUILD_PREFER_FAST_TRACE = 0x4,
	RTA_BUILD_PREFER_FAST_BUILD = 0x8,
	RTA_BUILD_MINIMIZE_MEMORY = 0x10,
	RTA_BUILD_PERFORM_UPDATE = 0x20,
	RTA_BUILD_ALLOW_DATA_ACCESS = 0x100, /* ignored: position fetch always works */
};

/* D3D12_ELEMENTS_LAYOUT */
enum rta_layout {
	RTA_LAYOUT_ARRAY = 0,
	RTA_LAYOUT_ARRAY_OF_POINTERS = 1,
};

/* D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS */
struct rta_build_inputs {
	uint32_t type;
	uint32_t flags;
	uint32_t count;
	uint32_t layout;
	union {
		rta_address instances; /* of the instances, or of their addresses */
		const struct rta_geometry_desc *geometries;
		const struct rta_geometry_desc *const *geometry_pointers;
	};
};

/* D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC */
struct rta_build_desc {
	rta_address dest;
	struct rta_build_inputs inputs;
	rta_address source;  /* null unless updating */
	rta_address scratch; /* never touched, so it may be null */
};

/* ACCELERATION_STRUCTURE_PREBUILD_INFO */
struct rta_prebuild_info {
	uint64_t result_size;
	uint64_t scratch_size;
	uint64_t update_scratch_size;
};

/* ACCELERATION_STRUCTURE_COPY_MODE */
enum rta_copy_mode {
	RTA_COPY_CLONE = 0,
	RTA_COPY_COMPACT = 1,
	RTA_COPY_DECODE_FOR_TOOLS = 2,
	RTA_COPY_SERIALIZE = 3,
	RTA_COPY_DESERIALIZE = 4,
};

/* ACCELERATION_STRUCTURE_POSTBUILD_INFO_TYPE. Each result is one uint64_t, except as noted. */
enum rta_postbuild_type {
	RTA_POSTBUILD_COMPACTED_SIZE = 0,
	RTA_POSTBUILD_DECODED_SIZE = 1,
	RTA_POSTBUILD_SERIALIZATION = 2, /* struct rta_serialization_info */
	RTA_POSTBUILD_CURRENT_SIZE = 3,
};

/* ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC */
struct rta_postbuild_desc {
	rta_address dest;
	uint32_t type;
};

/* ACCELERATION_STRUCTURE_POSTBUILD_INFO_SERIALIZATION_DESC */
struct rta_serialization_info {
	uint64_t size;
	uint64_t pointer_count;
};

/* D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER */
struct rta_driver_identifier {
	uint8_t guid[16];
	uint8_t version[16];
};

/* D3D12_DRIVER_MATCHING_IDENTIFIER_STATUS */
enum rta_identifier_status {
	RTA_IDENTIFIER_COMPATIBLE = 0,
	RTA_IDENTIFIER_UNSUPPORTED_TYPE = 1,
	RTA_IDENTIFIER_UNRECOGNIZED = 2,
	RTA_IDENTIFIER_INCOMPATIBLE_VERSION = 3,
	RTA_IDENTIFIER_INCOMPATIBLE_TYPE = 4,
};

/*
 * D3D12_SERIALIZED_RAYTRACING_ACCELERATION_STRUCTURE_HEADER. @pointer_count
 * bottom-level addresses follow, which the caller may replace.
 */
struct rta_serialized_header {
	struct rta_driver_identifier identifier;
	uint64_t size; /* with this header */
	uint64_t deserialized_size;
	uint64_t pointer_count;
};

/*
 * D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_TOOLS_VISUALIZATION_HEADER.
 * @count instances or geometry descriptors follow.
 */
struct rta_decoded_header {
	uint32_t type;
	uint32_t count;
};

#endif
