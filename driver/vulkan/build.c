// SPDX-License-Identifier: MIT
/* Builds and updates: from Vulkan's descriptions of geometry to DXR's. */
#include "vulkan/build-inputs.h"
#include "vulkan/command-buffer.h"
#include "vulkan/structure.h"

/* The build flags that Vulkan and DXR share, with the same values. */
#define COMMON_BUILD_FLAGS 0x1f

/* Its addresses of geometry and instances are still Vulkan's. */
struct build_step {
	struct step base;
	struct rta_build_desc desc;
};

static const char *describe_triangles(const VkAccelerationStructureGeometryTrianglesDataKHR *data,
				      const VkAccelerationStructureBuildRangeInfoKHR *range,
				      struct rta_triangles_desc *desc)
{
	const struct vertex_format *format = find_vertex_format(data->vertexFormat);
	uint32_t corners = MIN(3ull * range->primitiveCount, UINT32_MAX);

	if (!format)
		return "its vertex format is not supported";
	*desc = (struct rta_triangles_desc){
		.vertex_format = format->rta,
		.vertices = { data->vertexData.deviceAddress +
				      range->firstVertex * data->vertexStride,
			      data->vertexStride },
	};
	if (data->transformData.deviceAddress)
		desc->transform = data->transformData.deviceAddress + range->transformOffset;
	if (data->indexType == VK_INDEX_TYPE_NONE_KHR) {
		desc->vertex_count = corners;
		desc->vertices.address += range->primitiveOffset;
		return NULL;
	}
	if (data->indexType != VK_INDEX_TYPE_UINT16 && data->indexType != VK_INDEX_TYPE_UINT32)
		return "its index type is not supported";
	desc->index_format =
		data->indexType == VK_INDEX_TYPE_UINT16 ? RTA_FORMAT_R16_UINT : RTA_FORMAT_R32_UINT;
	desc->index_count = corners;
	desc->indices = data->indexData.deviceAddress + range->primitiveOffset;
	desc->vertex_count = MIN(data->maxVertex + 1ull, UINT32_MAX);
	return NULL;
}

static const char *describe_geometry(const VkAccelerationStructureGeometryKHR *geometry,
				     const VkAccelerationStructureBuildRangeInfoKHR *range,
				     struct rta_geometry_desc *desc)
{
	const VkAccelerationStructureGeometryAabbsDataKHR *aabbs = &geometry->geometry.aabbs;

	desc->flags = geometry->flags;
	if (geometry->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
		desc->type = RTA_GEOMETRY_TRIANGLES;
		return describe_triangles(&geometry->geometry.triangles, range, &desc->triangles);
	}
	if (geometry->geometryType != VK_GEOMETRY_TYPE_AABBS_KHR)
		return "a BLAS holds only triangles or AABBs";
	desc->type = RTA_GEOMETRY_AABBS;
	desc->aabbs = (struct rta_aabbs_desc){
		range->primitiveCount,
		{ aabbs->data.deviceAddress + range->primitiveOffset, aabbs->stride },
	};
	return NULL;
}

static const VkAccelerationStructureGeometryKHR *
geometry_at(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index)
{
	return info->pGeometries ? &info->pGeometries[index] : info->ppGeometries[index];
}

/* Returns NULL, or what is wrong. */
static const char *describe_build(GPtrArray *arena,
				  const VkAccelerationStructureBuildGeometryInfoKHR *info,
				  const VkAccelerationStructureBuildRangeInfoKHR *ranges,
				  struct rta_build_inputs *inputs)
{
	struct rta_geometry_desc *geometries;
	const char *problem = NULL;

	*inputs = (struct rta_build_inputs){ .flags = info->flags & COMMON_BUILD_FLAGS };
	if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR) {
		const VkAccelerationStructureGeometryInstancesDataKHR *data;

		if (info->geometryCount != 1 ||
		    geometry_at(info, 0)->geometryType != VK_GEOMETRY_TYPE_INSTANCES_KHR)
			return "a TLAS takes one geometry, of instances";
		data = &geometry_at(info, 0)->geometry.instances;
		inputs->type = RTA_TOP_LEVEL;
		inputs->count = ranges->primitiveCount;
		inputs->layout =
			data->arrayOfPointers ? RTA_LAYOUT_ARRAY_OF_POINTERS : RTA_LAYOUT_ARRAY;
		inputs->instances = data->data.deviceAddress + ranges->primitiveOffset;
		return NULL;
	}
	geometries = arena_alloc(arena, info->geometryCount * sizeof(*geometries));
	inputs->type = RTA_BOTTOM_LEVEL;
	inputs->count = info->geometryCount;
	inputs->geometries = geometries;
	for (uint32_t i = 0; i < info->geometryCount && !problem; i++)
		problem = describe_geometry(geometry_at(info, i), &ranges[i], &geometries[i]);
	return problem;
}

static size_t index_size(const struct rta_triangles_desc *desc)
{
	return desc->index_format == RTA_FORMAT_R16_UINT ? 2 : 4;
}

static void add_triangles(struct build_inputs *inputs, struct rta_triangles_desc *desc)
{
	uint64_t size = vertex_size(desc->vertex_format), stride = desc->vertices.stride;
	uint64_t index_bytes = desc->index_count * index_size(desc);
	uint64_t all = (desc->vertex_count - 1ull) * stride + size, found;

	if (desc->index_format ? !desc->index_count : !desc->vertex_count) {
		*desc = (struct rta_triangles_desc){ .vertex_format = desc->vertex_format };
		return;
	}
	if (desc->transform)
		build_inputs_add(inputs, &desc->transform, sizeof(VkTransformMatrixKHR),
				 sizeof(VkTransformMatrixKHR), "a geometry's transform");
	if (desc->index_format)
		build_inputs_add(inputs, &desc->indices, index_bytes, index_bytes,
				 "a geometry's indices");

	/*
	 * Programs often give a maxVertex beyond their buffer, which is harmless if none is used.
	 */
	found = build_inputs_add(inputs, &desc->vertices.address, desc->index_format ? size : all,
				 all, "a geometry's vertices");
	if (found < all)
		desc->vertex_count = (found - size) / stride + 1;
}

static void add_geometry(struct build_inputs *inputs, struct rta_geometry_desc *desc)
{
	struct rta_aabbs_desc *aabbs = &desc->aabbs;
	uint64_t size;

	inputs->device->has_non_opaque |= !(desc->flags & RTA_GEOMETRY_OPAQUE);
	if (desc->type == RTA_GEOMETRY_TRIANGLES) {
		add_triangles(inputs, &desc->triangles);
		return;
	}
	inputs->device->has_aabbs = true;
	size = (aabbs->count - 1) * aabbs->aabbs.stride + sizeof(struct rta_aabb);
	if (aabbs->count)
		build_inputs_add(inputs, &aabbs->aabbs.address, size, size, "a geometry's AABBs");
	else
		aabbs->aabbs.address = 0;
}

static VkResult run_build(struct device *device, const struct rta_build_desc *desc,
			  const char *name)
{
	const struct rta_command command = { RTA_COMMAND_BUILD, .build = { .desc = desc } };

	return run_rta_command(device, &command, name);
}

/*
 * An update must have its source's vertex_count, which add_triangles() may have cut to fit another
 * buffer. The indices cannot change, so they decide.
 */
static void count_used_vertices(const struct build_inputs *inputs, struct rta_triangles_desc *desc)
{
	size_t size = index_size(desc);
	const char *indices = build_inputs_bytes(inputs, desc->indices);
	uint32_t largest = 0;

	for (size_t i = 0; i < desc->index_count; i++) {
		uint32_t index = 0;

		memcpy(&index, indices + i * size, size);
		largest = MAX(largest, index);
	}
	desc->vertex_count = MIN(desc->vertex_count, largest + 1ull);
}

/* DXR allows this format only the stride of a word, and Vulkan any. */
static VkResult close_up_vertices(const struct build_inputs *inputs,
				  struct rta_triangles_desc *desc, GPtrArray *copies)
{
	const char *from = build_inputs_bytes(inputs, desc->vertices.address);
	struct rta_buffer *copy;
	uint32_t *to;

	if (create_host_buffer(inputs->device, desc->vertex_count * sizeof(*to),
			       "a geometry's vertices", &copy))
		return VK_ERROR_DEVICE_LOST;
	g_ptr_array_add(copies, copy);
	to = rta_buffer_map(copy);
	for (size_t i = 0; i < desc->vertex_count; i++)
		memcpy(&to[i], from + i * desc->vertices.stride, sizeof(*to));
	desc->vertices.address = rta_buffer_address(copy);
	return VK_SUCCESS;
}

static VkResult adapt_triangles(const struct build_inputs *inputs, struct rta_triangles_desc *desc,
				GPtrArray *copies)
{
	VkResult result = VK_SUCCESS;

	if (desc->index_count && desc->vertex_count)
		count_used_vertices(inputs, desc);
	if (desc->vertex_format != RTA_FORMAT_R10G10B10A2_UNORM)
		return VK_SUCCESS;
	if (desc->vertex_count)
		result = close_up_vertices(inputs, desc, copies);
	desc->vertices.stride = sizeof(uint32_t);
	return result;
}

static VkResult build_blas(struct build_inputs *inputs, struct rta_build_desc *desc,
			   const char *name)
{
	g_autofree struct rta_geometry_desc *geometries =
		g_memdup2(desc->inputs.geometries, desc->inputs.count * sizeof(*geometries));
	g_autoptr(GPtrArray) copies =
		g_ptr_array_new_with_free_func((GDestroyNotify)rta_buffer_destroy);
	VkResult result;

	desc->inputs.geometries = geometries;
	for (uint32_t i = 0; i < desc->inputs.count; i++)
		add_geometry(inputs, &geometries[i]);
	result = build_inputs_fetch(inputs);
	for (uint32_t i = 0; i < desc->inputs.count && !result; i++)
		if (geometries[i].type == RTA_GEOMETRY_TRIANGLES)
			result = adapt_triangles(inputs, &geometries[i].triangles, copies);
	return result ?: run_build(inputs->device, desc, name);
}

/* Follows an array of pointers, and leaves the instances in a new array in the device's memory. */
static VkResult gather_instances(struct device *device, struct rta_build_inputs *desc,
				 struct rta_buffer **array)
{
	const uint64_t size = sizeof(struct rta_instance_desc);
	g_autofree uint64_t *pointers = g_new(uint64_t, desc->count);
	struct build_inputs inputs;
	VkResult result = buffer_read_at(device, desc->instances, pointers,
					 desc->count * sizeof(*pointers), "a TLAS's pointers");

	if (result)
		return result;
	build_inputs_init(&inputs, device);
	for (uint32_t i = 0; i < desc->count; i++)
		build_inputs_add(&inputs, &pointers[i], size, size, "an instance");
	result =
		build_inputs_fetch(&inputs) ?:
			create_host_buffer(device, desc->count * size, "a TLAS's instances", array);
	for (uint32_t i = 0; i < desc->count && !result; i++)
		memcpy((char *)rta_buffer_map(*array) + i * size,
		       build_inputs_bytes(&inputs, pointers[i]), size);
	build_inputs_finish(&inputs);
	return result;
}

/* A BLAS has its rtaccel address in Vulkan too, so the instances need no translation. */
static VkResult build_tlas(struct build_inputs *inputs, struct rta_build_desc *desc,
			   const char *name)
{
	uint64_t size = desc->inputs.count * sizeof(struct rta_instance_desc);
	struct device *device = inputs->device;
	VkResult result = VK_SUCCESS;

	if (desc->inputs.count > RTA_MAX_INSTANCES)
		return device_lose(device, "%s: a TLAS has too many instances", name);
	if (!size) {
		desc->inputs.instances = 0;
	} else if (desc->inputs.layout == RTA_LAYOUT_ARRAY_OF_POINTERS) {
		result = gather_instances(device, &desc->inputs, &inputs->memory);
		desc->inputs.instances = result ? 0 : rta_buffer_address(inputs->memory);
	} else {
		build_inputs_add(inputs, &desc->inputs.instances, size, size, "a TLAS's instances");
		result = build_inputs_fetch(inputs);
	}
	desc->inputs.layout = RTA_LAYOUT_ARRAY;
	for (uint64_t at = 0; at < size && !result; at += sizeof(struct rta_instance_desc)) {
		struct rta_instance_desc instance;

		memcpy(&instance, build_inputs_bytes(inputs, desc->inputs.instances + at),
		       sizeof(instance));
		device->has_non_opaque |= instance.flags & RTA_INSTANCE_FORCE_NON_OPAQUE;
	}
	return result ?: run_build(device, desc, name);
}

static VkResult run_build_step(struct device *device, const struct step *base)
{
	struct rta_build_desc desc = ((const struct build_step *)base)->desc;
	struct build_inputs inputs;
	VkResult result;

	build_inputs_init(&inputs, device);
	if (desc.inputs.type == RTA_TOP_LEVEL)
		result = build_tlas(&inputs, &desc, base->command);
	else
		result = build_blas(&inputs, &desc, base->command);
	build_inputs_finish(&inputs);
	return result;
}

static void cmd_build(VkCommandBuffer handle, uint32_t count,
		      const VkAccelerationStructureBuildGeometryInfoKHR *infos,
		      const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
	struct command_buffer *buffer = command_buffer_find(handle);

	for (uint32_t i = 0; i < count; i++) {
		struct build_step *step = arena_alloc(buffer->arena, sizeof(*step));
		struct rta_build_desc *desc = &step->desc;
		const char *problem =
			describe_build(buffer->arena, &infos[i], ranges[i], &desc->inputs);

		step->base = (struct step){ "vkCmdBuildAccelerationStructuresKHR", run_build_step };
		desc->dest = structure_address(infos[i].dstAccelerationStructure);
		if (infos[i].mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR) {
			desc->inputs.flags |= RTA_BUILD_PERFORM_UPDATE;
			desc->source = structure_address(infos[i].srcAccelerationStructure);
		}
		if (problem)
			refuse_command(buffer, step->base.command, problem);
		else
			add_step(buffer, &step->base);
	}
}

/* Sizes do not depend on strides, and DXR allows this one with every format. */
static void simplify_strides(struct rta_geometry_desc *geometries, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (geometries[i].type == RTA_GEOMETRY_TRIANGLES)
			geometries[i].triangles.vertices.stride = sizeof(uint32_t);
}

static void get_build_sizes(VkDevice handle G_GNUC_UNUSED,
			    VkAccelerationStructureBuildTypeKHR type G_GNUC_UNUSED,
			    const VkAccelerationStructureBuildGeometryInfoKHR *info,
			    const uint32_t *counts, VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
	g_autoptr(GPtrArray) arena = arena_new();
	VkAccelerationStructureBuildRangeInfoKHR *ranges =
		arena_alloc(arena, info->geometryCount * sizeof(*ranges));
	struct rta_prebuild_info prebuild = { 0 };
	struct rta_build_inputs inputs;
	struct rta_error error;
	const char *problem;

	for (uint32_t i = 0; i < info->geometryCount; i++)
		ranges[i].primitiveCount = counts[i];
	problem = describe_build(arena, info, ranges, &inputs);
	if (inputs.type == RTA_BOTTOM_LEVEL)
		simplify_strides((struct rta_geometry_desc *)inputs.geometries, inputs.count);
	if (!problem && rta_get_prebuild_info(&inputs, &prebuild, &error))
		problem = error.message;
	/* This command cannot fail, but the build will. */
	if (problem)
		refuse(VK_ERROR_UNKNOWN, "vkGetAccelerationStructureBuildSizesKHR: %s", problem);
	sizes->accelerationStructureSize = MAX(prebuild.result_size, RTA_STRUCTURE_ALIGNMENT);
	/* Scratch memory is never used, but a program cannot make a buffer of no bytes. */
	sizes->buildScratchSize = sizes->updateScratchSize = RTA_STRUCTURE_ALIGNMENT;
}

static void
cmd_build_indirect(VkCommandBuffer handle, uint32_t count G_GNUC_UNUSED,
		   const VkAccelerationStructureBuildGeometryInfoKHR *infos G_GNUC_UNUSED,
		   const VkDeviceAddress *addresses G_GNUC_UNUSED,
		   const uint32_t *strides G_GNUC_UNUSED,
		   const uint32_t *const *counts G_GNUC_UNUSED)
{
	refuse_command(command_buffer_find(handle), "vkCmdBuildAccelerationStructuresIndirectKHR",
		       "accelerationStructureIndirectBuild is not supported");
}

const struct entry_point build_entry_points[] = {
	ENTRY_POINT(vkCmdBuildAccelerationStructuresKHR, cmd_build),
	ENTRY_POINT(vkCmdBuildAccelerationStructuresIndirectKHR, cmd_build_indirect),
	ENTRY_POINT(vkGetAccelerationStructureBuildSizesKHR, get_build_sizes),
	{ 0 },
};
