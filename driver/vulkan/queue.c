// SPDX-License-Identifier: MIT
/* The queue's thread, which runs each batch once it can start. */
#include "vulkan/queue.h"

#include "vulkan/command-buffer.h"
#include "vulkan/workspace.h"

static VkResult submit_below(struct device *device, const VkSubmitInfo *info, VkFence fence)
{
	struct queue *queue = device->queue;
	VkResult result;

	g_mutex_lock(&queue->driver_lock);
	result = device->next.QueueSubmit(queue->handle, 1, info, fence);
	g_mutex_unlock(&queue->driver_lock);
	return result ? device_lose(device, "the driver's vkQueueSubmit returned %d", result) :
			result;
}

VkResult queue_run(struct device *device, const VkSubmitInfo *info)
{
	VkFence fence = device->workspace->fence;
	VkResult result = submit_below(device, info, fence);

	if (result)
		return result;
	result = device->next.WaitForFences(device->handle, 1, &fence, true, UINT64_MAX);
	if (result)
		return device_lose(device, "the driver's vkWaitForFences returned %d", result);
	return device->next.ResetFences(device->handle, 1, &fence);
}

static const VkSemaphore *only_binary(struct queue *queue, GPtrArray *arena,
				      const VkSemaphore *semaphores, uint32_t *count)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&queue->lock);
	VkSemaphore *binary = arena_alloc(arena, *count * sizeof(*binary));
	uint32_t kept = 0;

	for (uint32_t i = 0; i < *count; i++)
		if (!g_hash_table_contains(queue->timelines, semaphores[i]))
			binary[kept++] = semaphores[i];
	*count = kept;
	return binary;
}

/*
 * A lost device runs no more commands, and must not wait for a timeline that the program may now
 * never signal. Fences and binary semaphores are still signalled, since presentation needs them.
 */
static void abandon(struct queue *queue, GPtrArray *arena, VkSubmitInfo *part)
{
	part->pNext = NULL;
	part->commandBufferCount = 0;
	part->pWaitSemaphores =
		only_binary(queue, arena, part->pWaitSemaphores, &part->waitSemaphoreCount);
	part->pSignalSemaphores =
		only_binary(queue, arena, part->pSignalSemaphores, &part->signalSemaphoreCount);
}

/* The first part of a batch waits for its semaphores, and the last signals. */
static void run_batch(struct device *device, const struct batch *batch)
{
	g_autoptr(GPtrArray) segments = g_ptr_array_new();
	VkTimelineSemaphoreSubmitInfo values = batch->values;
	VkSubmitInfo part = batch->info;

	part.pNext = values.sType ? &values : NULL;
	part.signalSemaphoreCount = values.signalSemaphoreValueCount = 0;
	for (uint32_t i = 0; i < batch->info.commandBufferCount; i++) {
		const struct command_buffer *buffer =
			command_buffer_find(batch->info.pCommandBuffers[i]);

		for_each(const struct segment, segment, buffer->segments) {
			g_ptr_array_add(segments, segment->commands);
			if (!segment->step || device->lost)
				continue;
			part.pCommandBuffers = (const VkCommandBuffer *)segments->pdata;
			part.commandBufferCount = segments->len;
			if (!queue_run(device, &part))
				segment->step->run(device, segment->step);
			part.waitSemaphoreCount = values.waitSemaphoreValueCount = 0;
			g_ptr_array_set_size(segments, 0);
		}
	}
	part.pCommandBuffers = (const VkCommandBuffer *)segments->pdata;
	part.commandBufferCount = segments->len;
	part.signalSemaphoreCount = batch->info.signalSemaphoreCount;
	values.signalSemaphoreValueCount = batch->values.signalSemaphoreValueCount;
	if (device->lost)
		abandon(device->queue, batch->arena, &part);
	submit_below(device, &part, batch->fence);
}

static bool signals(const struct batch *batch, VkSemaphore semaphore)
{
	for (uint32_t i = 0; i < batch->info.signalSemaphoreCount; i++)
		if (batch->info.pSignalSemaphores[i] == semaphore)
			return true;
	return false;
}

static bool timeline_reached(struct device *device, const struct batch *batch, uint32_t wait)
{
	uint64_t value;

	if (device->lost || wait >= batch->values.waitSemaphoreValueCount ||
	    device->next.GetSemaphoreCounterValue(device->handle, batch->info.pWaitSemaphores[wait],
						  &value))
		return true;
	return value >= batch->values.pWaitSemaphoreValues[wait];
}

/* Whether the batch at @link can go to the driver without blocking it. The lock is held. */
static bool can_start(struct device *device, const GList *link)
{
	const struct batch *batch = link->data;

	for (const GList *older = link->prev; older; older = older->prev)
		if (((const struct batch *)older->data)->queue == batch->queue)
			return false;
	for (uint32_t i = 0; i < batch->info.waitSemaphoreCount; i++) {
		VkSemaphore semaphore = batch->info.pWaitSemaphores[i];

		if (g_hash_table_contains(device->queue->timelines, semaphore)) {
			if (!timeline_reached(device, batch, i))
				return false;
			continue;
		}
		for (const GList *older = link->prev; older; older = older->prev)
			if (signals(older->data, semaphore))
				return false;
	}
	return true;
}

static GList *first_that_can_start(struct device *device)
{
	GList *link = device->queue->pending.head;

	while (link && !can_start(device, link))
		link = link->next;
	return link;
}

static void *queue_thread(void *context)
{
	struct device *device = context;
	struct queue *queue = device->queue;

	g_mutex_lock(&queue->lock);
	while (!queue->stopping) {
		GList *link = first_that_can_start(device);
		struct batch *batch;

		if (!link && !queue->pending.length)
			g_cond_wait(&queue->changed, &queue->lock);
		else if (!link)
			g_cond_wait_until(&queue->changed, &queue->lock,
					  g_get_monotonic_time() + POLL_MICROSECONDS);
		if (!link)
			continue;

		batch = link->data;
		g_mutex_unlock(&queue->lock);
		run_batch(device, batch);
		g_mutex_lock(&queue->lock);
		g_queue_delete_link(&queue->pending, link);
		g_ptr_array_unref(batch->arena);
		g_cond_broadcast(&queue->changed);
	}
	g_mutex_unlock(&queue->lock);
	return NULL;
}

void queue_create(struct device *device, const VkDeviceQueueCreateInfo *info)
{
	const VkDeviceQueueInfo2 first = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
		.flags = info->flags,
		.queueFamilyIndex = info->queueFamilyIndex,
	};
	struct queue *queue = g_new0(struct queue, 1);

	device->queue = queue;
	device->next.GetDeviceQueue2(device->handle, &first, &queue->handle);
	queue->offered = g_ptr_array_new();
	for (uint32_t i = 0; i < info->queueCount; i++) {
		/* A dispatchable handle need only point to a word for the loader. */
		void *handle = i ? object_new(device, sizeof(void *)) : queue->handle;

		device->set_loader_data(device->handle, handle);
		g_ptr_array_add(queue->offered, handle);
	}
	queue->timelines = g_hash_table_new(NULL, NULL);
	g_mutex_init(&queue->driver_lock);
	g_mutex_init(&queue->lock);
	g_cond_init(&queue->changed);
	queue->thread = g_thread_new("rtaccel-vulkan", queue_thread, device);
}

void queue_destroy(struct device *device)
{
	struct queue *queue = device->queue;

	g_mutex_lock(&queue->lock);
	queue->stopping = true;
	g_cond_broadcast(&queue->changed);
	g_mutex_unlock(&queue->lock);
	g_thread_join(queue->thread);
	for (guint i = 1; i < queue->offered->len; i++)
		object_free(device, queue->offered->pdata[i]);
	g_ptr_array_unref(queue->offered);
	g_hash_table_unref(queue->timelines);
	g_cond_clear(&queue->changed);
	g_mutex_clear(&queue->lock);
	g_mutex_clear(&queue->driver_lock);
	g_free(queue);
}

static bool has_pending(const struct queue *queue, VkQueue only, const VkSemaphore *semaphores,
			uint32_t count)
{
	for (const GList *link = queue->pending.head; link; link = link->next) {
		if (!only || ((const struct batch *)link->data)->queue == only)
			return true;
		for (uint32_t i = 0; i < count; i++)
			if (signals(link->data, semaphores[i]))
				return true;
	}
	return false;
}

void queue_flush(struct device *device, VkQueue only, const VkSemaphore *semaphores, uint32_t count)
{
	struct queue *queue = device->queue;

	g_mutex_lock(&queue->lock);
	while (has_pending(queue, only, semaphores, count))
		g_cond_wait(&queue->changed, &queue->lock);
	g_mutex_unlock(&queue->lock);
}

bool queue_settle(struct device *device)
{
	struct queue *queue = device->queue;
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&queue->lock);

	while (first_that_can_start(device))
		g_cond_wait(&queue->changed, &queue->lock);
	return queue->pending.length;
}

static bool has_steps(const struct batch *batch)
{
	for (uint32_t i = 0; i < batch->info.commandBufferCount; i++)
		if (command_buffer_find(batch->info.pCommandBuffers[i])->segments->len > 1)
			return true;
	return false;
}

void queue_add(struct device *device, struct batch *batch)
{
	struct queue *queue = device->queue;
	bool deferred;

	g_mutex_lock(&queue->lock);
	deferred = queue->pending.length || has_steps(batch) ||
		   !can_start(device, &(GList){ .data = batch });
	if (deferred) {
		g_queue_push_tail(&queue->pending, batch);
		g_cond_broadcast(&queue->changed);
	}
	g_mutex_unlock(&queue->lock);
	if (!deferred) {
		run_batch(device, batch);
		g_ptr_array_unref(batch->arena);
	}
}
