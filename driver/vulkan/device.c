// SPDX-License-Identifier: MIT
/* The life of a device, and the set of the layer's own objects. */
#include "vulkan/buffer.h"
#include "vulkan/queue.h"
#include "vulkan/workspace.h"

static VkResult read_limit(const char *variable, uint32_t usual, uint32_t *limit)
{
	const char *text = g_getenv(variable);
	guint64 number = usual;

	if (text && *text && !g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &number, NULL))
		return refuse(VK_ERROR_INITIALIZATION_FAILED,
			      "%s is \"%s\", not a number from 1 to %u", variable, text,
			      UINT32_MAX);
	*limit = number;
	return VK_SUCCESS;
}

VkResult device_start(struct device *device, const VkDeviceQueueCreateInfo *queues)
{
	struct rta_error error;

	if (read_limit(MAX_ROUNDS_VARIABLE, 100000, &device->watchdog.max_rounds) ||
	    read_limit(MAX_ITERATIONS_VARIABLE, 10000000, &device->watchdog.max_iterations))
		return VK_ERROR_INITIALIZATION_FAILED;
	if (rta_device_open(NULL, &device->rta, &error)) {
		device->rta = NULL;
		return refuse(VK_ERROR_INITIALIZATION_FAILED, "%s", error.message);
	}
	device->command_buffers = g_hash_table_new(NULL, NULL);
	device->held_layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	buffers_init(device);
	queue_create(device, queues);
	return workspace_create(device, queues->queueFamilyIndex);
}

static void device_stop(struct device *device)
{
	queue_destroy(device);
	workspace_destroy(device);
	buffers_finish(device);
	g_hash_table_unref(device->held_layouts);
	g_hash_table_unref(device->command_buffers);
	rta_device_close(device->rta);
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
	struct device *device = device_find(handle);

	if (device->rta)
		device_stop(device);
	handle_map_set(dispatch_key(handle), NULL);
	device->next.DestroyDevice(handle, allocator);
	g_hash_table_unref(device->objects);
	g_mutex_clear(&device->lock);
	g_free(device);
}

VkResult device_lose(struct device *device, const char *format, ...)
{
	g_autofree char *cause = NULL;
	va_list arguments;

	va_start(arguments, format);
	cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!atomic_exchange(&device->lost, true))
		refuse(VK_ERROR_DEVICE_LOST, "device lost: %s", cause);
	return VK_ERROR_DEVICE_LOST;
}

void *object_new(struct device *device, size_t size)
{
	void *object = g_malloc0(size);

	g_mutex_lock(&device->lock);
	g_hash_table_add(device->objects, object);
	g_mutex_unlock(&device->lock);
	return object;
}

void object_free(struct device *device, void *object)
{
	g_mutex_lock(&device->lock);
	g_hash_table_remove(device->objects, object);
	g_mutex_unlock(&device->lock);
	g_free(object);
}

void *object_find(struct device *device, const void *handle)
{
	void *object;

	g_mutex_lock(&device->lock);
	object = g_hash_table_lookup(device->objects, handle);
	g_mutex_unlock(&device->lock);
	return object;
}

/*
 * The rest are the commands that take an object of any type, which may be one of ours, and labels.
 */

#define FORWARD_UNLESS_OURS(command, info_type, field)                                           \
	static VkResult layer_##command(VkDevice handle, const info_type *info)                  \
	{                                                                                        \
		struct device *device = device_find(handle);                                     \
                                                                                                 \
		if (!device->next.command || object_find(device, GSIZE_TO_POINTER(info->field))) \
			return VK_SUCCESS;                                                       \
		return device->next.command(handle, info);                                       \
	}

FORWARD_UNLESS_OURS(SetDebugUtilsObjectNameEXT, VkDebugUtilsObjectNameInfoEXT, objectHandle)
FORWARD_UNLESS_OURS(SetDebugUtilsObjectTagEXT, VkDebugUtilsObjectTagInfoEXT, objectHandle)
FORWARD_UNLESS_OURS(DebugMarkerSetObjectNameEXT, VkDebugMarkerObjectNameInfoEXT, object)
FORWARD_UNLESS_OURS(DebugMarkerSetObjectTagEXT, VkDebugMarkerObjectTagInfoEXT, object)

static VkResult set_private_data(VkDevice handle, VkObjectType type, uint64_t object,
				 VkPrivateDataSlot slot, uint64_t data)
{
	struct device *device = device_find(handle);

	if (object_find(device, GSIZE_TO_POINTER(object)))
		return refuse(VK_ERROR_OUT_OF_HOST_MEMORY,
			      "private data is not supported on the objects of ray tracing");
	return device->next.SetPrivateData(handle, type, object, slot, data);
}

static void get_private_data(VkDevice handle, VkObjectType type, uint64_t object,
			     VkPrivateDataSlot slot, uint64_t *data)
{
	struct device *device = device_find(handle);

	*data = 0;
	if (!object_find(device, GSIZE_TO_POINTER(object)))
		device->next.GetPrivateData(handle, type, object, slot, data);
}

/* A label could not keep its place among segments and shared queues, so it is dropped. */
#define DROP_LABELS(object)                                                                \
	static void drop_##object##_label(Vk##object handle G_GNUC_UNUSED,                 \
					  const VkDebugUtilsLabelEXT *label G_GNUC_UNUSED) \
	{                                                                                  \
	}                                                                                  \
	static void drop_##object##_end(Vk##object handle G_GNUC_UNUSED)                   \
	{                                                                                  \
	}

DROP_LABELS(Queue)
DROP_LABELS(CommandBuffer)

/* VK_EXT_debug_utils belongs to the instance, so the loader asks that for these. */
const struct entry_point debug_utils_entry_points[] = {
	ENTRY_POINT(vkSetDebugUtilsObjectNameEXT, layer_SetDebugUtilsObjectNameEXT),
	ENTRY_POINT(vkSetDebugUtilsObjectTagEXT, layer_SetDebugUtilsObjectTagEXT),
	ENTRY_POINT(vkQueueBeginDebugUtilsLabelEXT, drop_Queue_label),
	ENTRY_POINT(vkQueueInsertDebugUtilsLabelEXT, drop_Queue_label),
	ENTRY_POINT(vkQueueEndDebugUtilsLabelEXT, drop_Queue_end),
	ENTRY_POINT(vkCmdBeginDebugUtilsLabelEXT, drop_CommandBuffer_label),
	ENTRY_POINT(vkCmdInsertDebugUtilsLabelEXT, drop_CommandBuffer_label),
	ENTRY_POINT(vkCmdEndDebugUtilsLabelEXT, drop_CommandBuffer_end),
	{ 0 },
};

const struct entry_point device_entry_points[] = {
	ENTRY_POINT(vkDestroyDevice, destroy_device),
	ENTRY_POINT(vkDebugMarkerSetObjectNameEXT, layer_DebugMarkerSetObjectNameEXT),
	ENTRY_POINT(vkDebugMarkerSetObjectTagEXT, layer_DebugMarkerSetObjectTagEXT),
	ENTRY_POINT(vkSetPrivateData, set_private_data),
	ENTRY_POINT(vkGetPrivateData, get_private_data),
	{ 0 },
};
