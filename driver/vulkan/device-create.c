// SPDX-License-Identifier: MIT
/* vkCreateDevice(): asks the driver for what the kernels need, and for no ray tracing. */
#include "vulkan/device.h"

struct request_below {
	VkPhysicalDevice physical;
	VkDeviceCreateInfo info; /* with a pNext chain that may be changed */
	GPtrArray *arena;
	bool intercepted;
	bool tlas_update_after_bind;
};

static void choose_extensions(struct request_below *request)
{
	VkDeviceCreateInfo *info = &request->info;
	const char **names =
		arena_alloc(request->arena, info->enabledExtensionCount * sizeof(*names));
	uint32_t count = 0;

	for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
		const char *name = info->ppEnabledExtensionNames[i];

		if (!strcmp(name, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME))
			request->intercepted = true;
		if (!is_ray_tracing_extension(name) &&
		    driver_has_extension(request->physical, name))
			names[count++] = name;
	}
	info->ppEnabledExtensionNames = names;
	info->enabledExtensionCount = count;
}

/* Returns 0 for a struct that the driver is not to see. */
static size_t size_below(VkStructureType type)
{
	const struct struct_size *known = device_info_extensions;

	switch (type) {
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR:
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR:
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR:
		return 0;
	case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO:
		return sizeof(VkLayerDeviceCreateInfo);
	default:
		while (known->size && known->type != type)
			known++;
		return known->size;
	}
}

static void copy_chain(struct request_below *request)
{
	VkBaseOutStructure *last = (VkBaseOutStructure *)&request->info;

	for (const VkBaseInStructure *link = request->info.pNext; link; link = link->pNext) {
		size_t size = size_below(link->sType);

		if (size) {
			last->pNext = arena_copy(request->arena, link, size);
			last = last->pNext;
		}
	}
	last->pNext = NULL;
}

static void *find_or_add(struct request_below *request, VkStructureType type)
{
	VkBaseInStructure *found = find_struct(&request->info, type);

	if (!found) {
		found = arena_alloc(request->arena, size_below(type));
		*found = (VkBaseInStructure){ type, request->info.pNext };
		request->info.pNext = found;
	}
	return found;
}

static VkPhysicalDeviceFeatures *core_features(struct request_below *request)
{
	VkPhysicalDeviceFeatures2 *features =
		find_or_add(request, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);

	if (request->info.pEnabledFeatures)
		features->features = *request->info.pEnabledFeatures;
	request->info.pEnabledFeatures = NULL;
	return &features->features;
}

/* A feature of Vulkan 1.2 is in one of two structs, which must not both be in the chain. */
#define ENABLE(request, tag, type, feature)                                                       \
	do {                                                                                      \
		VkPhysicalDeviceVulkan12Features *all = find_struct(                              \
			&(request)->info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES); \
		if (all)                                                                          \
			all->feature = true;                                                      \
		else                                                                              \
			((type *)find_or_add(request, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag))   \
				->feature = true;                                                 \
	} while (0)

#define ENABLE_INDEXING(request, feature)                                                         \
	ENABLE(request, DESCRIPTOR_INDEXING_FEATURES, VkPhysicalDeviceDescriptorIndexingFeatures, \
	       feature)

static VkResult enable_features(struct request_below *request, struct device *device)
{
	const struct instance *instance = instance_find(request->physical);
	VkPhysicalDeviceVulkan12Features has = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
	};
	VkPhysicalDeviceFeatures2 features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
		.pNext = &has,
	};
	VkPhysicalDeviceFeatures *core;

	instance->GetPhysicalDeviceFeatures2(request->physical, &features);
	if (!has.bufferDeviceAddress || !features.features.shaderInt64)
		return refuse(VK_ERROR_FEATURE_NOT_PRESENT,
			      "the driver lacks Vulkan 1.2, bufferDeviceAddress or shaderInt64");
	core = core_features(request);
	core->shaderInt64 = true;
	/* Every GPU that traces rays has this feature, so programs ask for it without looking. */
	if (core->shaderStorageImageReadWithoutFormat &&
	    !features.features.shaderStorageImageReadWithoutFormat) {
		core->shaderStorageImageReadWithoutFormat = false;
		refuse(VK_SUCCESS,
		       "going on without shaderStorageImageReadWithoutFormat, which the driver lacks");
	}
	ENABLE(request, BUFFER_DEVICE_ADDRESS_FEATURES, VkPhysicalDeviceBufferDeviceAddressFeatures,
	       bufferDeviceAddress);
	if (request->tlas_update_after_bind)
		ENABLE_INDEXING(request, descriptorBindingStorageBufferUpdateAfterBind);

	device->non_uniform_indexing = has.shaderUniformBufferArrayNonUniformIndexing &&
				       has.shaderSampledImageArrayNonUniformIndexing &&
				       has.shaderStorageBufferArrayNonUniformIndexing &&
				       has.shaderStorageImageArrayNonUniformIndexing;
	if (device->non_uniform_indexing) {
		ENABLE_INDEXING(request, shaderUniformBufferArrayNonUniformIndexing);
		ENABLE_INDEXING(request, shaderSampledImageArrayNonUniformIndexing);
		ENABLE_INDEXING(request, shaderStorageBufferArrayNonUniformIndexing);
		ENABLE_INDEXING(request, shaderStorageImageArrayNonUniformIndexing);
	}
	return VK_SUCCESS;
}

static VkResult check_features(struct request_below *request)
{
	const VkPhysicalDeviceAccelerationStructureFeaturesKHR *structures =
		find_struct(&request->info,
			    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR);
	const VkPhysicalDeviceRayTracingPipelineFeaturesKHR *pipelines =
		find_struct(&request->info,
			    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR);
	const char *missing = NULL;

	if (structures) {
		request->tlas_update_after_bind =
			structures->descriptorBindingAccelerationStructureUpdateAfterBind;
		if (structures->accelerationStructureCaptureReplay)
			missing = "accelerationStructureCaptureReplay";
		if (structures->accelerationStructureIndirectBuild)
			missing = "accelerationStructureIndirectBuild";
		if (structures->accelerationStructureHostCommands)
			missing = "accelerationStructureHostCommands";
	}
	if (pipelines && (pipelines->rayTracingPipelineShaderGroupHandleCaptureReplay ||
			  pipelines->rayTracingPipelineShaderGroupHandleCaptureReplayMixed))
		missing = "rayTracingPipelineShaderGroupHandleCaptureReplay";
	if (missing)
		return refuse(VK_ERROR_FEATURE_NOT_PRESENT, "%s is not supported", missing);
	return VK_SUCCESS;
}

/* A program that takes the queues that we added needs the layer, even without ray tracing. */
static VkResult choose_queue(struct request_below *request)
{
	VkDeviceQueueCreateInfo *queue =
		arena_copy(request->arena, request->info.pQueueCreateInfos, sizeof(*queue));

	request->intercepted |= queue->queueCount > 1 && driver_has_one_queue(request->physical);
	if (!request->intercepted)
		return VK_SUCCESS;
	if (request->info.queueCreateInfoCount != 1)
		return refuse(VK_ERROR_INITIALIZATION_FAILED,
			      "ray tracing is only supported with queues of one family");
	queue->queueCount = 1;
	request->info.pQueueCreateInfos = queue;
	return VK_SUCCESS;
}

static VkLayerDeviceCreateInfo *loader_info(const VkDeviceCreateInfo *info,
					    VkLayerFunction function)
{
	VkLayerDeviceCreateInfo *link = (void *)info;

	do
		link = find_struct(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	while (link->function != function);
	return link;
}

static void load_functions(struct device *device, PFN_vkGetDeviceProcAddr get)
{
	for (const struct function_slot *slot = device_function_slots; slot->name; slot++) {
		PFN_vkVoidFunction function = get(device->handle, slot->name);

		for (const struct alias *alias = command_aliases; alias->name && !function; alias++)
			if (!strcmp(alias->name, slot->name))
				function = get(device->handle, alias->alias);
		memcpy((char *)&device->next + slot->offset, &function, sizeof(function));
	}
	device->next.GetDeviceProcAddr = get;
}

static VkResult create_below(const struct request_below *request,
			     const VkAllocationCallbacks *allocator, struct device *device)
{
	const struct instance *instance = instance_find(request->physical);
	VkLayerDeviceCreateInfo *link = loader_info(&request->info, VK_LAYER_LINK_INFO);
	const VkLayerDeviceLink *next = link->u.pLayerInfo;
	PFN_vkCreateDevice create = (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(
		instance->handle, "vkCreateDevice");
	VkPhysicalDeviceProperties properties;
	VkResult result;

	link->u.pLayerInfo = next->pNext;
	result = create(request->physical, &request->info, allocator, &device->handle);
	if (result == VK_ERROR_FEATURE_NOT_PRESENT &&
	    !driver_has_extension(request->physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME))
		return refuse(result,
			      "the driver lacks a feature that the program needs, most likely "
			      "of descriptor indexing, which a newer Mesa has");
	if (result)
		return result;
	load_functions(device, next->pfnNextGetDeviceProcAddr);
	device->set_loader_data =
		loader_info(&request->info, VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
	instance->GetPhysicalDeviceMemoryProperties(request->physical, &device->memory);
	instance->GetPhysicalDeviceProperties(request->physical, &properties);
	device->max_workgroup = properties.limits.maxComputeWorkGroupInvocations;
	return VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkDevice *handle)
{
	g_autoptr(GPtrArray) arena = arena_new();
	struct request_below request = { .physical = physical, .info = *info, .arena = arena };
	struct device *device = g_new0(struct device, 1);
	VkResult result;

	choose_extensions(&request);
	result = check_features(&request) ?: choose_queue(&request);
	copy_chain(&request);
	if (!result && request.intercepted)
		result = enable_features(&request, device);
	/* The loader passes its own object down in *handle. */
	device->handle = *handle;
	if (!result)
		result = create_below(&request, allocator, device);
	if (result) {
		g_free(device);
		return result;
	}

	g_mutex_init(&device->lock);
	device->objects = g_hash_table_new(NULL, NULL);
	handle_map_set(dispatch_key(device->handle), device);
	if (request.intercepted)
		result = device_start(device, info->pQueueCreateInfos);
	if (result)
		destroy_device(device->handle, allocator);
	else
		*handle = device->handle;
	return result;
}
