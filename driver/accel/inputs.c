// SPDX-License-Identifier: MIT
/* The rules for DXR's descriptors. */
#include "accel/inputs.h"

#include <inttypes.h>

#include "base/error.h"

#define KNOWN_BUILD_FLAGS (0x3fu | RTA_BUILD_ALLOW_DATA_ACCESS)
#define KNOWN_GEOMETRY_FLAGS 0x3u

/* Values from after DXR 1.1. */
#define MICROMAP_TYPE 2
#define LAST_CLUSTER_TYPE 6
#define MICROMAP_BUILD_FLAGS 0xc0u

static const struct rta_vertex_format vertex_formats[] = {
	{ RTA_FORMAT_R32G32B32_FLOAT, RTA_ENCODING_FLOAT, 3, 32, 12, 4 },
	{ RTA_FORMAT_R32G32_FLOAT, RTA_ENCODING_FLOAT, 2, 32, 8, 4 },
	{ RTA_FORMAT_R16G16B16A16_FLOAT, RTA_ENCODING_FLOAT, 3, 16, 6, 2 },
	{ RTA_FORMAT_R16G16_FLOAT, RTA_ENCODING_FLOAT, 2, 16, 4, 2 },
	{ RTA_FORMAT_R16G16B16A16_SNORM, RTA_ENCODING_SNORM, 3, 16, 6, 2 },
	{ RTA_FORMAT_R16G16_SNORM, RTA_ENCODING_SNORM, 2, 16, 4, 2 },
	{ RTA_FORMAT_R16G16B16A16_UNORM, RTA_ENCODING_UNORM, 3, 16, 6, 2 },
	{ RTA_FORMAT_R16G16_UNORM, RTA_ENCODING_UNORM, 2, 16, 4, 2 },
	{ RTA_FORMAT_R10G10B10A2_UNORM, RTA_ENCODING_UNORM, 3, 10, 4, 4 },
	{ RTA_FORMAT_R8G8B8A8_UNORM, RTA_ENCODING_UNORM, 3, 8, 3, 1 },
	{ RTA_FORMAT_R8G8_UNORM, RTA_ENCODING_UNORM, 2, 8, 2, 1 },
	{ RTA_FORMAT_R8G8B8A8_SNORM, RTA_ENCODING_SNORM, 3, 8, 3, 1 },
	{ RTA_FORMAT_R8G8_SNORM, RTA_ENCODING_SNORM, 2, 8, 2, 1 },
};

const struct rta_vertex_format *rta_find_vertex_format(uint32_t format)
{
	for (size_t i = 0; i < ARRAY_SIZE(vertex_formats); i++)
		if (vertex_formats[i].format == format)
			return &vertex_formats[i];
	return NULL;
}

static int check_triangles(const struct rta_triangles_desc *desc, uint32_t index,
			   struct rta_error *error)
{
	const struct rta_vertex_format *format = rta_find_vertex_format(desc->vertex_format);
	uint32_t stride = desc->vertices.stride;
	bool indexed = desc->index_format != RTA_FORMAT_UNKNOWN;

	if (!format)
		return rta_fail(
			error, -EINVAL,
			"geometries[%u].triangles.vertex_format is %u, which is not a vertex format",
			index, desc->vertex_format);
	if (stride % format->alignment)
		return rta_fail(
			error, -EINVAL,
			"geometries[%u].triangles.vertices.stride is %u, which is not a multiple of %u",
			index, stride, format->alignment);
	if (format->format == RTA_FORMAT_R10G10B10A2_UNORM && stride != 4)
		return rta_fail(
			error, -EINVAL,
			"geometries[%u].triangles.vertices.stride is %u, but R10G10B10A2_UNORM needs 4",
			index, stride);
	if (indexed && !rta_index_size(desc->index_format))
		return rta_fail(
			error, -EINVAL,
			"geometries[%u].triangles.index_format is %u, which is not an index format",
			index, desc->index_format);
	if (!indexed && (desc->indices || desc->index_count))
		return rta_fail(error, -EINVAL,
				"geometries[%u].triangles.index_format is UNKNOWN, but %s", index,
				desc->indices ? "indices is not null" : "index_count is not 0");
	return 0;
}

static int check_aabbs(const struct rta_aabbs_desc *desc, uint32_t index, struct rta_error *error)
{
	uint32_t stride = desc->aabbs.stride;

	if (desc->count > RTA_MAX_PRIMITIVES)
		return rta_fail(error, -EINVAL,
				"geometries[%u].aabbs.count is %" PRIu64 ", but the limit is %u",
				index, desc->count, RTA_MAX_PRIMITIVES);
	if (stride % RTA_AABB_ALIGNMENT)
		return rta_fail(
			error, -EINVAL,
			"geometries[%u].aabbs.aabbs.stride is %u, which is not a multiple of %u",
			index, stride, RTA_AABB_ALIGNMENT);
	return 0;
}

static int check_geometry(const struct rta_geometry_desc *desc, uint32_t index,
			  struct rta_error *error)
{
	if (!desc)
		return rta_fail(error, -EINVAL, "geometry_pointers[%u] is null", index);
	if (desc->type == MICROMAP_TYPE)
		return rta_fail(
			error, -EOPNOTSUPP,
			"geometries[%u].type asks for opacity micromaps, which are newer than DXR 1.1",
			index);
	if (desc->type > RTA_GEOMETRY_AABBS)
		return rta_fail(error, -EINVAL,
				"geometries[%u].type is %u, which is not a geometry type", index,
				desc->type);
	if (desc->flags & ~KNOWN_GEOMETRY_FLAGS)
		return rta_fail(error, -EINVAL, "geometries[%u].flags has the unknown bits %#x",
				index, desc->flags & ~KNOWN_GEOMETRY_FLAGS);
	if (desc->type == RTA_GEOMETRY_AABBS)
		return check_aabbs(&desc->aabbs, index, error);
	return check_triangles(&desc->triangles, index, error);
}

struct rta_geometry_record rta_record_geometry(const struct rta_geometry_desc *desc, uint32_t first)
{
	const struct rta_triangles_desc *triangles = &desc->triangles;
	struct rta_geometry_record record = { .first = first, .flags = desc->flags };

	if (desc->type == RTA_GEOMETRY_AABBS) {
		record.count = desc->aabbs.count;
		return record;
	}

	/* One or two indices or vertices after the last whole triangle are ignored. */
	record.count =
		(triangles->index_format ? triangles->index_count : triangles->vertex_count) / 3;
	record.vertex_count = triangles->index_format ? triangles->vertex_count : 3 * record.count;
	record.vertex_format = triangles->vertex_format;
	record.index_format = triangles->index_format;
	record.has_transform = triangles->transform != 0;
	return record;
}

static int check_geometries(const struct rta_build_inputs *inputs, struct rta_image *header,
			    struct rta_error *error)
{
	struct rta_blas_summary *summary = &header->summary;

	if (inputs->count && !inputs->geometries)
		return rta_fail(error, -EINVAL, "inputs.geometries is null, but count is %u",
				inputs->count);
	for (uint32_t i = 0; i < inputs->count; i++) {
		const struct rta_geometry_desc *desc = rta_input_geometry(inputs, i);
		struct rta_geometry_record record;
		int ret = check_geometry(desc, i, error);

		if (ret)
			return ret;
		if (i && desc->type != summary->geometry_type)
			return rta_fail(
				error, -EINVAL,
				"geometries[%u].type differs from geometries[0].type, but a structure cannot mix triangles and AABBs",
				i);
		record = rta_record_geometry(desc, 0);
		summary->geometry_type = desc->type;
		summary->primitives += record.count;
		if (summary->primitives > RTA_MAX_PRIMITIVES)
			return rta_fail(
				error, -EINVAL,
				"geometries[%u] brings the primitives to %u, but the limit is %u",
				i, summary->primitives, RTA_MAX_PRIMITIVES);
		header->index_bytes += 3ULL * record.count * rta_index_size(record.index_format);
	}
	return 0;
}

static const char *newer_feature(const struct rta_build_inputs *inputs)
{
	if (inputs->type == MICROMAP_TYPE)
		return "type asks for opacity micromaps";
	if (inputs->type > MICROMAP_TYPE && inputs->type <= LAST_CLUSTER_TYPE)
		return "type asks for clusters or a partitioned top level";
	if (inputs->flags & MICROMAP_BUILD_FLAGS)
		return "flags asks for opacity micromaps";
	return NULL;
}

int rta_check_inputs(const struct rta_build_inputs *inputs, struct rta_image *header,
		     struct rta_error *error)
{
	const uint32_t preferences = RTA_BUILD_PREFER_FAST_TRACE | RTA_BUILD_PREFER_FAST_BUILD;
	/* NOLINTNEXTLINE(bugprone-branch-clone): DXR gives the two limits the same value. */
	uint32_t limit = inputs->type == RTA_TOP_LEVEL ? RTA_MAX_INSTANCES : RTA_MAX_GEOMETRIES;
	const char *feature = newer_feature(inputs);

	if (feature)
		return rta_fail(error, -EOPNOTSUPP, "inputs.%s, a feature newer than DXR 1.1",
				feature);
	if (inputs->type > RTA_BOTTOM_LEVEL)
		return rta_fail(error, -EINVAL, "inputs.type is %u, which is not a structure type",
				inputs->type);
	if (inputs->flags & ~KNOWN_BUILD_FLAGS)
		return rta_fail(error, -EINVAL, "inputs.flags has the unknown bits %#x",
				inputs->flags & ~KNOWN_BUILD_FLAGS);
	if ((inputs->flags & preferences) == preferences)
		return rta_fail(error, -EINVAL,
				"inputs.flags has both PREFER_FAST_TRACE and PREFER_FAST_BUILD");
	if (inputs->layout > RTA_LAYOUT_ARRAY_OF_POINTERS)
		return rta_fail(error, -EINVAL, "inputs.layout is %u, which is not a layout",
				inputs->layout);
	if (inputs->count > limit)
		return rta_fail(error, -EINVAL, "inputs.count is %u, but the limit is %u",
				inputs->count, limit);
	*header = (struct rta_image){
		.type = inputs->type,
		.flags = inputs->flags & ~(RTA_BUILD_PERFORM_UPDATE | RTA_BUILD_ALLOW_DATA_ACCESS),
		.count = inputs->count,
	};
	return inputs->type == RTA_TOP_LEVEL ? 0 : check_geometries(inputs, header, error);
}
