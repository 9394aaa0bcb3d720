// SPDX-License-Identifier: MIT
/* Queues, semaphores and submissions, both forms of which become batches that outlive the call. */
#include "vulkan/queue.h"

static void get_queue(VkDevice handle, uint32_t family G_GNUC_UNUSED, uint32_t index,
		      VkQueue *queue)
{
	const GPtrArray *offered = device_find(handle)->queue->offered;

	*queue = index < offered->len ? offered->pdata[index] : VK_NULL_HANDLE;
}

static void get_queue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
	get_queue(handle, info->queueFamilyIndex, info->queueIndex, queue);
}

static VkResult create_semaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
				 const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
	const VkSemaphoreTypeCreateInfo *type =
		find_struct(info, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
	struct device *device = device_find(handle);
	VkResult result = device->next.CreateSemaphore(handle, info, allocator, semaphore);

	g_mutex_lock(&device->queue->lock);
	if (!result && type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
		g_hash_table_add(device->queue->timelines, *semaphore);
	g_mutex_unlock(&device->queue->lock);
	return result;
}

static void destroy_semaphore(VkDevice handle, VkSemaphore semaphore,
			      const VkAllocationCallbacks *allocator)
{
	struct device *device = device_find(handle);

	g_mutex_lock(&device->queue->lock);
	g_hash_table_remove(device->queue->timelines, semaphore);
	g_mutex_unlock(&device->queue->lock);
	device->next.DestroySemaphore(handle, semaphore, allocator);
}

static const VkPipelineStageFlags *all_stages(GPtrArray *arena, uint32_t count)
{
	VkPipelineStageFlags *stages = arena_alloc(arena, count * sizeof(*stages));

	for (uint32_t i = 0; i < count; i++)
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	return stages;
}

#define KEEP_ARRAY(arena, array, count) \
	((array) = arena_copy(arena, array, (count) * sizeof(*(array))))

static void copy_batch(GPtrArray *arena, const VkSubmitInfo *original, struct batch *batch)
{
	const VkTimelineSemaphoreSubmitInfo *original_values =
		find_struct(original, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
	VkTimelineSemaphoreSubmitInfo *values = &batch->values;
	VkSubmitInfo *info = &batch->info;

	*info = *original;
	info->pWaitDstStageMask = all_stages(arena, info->waitSemaphoreCount);
	KEEP_ARRAY(arena, info->pWaitSemaphores, info->waitSemaphoreCount);
	KEEP_ARRAY(arena, info->pCommandBuffers, info->commandBufferCount);
	KEEP_ARRAY(arena, info->pSignalSemaphores, info->signalSemaphoreCount);
	if (!original_values)
		return;
	*values = *original_values;
	values->pNext = NULL;
	KEEP_ARRAY(arena, values->pWaitSemaphoreValues, values->waitSemaphoreValueCount);
	KEEP_ARRAY(arena, values->pSignalSemaphoreValues, values->signalSemaphoreValueCount);
}

static void split_semaphores(GPtrArray *arena, const VkSemaphoreSubmitInfo *infos, uint32_t count,
			     const VkSemaphore **all_handles, const uint64_t **all_values)
{
	VkSemaphore *handles = arena_alloc(arena, count * sizeof(*handles));
	uint64_t *values = arena_alloc(arena, count * sizeof(*values));

	for (uint32_t i = 0; i < count; i++) {
		handles[i] = infos[i].semaphore;
		values[i] = infos[i].value;
	}
	*all_handles = handles;
	*all_values = values;
}

static void convert_batch(GPtrArray *arena, const VkSubmitInfo2 *info, struct batch *batch)
{
	uint32_t waits = info->waitSemaphoreInfoCount, signals = info->signalSemaphoreInfoCount;
	VkCommandBuffer *buffers =
		arena_alloc(arena, info->commandBufferInfoCount * sizeof(*buffers));

	for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
		buffers[i] = info->pCommandBufferInfos[i].commandBuffer;
	*batch = (struct batch){
		.info = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
			  .waitSemaphoreCount = waits,
			  .pWaitDstStageMask = all_stages(arena, waits),
			  .commandBufferCount = info->commandBufferInfoCount,
			  .pCommandBuffers = buffers,
			  .signalSemaphoreCount = signals },
		.values = { .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
			    .waitSemaphoreValueCount = waits,
			    .signalSemaphoreValueCount = signals },
	};
	split_semaphores(arena, info->pWaitSemaphoreInfos, waits, &batch->info.pWaitSemaphores,
			 &batch->values.pWaitSemaphoreValues);
	split_semaphores(arena, info->pSignalSemaphoreInfos, signals,
			 &batch->info.pSignalSemaphores, &batch->values.pSignalSemaphoreValues);
}

/* One of @infos and @infos2 has @count elements. Without any, an empty batch signals the fence. */
static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
		       const VkSubmitInfo2 *infos2, VkFence fence)
{
	struct device *device = device_find(queue);
	bool was_lost = device->lost;

	for (uint32_t i = 0; i < MAX(count, 1); i++) {
		GPtrArray *arena = arena_new();
		struct batch *batch = arena_alloc(arena, sizeof(*batch));

		batch->info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
		if (count && infos)
			copy_batch(arena, &infos[i], batch);
		else if (count && infos2)
			convert_batch(arena, &infos2[i], batch);
		batch->arena = arena;
		batch->queue = queue;
		batch->fence = i + 1 >= count ? fence : VK_NULL_HANDLE;
		queue_add(device, batch);
	}
	return was_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

static VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
			     VkFence fence)
{
	return submit(queue, count, infos, NULL, fence);
}

static VkResult queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
			      VkFence fence)
{
	return submit(queue, count, NULL, infos, fence);
}

const struct entry_point submit_entry_points[] = {
	ENTRY_POINT(vkGetDeviceQueue, get_queue),
	ENTRY_POINT(vkGetDeviceQueue2, get_queue2),
	ENTRY_POINT(vkCreateSemaphore, create_semaphore),
	ENTRY_POINT(vkDestroySemaphore, destroy_semaphore),
	ENTRY_POINT(vkQueueSubmit, queue_submit),
	ENTRY_POINT(vkQueueSubmit2, queue_submit2),
	{ 0 },
};
