/* SPDX-License-Identifier: MIT */
/* An instance, and the map by which a dispatchable handle leads to the layer's object. */
#ifndef VULKAN_INSTANCE_H
#define VULKAN_INSTANCE_H

#include <vulkan/vk_layer.h>

#include "vulkan/registry.h"
#include "vulkan/util.h"

#define LAYER_NAME "VK_LAYER_RTACCEL_ray_tracing"

struct instance {
	VkInstance handle;
	PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
	PFN_vkDestroyInstance DestroyInstance;
	PFN_vkEnumerateDeviceExtensionProperties EnumerateDeviceExtensionProperties;
	PFN_vkGetPhysicalDeviceFeatures2 GetPhysicalDeviceFeatures2;
	PFN_vkGetPhysicalDeviceProperties GetPhysicalDeviceProperties;
	PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
	PFN_vkGetPhysicalDeviceFormatProperties GetPhysicalDeviceFormatProperties;
	PFN_vkGetPhysicalDeviceFormatProperties2 GetPhysicalDeviceFormatProperties2;
	PFN_vkGetPhysicalDeviceQueueFamilyProperties GetPhysicalDeviceQueueFamilyProperties;
	PFN_vkGetPhysicalDeviceQueueFamilyProperties2 GetPhysicalDeviceQueueFamilyProperties2;
	PFN_vkGetPhysicalDeviceMemoryProperties GetPhysicalDeviceMemoryProperties;
};

/* The loader gives an instance and its physical devices one key, and a device and its queues. */
static inline void *dispatch_key(const void *handle)
{
	return *(void *const *)handle;
}

/* A NULL @object removes the key. Any thread may call these. */
void handle_map_set(const void *key, void *object);
void *handle_map_get(const void *key);

static inline struct instance *instance_find(const void *handle)
{
	return handle_map_get(dispatch_key(handle));
}

/* The struct of that type in a pNext chain, or NULL. */
static inline void *find_struct(const void *chain, VkStructureType type)
{
	const VkBaseInStructure *link = chain;

	while (link && link->sType != type)
		link = link->pNext;
	return (void *)link;
}

/* Prints a line on standard error, and returns @result. */
VkResult refuse(VkResult result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* physical-device.c */
bool is_ray_tracing_extension(const char *name);
bool driver_has_extension(VkPhysicalDevice physical, const char *name);
bool driver_has_one_queue(VkPhysicalDevice physical);

/* device-create.c */
VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkDevice *handle);

#endif
