// SPDX-License-Identifier: MIT
/* From plain arrays to compacted structures, through the public DXR-shaped calls. */
#include <stdlib.h>
#include <string.h>

#include <rtaccel/rtaccel.h>

#include "base/error.h"
#include "base/util.h"

#define VERTEX_SIZE (3 * sizeof(float))
#define TRIANGLE_SIZE (3 * sizeof(uint32_t))

/* The host buffer holds the compacted size first, and the structure after this. */
#define STAGED_OFFSET RTA_STRUCTURE_ALIGNMENT

/* Builds on the host, and compacts into a new device buffer, after @front unused bytes. */
static int build_compacted(struct rta_device *device, const struct rta_build_inputs *inputs,
			   uint64_t front, struct rta_buffer **structure, struct rta_error *error)
{
	struct rta_postbuild_desc postbuild = { .type = RTA_POSTBUILD_COMPACTED_SIZE };
	struct rta_build_desc desc = { .inputs = *inputs };
	struct rta_command command = { RTA_COMMAND_BUILD, .build = { &desc, &postbuild, 1 } };
	struct rta_prebuild_info sizes;
	struct rta_buffer *staging;
	int ret;

	*structure = NULL;
	desc.inputs.flags |= RTA_BUILD_ALLOW_COMPACTION;
	ret = rta_get_prebuild_info(&desc.inputs, &sizes, error);
	if (!ret)
		ret = rta_buffer_create(device, RTA_HEAP_HOST, STAGED_OFFSET + sizes.result_size,
					&staging, error);
	if (ret)
		return ret;

	postbuild.dest = rta_buffer_address(staging);
	desc.dest = postbuild.dest + STAGED_OFFSET;
	ret = rta_run(device, &command, 1, error);
	if (!ret)
		ret = rta_buffer_create(device, RTA_HEAP_DEVICE,
					front + *(const uint64_t *)rta_buffer_map(staging),
					structure, error);
	if (ret)
		goto out_staging;

	command.type = RTA_COMMAND_COPY_STRUCTURE;
	command.copy_structure = (struct rta_copy_structure_command){
		.dest = rta_buffer_address(*structure) + front,
		.source = desc.dest,
		.mode = RTA_COPY_COMPACT,
	};
	ret = rta_run(device, &command, 1, error);
	if (ret) {
		rta_buffer_destroy(*structure);
		*structure = NULL;
	}
out_staging:
	rta_buffer_destroy(staging);
	return ret;
}

int rta_build_structure(struct rta_device *device, const struct rta_build_inputs *inputs,
			struct rta_buffer **structure, struct rta_error *error)
{
	return build_compacted(device, inputs, 0, structure, error);
}

static int check_meshes(const struct rta_mesh *meshes, uint32_t count, uint64_t *bytes,
			struct rta_error *error)
{
	uint64_t triangles = 0;

	*bytes = 0;
	if (count > RTA_MAX_GEOMETRIES)
		return rta_fail(error, -EINVAL, "count is %u, but the limit is %u meshes", count,
				RTA_MAX_GEOMETRIES);
	if (count && !meshes)
		return rta_fail(error, -EINVAL, "meshes is NULL");
	for (uint32_t i = 0; i < count; i++) {
		const struct rta_mesh *mesh = &meshes[i];

		triangles += mesh->triangle_count;
		if (triangles > RTA_MAX_PRIMITIVES)
			return rta_fail(
				error, -EINVAL,
				"meshes[%u].triangle_count passes the limit of %u triangles", i,
				RTA_MAX_PRIMITIVES);
		if (mesh->vertex_count && !mesh->positions)
			return rta_fail(error, -EINVAL, "meshes[%u].positions is NULL", i);
		if (!mesh->indices && mesh->vertex_count < 3 * mesh->triangle_count)
			return rta_fail(error, -EINVAL,
					"meshes[%u].vertex_count is %u, too few for %u triangles",
					i, mesh->vertex_count, mesh->triangle_count);
		*bytes += mesh->vertex_count * VERTEX_SIZE;
		*bytes += mesh->indices ? mesh->triangle_count * TRIANGLE_SIZE : 0;
	}
	return 0;
}

/* Appends to a host buffer, and returns the address of the copy. */
static rta_address stage(struct rta_buffer *buffer, uint64_t *used, const void *data, uint64_t size)
{
	rta_address address = rta_buffer_address(buffer) + *used;

	if (size)
		memcpy((char *)rta_buffer_map(buffer) + *used, data, size);
	*used += size;
	return address;
}

static void stage_mesh(struct rta_buffer *buffer, uint64_t *used, const struct rta_mesh *mesh,
		       struct rta_geometry_desc *geometry)
{
	struct rta_triangles_desc *triangles = &geometry->triangles;

	geometry->flags = mesh->flags;
	triangles->vertex_format = RTA_FORMAT_R32G32B32_FLOAT;
	triangles->vertex_count = 3 * mesh->triangle_count;
	if (mesh->indices && mesh->triangle_count) {
		triangles->index_format = RTA_FORMAT_R32_UINT;
		triangles->index_count = 3 * mesh->triangle_count;
		triangles->indices =
			stage(buffer, used, mesh->indices, mesh->triangle_count * TRIANGLE_SIZE);
		triangles->vertex_count = mesh->vertex_count;
	}
	triangles->vertices.stride = VERTEX_SIZE;
	triangles->vertices.address =
		stage(buffer, used, mesh->positions, triangles->vertex_count * VERTEX_SIZE);
}

static int build_meshes(struct rta_device *device, const struct rta_mesh *meshes, uint32_t count,
			uint32_t flags, uint64_t front, struct rta_buffer **structure,
			struct rta_error *error)
{
	struct rta_build_inputs inputs = { .type = RTA_BOTTOM_LEVEL,
					   .flags = flags,
					   .count = count };
	struct rta_geometry_desc *geometries;
	struct rta_buffer *staging;
	uint64_t size, used = 0;
	int ret;

	*structure = NULL;
	ret = check_meshes(meshes, count, &size, error);
	if (ret)
		return ret;
	geometries = calloc(MAX(count, 1), sizeof(*geometries));
	if (!geometries)
		return rta_fail_memory(error);
	ret = rta_buffer_create(device, RTA_HEAP_HOST, size, &staging, error);
	if (ret)
		goto out_geometries;

	for (uint32_t i = 0; i < count; i++)
		stage_mesh(staging, &used, &meshes[i], &geometries[i]);
	inputs.geometries = geometries;
	ret = build_compacted(device, &inputs, front, structure, error);
	rta_buffer_destroy(staging);
out_geometries:
	free(geometries);
	return ret;
}

int rta_build_meshes(struct rta_device *device, const struct rta_mesh *meshes, uint32_t count,
		     uint32_t build_flags, struct rta_buffer **structure, struct rta_error *error)
{
	return build_meshes(device, meshes, count, build_flags, 0, structure, error);
}

/* Points @inputs at a new host buffer with its count of @instances. */
static int stage_instances(struct rta_device *device, const struct rta_instance_desc *instances,
			   struct rta_build_inputs *inputs, struct rta_buffer **staging,
			   struct rta_error *error)
{
	uint64_t size = inputs->count * sizeof(*instances), used = 0;
	int ret = rta_buffer_create(device, RTA_HEAP_HOST, size, staging, error);

	if (!ret)
		inputs->instances = stage(*staging, &used, instances, size);
	return ret;
}

int rta_build_instances(struct rta_device *device, const struct rta_instance_desc *instances,
			uint32_t count, uint32_t build_flags, struct rta_buffer **structure,
			struct rta_error *error)
{
	struct rta_build_inputs inputs = { .type = RTA_TOP_LEVEL,
					   .flags = build_flags,
					   .count = count };
	struct rta_prebuild_info sizes;
	struct rta_buffer *staging;
	int ret;

	*structure = NULL;
	if (count && !instances)
		return rta_fail(error, -EINVAL, "instances is NULL");
	/* This refuses a count past the limit before memory is taken for it. */
	ret = rta_get_prebuild_info(&inputs, &sizes, error);
	if (!ret)
		ret = stage_instances(device, instances, &inputs, &staging, error);
	if (ret)
		return ret;
	ret = build_compacted(device, &inputs, 0, structure, error);
	rta_buffer_destroy(staging);
	return ret;
}

int rta_build_scene(struct rta_device *device, const struct rta_mesh *meshes, uint32_t count,
		    struct rta_buffer **scene, struct rta_error *error)
{
	struct rta_instance_desc instance = {
		.transform = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
		.mask = 0xff,
	};
	struct rta_build_desc top = { .inputs = { .type = RTA_TOP_LEVEL, .count = 1 } };
	const struct rta_command build = { RTA_COMMAND_BUILD, .build = { .desc = &top } };
	struct rta_prebuild_info sizes;
	struct rta_buffer *staging;
	uint64_t top_size;
	int ret;

	*scene = NULL;
	ret = rta_get_prebuild_info(&top.inputs, &sizes, error);
	if (ret)
		return ret;
	top_size = ROUND_UP(sizes.result_size, RTA_STRUCTURE_ALIGNMENT);
	ret = build_meshes(device, meshes, count, 0, top_size, scene, error);
	if (ret)
		return ret;

	top.dest = rta_buffer_address(*scene);
	instance.structure = top.dest + top_size;
	ret = stage_instances(device, &instance, &top.inputs, &staging, error);
	if (!ret)
		ret = rta_run(device, &build, 1, error);
	rta_buffer_destroy(staging);
	if (ret) {
		rta_buffer_destroy(*scene);
		*scene = NULL;
	}
	return ret;
}
