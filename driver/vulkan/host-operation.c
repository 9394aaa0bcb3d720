// SPDX-License-Identifier: MIT
/*
 * VK_KHR_deferred_host_operations, which lets a driver defer nothing, as we do. The host commands
 * for structures belong to a feature that is not advertised, but must exist.
 */
#include "vulkan/device.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static VkResult create_operation(VkDevice handle, const VkAllocationCallbacks *allocator,
				 VkDeferredOperationKHR *operation)
{
	*operation = object_new(device_find(handle), 1);
	return VK_SUCCESS;
}

static void destroy_operation(VkDevice handle, VkDeferredOperationKHR operation,
			      const VkAllocationCallbacks *allocator)
{
	object_free(device_find(handle), operation);
}

static uint32_t get_concurrency(VkDevice handle, VkDeferredOperationKHR operation)
{
	return 0; /* as for any operation that is complete */
}

static VkResult already_complete(VkDevice handle, VkDeferredOperationKHR operation)
{
	return VK_SUCCESS;
}

static VkResult refuse_host_command(void)
{
	return refuse(VK_ERROR_FEATURE_NOT_PRESENT,
		      "accelerationStructureHostCommands is not supported");
}

static VkResult build(VkDevice handle, VkDeferredOperationKHR operation, uint32_t count,
		      const VkAccelerationStructureBuildGeometryInfoKHR *infos,
		      const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
	return refuse_host_command();
}

static VkResult copy(VkDevice handle, VkDeferredOperationKHR operation,
		     const VkCopyAccelerationStructureInfoKHR *info)
{
	return refuse_host_command();
}

static VkResult serialize(VkDevice handle, VkDeferredOperationKHR operation,
			  const VkCopyAccelerationStructureToMemoryInfoKHR *info)
{
	return refuse_host_command();
}

static VkResult deserialize(VkDevice handle, VkDeferredOperationKHR operation,
			    const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
	return refuse_host_command();
}

static VkResult measure(VkDevice handle, uint32_t count,
			const VkAccelerationStructureKHR *structures, VkQueryType type, size_t size,
			void *data, size_t stride)
{
	return refuse_host_command();
}

static VkResult get_replay_handles(VkDevice handle, VkPipeline pipeline, uint32_t first,
				   uint32_t count, size_t size, void *data)
{
	return refuse(VK_ERROR_FEATURE_NOT_PRESENT,
		      "rayTracingPipelineShaderGroupHandleCaptureReplay is not supported");
}

/* NOLINTEND(misc-unused-parameters) */

const struct entry_point host_operation_entry_points[] = {
	ENTRY_POINT(vkCreateDeferredOperationKHR, create_operation),
	ENTRY_POINT(vkDestroyDeferredOperationKHR, destroy_operation),
	ENTRY_POINT(vkGetDeferredOperationMaxConcurrencyKHR, get_concurrency),
	ENTRY_POINT(vkGetDeferredOperationResultKHR, already_complete),
	ENTRY_POINT(vkDeferredOperationJoinKHR, already_complete),
	ENTRY_POINT(vkBuildAccelerationStructuresKHR, build),
	ENTRY_POINT(vkCopyAccelerationStructureKHR, copy),
	ENTRY_POINT(vkCopyAccelerationStructureToMemoryKHR, serialize),
	ENTRY_POINT(vkCopyMemoryToAccelerationStructureKHR, deserialize),
	ENTRY_POINT(vkWriteAccelerationStructuresPropertiesKHR, measure),
	ENTRY_POINT(vkGetRayTracingCaptureReplayShaderGroupHandlesKHR, get_replay_handles),
	{ 0 },
};
