// SPDX-License-Identifier: MIT
/* The commands that must allow for submissions that the driver has yet to see. */
#include "vulkan/queue.h"

/* How long to wait in the driver, which cannot tell that we have lost the device. */
#define SLICE_NANOSECONDS 50000000

static struct device *flushed(const void *handle)
{
	struct device *device = device_find(handle);

	queue_flush(device, VK_NULL_HANDLE, NULL, 0);
	return device;
}

static VkResult idle_driver(struct device *device)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED =
		g_mutex_locker_new(&device->queue->driver_lock);

	return device->next.QueueWaitIdle(device->queue->handle);
}

/* A program that hears of the loss may destroy everything, so nothing must be running then. */
static VkResult unless_lost(struct device *device, VkResult result)
{
	if (!device->lost)
		return result;
	idle_driver(flushed(device->handle));
	return VK_ERROR_DEVICE_LOST;
}

static VkResult wait_for_driver(struct device *device)
{
	return unless_lost(device, idle_driver(device));
}

/* Takes the next slice off *@timeout. */
static uint64_t take_slice(uint64_t *timeout)
{
	uint64_t slice = MIN(*timeout, SLICE_NANOSECONDS);

	*timeout -= slice;
	return slice;
}

static VkResult queue_wait_idle(VkQueue handle)
{
	queue_flush(device_find(handle), handle, NULL, 0);
	return wait_for_driver(device_find(handle));
}

static VkResult device_wait_idle(VkDevice handle)
{
	return wait_for_driver(flushed(handle));
}

static VkResult queue_present(VkQueue handle, const VkPresentInfoKHR *info)
{
	struct device *device = device_find(handle);
	VkResult result;

	queue_flush(device, handle, info->pWaitSemaphores, info->waitSemaphoreCount);
	g_mutex_lock(&device->queue->driver_lock);
	result = device->next.QueuePresentKHR(device->queue->handle, info);
	g_mutex_unlock(&device->queue->driver_lock);
	return unless_lost(device, result);
}

static VkResult queue_bind_sparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
				  VkFence fence)
{
	struct device *device = flushed(handle);
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED =
		g_mutex_locker_new(&device->queue->driver_lock);

	return device->next.QueueBindSparse(device->queue->handle, count, infos, fence);
}

/* A binary semaphore or fence can only be exported once its signal has been submitted. */
static VkResult get_semaphore_fd(VkDevice handle, const VkSemaphoreGetFdInfoKHR *info, int *fd)
{
	return flushed(handle)->next.GetSemaphoreFdKHR(handle, info, fd);
}

static VkResult get_fence_fd(VkDevice handle, const VkFenceGetFdInfoKHR *info, int *fd)
{
	return flushed(handle)->next.GetFenceFdKHR(handle, info, fd);
}

/* Fills @known with those of @fences that are not waiting in the queue, and returns how many. */
static uint32_t fences_known_below(const struct queue *queue, const VkFence *fences, uint32_t count,
				   VkFence *known)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < count; i++) {
		const GList *link = queue->pending.head;

		while (link && ((const struct batch *)link->data)->fence != fences[i])
			link = link->next;
		if (!link)
			known[found++] = fences[i];
	}
	return found;
}

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
				VkBool32 all, uint64_t timeout)
{
	int64_t now = g_get_monotonic_time(), deadline = now + (int64_t)(timeout / 1000);
	g_autofree VkFence *known = g_new(VkFence, count);
	struct device *device = device_find(handle);
	struct queue *queue = device->queue;
	VkResult result = VK_TIMEOUT;
	uint32_t known_count;

	g_mutex_lock(&queue->lock);
	while ((known_count = fences_known_below(queue, fences, count, known)) < count) {
		bool polling = !all && known_count;

		if (polling)
			result = device->next.WaitForFences(handle, known_count, known, false, 0);
		if (result != VK_TIMEOUT || now >= deadline)
			break;
		g_cond_wait_until(&queue->changed, &queue->lock,
				  polling ? MIN(now + POLL_MICROSECONDS, deadline) : deadline);
		now = g_get_monotonic_time();
	}
	g_mutex_unlock(&queue->lock);

	if (known_count < count)
		return unless_lost(device, result);
	timeout = (uint64_t)MAX(deadline - now, 0) * 1000;
	do
		result = device->next.WaitForFences(handle, count, fences, all,
						    take_slice(&timeout));
	while (result == VK_TIMEOUT && timeout && !device->lost);
	return unless_lost(device, result);
}

static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
	VkResult result = wait_for_fences(handle, 1, &fence, true, 0);

	return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

static VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
	struct device *device = device_find(handle);
	VkResult result;

	do
		result = device->next.WaitSemaphores(handle, info, take_slice(&timeout));
	while (result == VK_TIMEOUT && timeout && !device->lost);
	return unless_lost(device, result);
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
	struct device *device = device_find(handle);

	return unless_lost(device, device->next.GetSemaphoreCounterValue(handle, semaphore, value));
}

static VkResult get_event_status(VkDevice handle, VkEvent event)
{
	struct device *device = device_find(handle);

	return unless_lost(device, device->next.GetEventStatus(handle, event));
}

const struct entry_point wait_entry_points[] = {
	ENTRY_POINT(vkQueueWaitIdle, queue_wait_idle),
	ENTRY_POINT(vkDeviceWaitIdle, device_wait_idle),
	ENTRY_POINT(vkQueuePresentKHR, queue_present),
	ENTRY_POINT(vkQueueBindSparse, queue_bind_sparse),
	ENTRY_POINT(vkGetSemaphoreFdKHR, get_semaphore_fd),
	ENTRY_POINT(vkGetFenceFdKHR, get_fence_fd),
	ENTRY_POINT(vkWaitForFences, wait_for_fences),
	ENTRY_POINT(vkGetFenceStatus, get_fence_status),
	ENTRY_POINT(vkWaitSemaphores, wait_semaphores),
	ENTRY_POINT(vkGetSemaphoreCounterValue, get_semaphore_value),
	ENTRY_POINT(vkGetEventStatus, get_event_status),
	{ 0 },
};
