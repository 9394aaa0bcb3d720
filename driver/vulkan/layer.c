// SPDX-License-Identifier: MIT
/* How the loader enters the layer: instances, and the look-up of functions by name. */
#include <stdio.h>

#include "vulkan/device.h"

/* A layer's functions get nothing but a handle, so this much has to be global. */
static GRWLock handle_map_lock;
static GHashTable *handle_map;

void handle_map_set(const void *key, void *object)
{
	g_rw_lock_writer_lock(&handle_map_lock);
	if (!handle_map)
		handle_map = g_hash_table_new(NULL, NULL);
	if (object)
		g_hash_table_insert(handle_map, (void *)key, object);
	else
		g_hash_table_remove(handle_map, key);
	g_rw_lock_writer_unlock(&handle_map_lock);
}

void *handle_map_get(const void *key)
{
	void *object;

	g_rw_lock_reader_lock(&handle_map_lock);
	object = g_hash_table_lookup(handle_map, key);
	g_rw_lock_reader_unlock(&handle_map_lock);
	return object;
}

VkResult refuse(VkResult result, const char *format, ...)
{
	g_autofree char *line = NULL;
	va_list arguments;

	va_start(arguments, format);
	line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "rtaccel-vulkan: %s\n", line);
	return result;
}

#define LOAD(name) instance->name = (PFN_vk##name)get(handle, "vk" #name)

static void add_instance(VkInstance handle, PFN_vkGetInstanceProcAddr get)
{
	struct instance *instance = g_new0(struct instance, 1);

	instance->handle = handle;
	instance->GetInstanceProcAddr = get;
	LOAD(DestroyInstance);
	LOAD(EnumerateDeviceExtensionProperties);
	LOAD(GetPhysicalDeviceFeatures2);
	LOAD(GetPhysicalDeviceProperties);
	LOAD(GetPhysicalDeviceProperties2);
	LOAD(GetPhysicalDeviceFormatProperties);
	LOAD(GetPhysicalDeviceFormatProperties2);
	LOAD(GetPhysicalDeviceQueueFamilyProperties);
	LOAD(GetPhysicalDeviceQueueFamilyProperties2);
	LOAD(GetPhysicalDeviceMemoryProperties);
	handle_map_set(dispatch_key(handle), instance);
}

static VkResult create_instance(const VkInstanceCreateInfo *original,
				const VkAllocationCallbacks *allocator, VkInstance *handle)
{
	VkApplicationInfo application = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO };
	VkLayerInstanceCreateInfo *link = (void *)original;
	VkInstanceCreateInfo info = *original;
	PFN_vkGetInstanceProcAddr get;
	VkResult result;

	do
		link = find_struct(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	while (link->function != VK_LAYER_LINK_INFO);
	get = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	/* The layer itself uses Vulkan 1.2. */
	if (info.pApplicationInfo)
		application = *info.pApplicationInfo;
	application.apiVersion = MAX(application.apiVersion, VK_API_VERSION_1_2);
	info.pApplicationInfo = &application;

	result = ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(&info, allocator, handle);
	if (!result)
		add_instance(*handle, get);
	return result;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
	struct instance *instance = instance_find(handle);

	handle_map_set(dispatch_key(handle), NULL);
	instance->DestroyInstance(handle, allocator);
	g_free(instance);
}

static PFN_vkVoidFunction look_up(const struct entry_point *table, const char *name)
{
	for (const struct alias *alias = command_aliases; alias->name; alias++)
		if (!strcmp(alias->alias, name))
			name = alias->name;
	while (table->name && strcmp(table->name, name) != 0)
		table++;
	return table->function;
}

/* The commands of the extensions that the layer adds, of which the driver need know nothing. */
static bool is_ray_tracing_command(const char *name)
{
	return g_str_has_suffix(name, "KHR") && !strstr(name, "Indirect2") &&
	       (strstr(name, "AccelerationStructure") || strstr(name, "RayTracing") ||
		strstr(name, "TraceRays") || strstr(name, "DeferredOperation"));
}

static PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char *name)
{
	static const struct entry_point *const tables[] = {
		device_entry_points,	     buffer_entry_points,	  descriptor_entry_points,
		command_buffer_entry_points, state_entry_points,	  submit_entry_points,
		wait_entry_points,	     structure_entry_points,	  build_entry_points,
		copy_entry_points,	     query_pool_entry_points,	  shader_entry_points,
		pipeline_entry_points,	     host_operation_entry_points, dispatch_entry_points,
		debug_utils_entry_points,    forwarding_entry_points,
	};
	const struct device *device = device_find(handle);
	PFN_vkVoidFunction below = device->next.GetDeviceProcAddr(handle, name);

	if (!strcmp(name, "vkGetDeviceProcAddr"))
		return (PFN_vkVoidFunction)get_device_proc_addr;
	if (!device->rta && strcmp(name, "vkDestroyDevice") != 0)
		return look_up(host_operation_entry_points, name) ?: below;
	if (!below && !is_ray_tracing_command(name))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		PFN_vkVoidFunction function = look_up(tables[i], name);

		if (function)
			return function;
	}
	return below;
}

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance handle, const char *name)
{
	static const struct entry_point entry_points[] = {
		ENTRY_POINT(vkGetInstanceProcAddr, get_instance_proc_addr),
		ENTRY_POINT(vkGetDeviceProcAddr, get_device_proc_addr),
		ENTRY_POINT(vkCreateInstance, create_instance),
		ENTRY_POINT(vkDestroyInstance, destroy_instance),
		ENTRY_POINT(vkCreateDevice, create_device),
		{ 0 },
	};
	PFN_vkVoidFunction function =
		look_up(entry_points, name) ?: look_up(physical_device_entry_points, name);

	if (!function)
		function = look_up(debug_utils_entry_points, name);
	if (function || !handle)
		return function;
	return instance_find(handle)->GetInstanceProcAddr(handle, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < 2)
		return VK_ERROR_INITIALIZATION_FAILED;
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
	pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
