// SPDX-License-Identifier: MIT
/* Acceleration structures. */
#include "rig.h"

struct structure rig_structure(struct rig *rig, VkAccelerationStructureTypeKHR type,
			       VkDeviceSize size)
{
	const VkAccelerationStructureCreateInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
		.buffer = rig_buffer(rig, NULL, size)->handle,
		.size = size,
		.type = type,
	};
	VkAccelerationStructureDeviceAddressInfoKHR question = {
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
	};
	struct structure structure = { .size = size };

	VK_MUST(CALL(rig, vkCreateAccelerationStructureKHR, rig->device, &info, NULL,
		     &structure.handle));
	g_ptr_array_add(rig->structures, structure.handle);
	question.accelerationStructure = structure.handle;
	structure.address =
		CALL(rig, vkGetAccelerationStructureDeviceAddressKHR, rig->device, &question);
	return structure;
}

void rig_build(struct rig *rig, struct structure *structure,
	       VkBuildAccelerationStructureFlagsKHR flags,
	       const VkAccelerationStructureGeometryKHR *geometries,
	       const VkAccelerationStructureBuildRangeInfoKHR *ranges, uint32_t count)
{
	bool top = count && geometries->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
	VkAccelerationStructureBuildGeometryInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
		.type = top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR :
			      VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
		.flags = flags,
		.srcAccelerationStructure = structure->handle,
		.geometryCount = count,
		.pGeometries = geometries,
	};
	VkAccelerationStructureBuildSizesInfoKHR sizes = {
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR,
	};
	g_autofree uint32_t *counts = g_new(uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		counts[i] = ranges[i].primitiveCount;
	CALL(rig, vkGetAccelerationStructureBuildSizesKHR, rig->device,
	     VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, counts, &sizes);
	if (structure->handle)
		info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
	else
		*structure = rig_structure(rig, info.type, sizes.accelerationStructureSize);
	info.dstAccelerationStructure = structure->handle;
	info.scratchData.deviceAddress =
		rig_buffer(rig, NULL, MAX(sizes.buildScratchSize, sizes.updateScratchSize))
			->address;
	CALL(rig, vkCmdBuildAccelerationStructuresKHR, rig->commands, 1, &info, &ranges);
	rig_barrier(rig);
}

void rig_build_one(struct rig *rig, struct structure *structure,
		   VkBuildAccelerationStructureFlagsKHR flags,
		   VkAccelerationStructureGeometryKHR geometry, uint32_t primitives)
{
	const VkAccelerationStructureBuildRangeInfoKHR range = { .primitiveCount = primitives };

	rig_build(rig, structure, flags, &geometry, &range, 1);
}

VkAccelerationStructureGeometryKHR triangles_at(VkDeviceAddress vertices, uint32_t vertex_count)
{
	return (VkAccelerationStructureGeometryKHR){
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
		.geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
		.geometry.triangles = {
			.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
			.vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
			.vertexData.deviceAddress = vertices,
			.vertexStride = 3 * sizeof(float),
			.maxVertex = vertex_count - 1,
			.indexType = VK_INDEX_TYPE_NONE_KHR,
		},
		.flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
	};
}

VkAccelerationStructureGeometryKHR instances_at(VkDeviceAddress instances)
{
	return (VkAccelerationStructureGeometryKHR){
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
		.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
		.geometry.instances = {
			.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
			.data.deviceAddress = instances,
		},
	};
}

VkAccelerationStructureInstanceKHR instance_of(VkDeviceAddress blas)
{
	return (VkAccelerationStructureInstanceKHR){
		.transform = { { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } } },
		.mask = 0xff,
		.accelerationStructureReference = blas,
	};
}

struct structure rig_scene(struct rig *rig, VkAccelerationStructureGeometryKHR geometry,
			   uint32_t primitives)
{
	const VkBuildAccelerationStructureFlagsKHR flags =
		VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
	struct structure blas = { 0 }, tlas = { 0 };
	VkAccelerationStructureInstanceKHR instance;

	rig_begin(rig);
	rig_build_one(rig, &blas, flags, geometry, primitives);
	instance = instance_of(blas.address);
	rig_build_one(rig, &tlas, flags,
		      instances_at(rig_buffer(rig, &instance, sizeof(instance))->address), 1);
	VK_MUST(rig_run(rig));
	return tlas;
}
