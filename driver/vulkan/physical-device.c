// SPDX-License-Identifier: MIT
/* What the layer says that a physical device can do. */
#include "vulkan/frame.h"
#include "vulkan/lower.h"
#include "vulkan/pipeline.h"
#include "vulkan/queue.h"
#include "vulkan/structure.h"

#define EXTENSION(name)                                              \
	{                                                            \
		VK_##name##_EXTENSION_NAME, VK_##name##_SPEC_VERSION \
	}

/* The driver's versions of these are never used. */
static const VkExtensionProperties ray_tracing_extensions[] = {
	EXTENSION(KHR_ACCELERATION_STRUCTURE),
	EXTENSION(KHR_DEFERRED_HOST_OPERATIONS),
	EXTENSION(KHR_RAY_QUERY),
	EXTENSION(KHR_RAY_TRACING_PIPELINE),
};

/*
 * Programs must enable these with the others, so they are added where the driver lacks them.
 * Descriptor indexing then has none of its features.
 */
static const VkExtensionProperties prerequisites[] = {
	EXTENSION(EXT_DESCRIPTOR_INDEXING),
	EXTENSION(KHR_PIPELINE_LIBRARY),
};

/* An extension with one of these in its name would bypass the layer, or meet its objects. */
static const char *const conflicting_words[] = {
	"_ray_",
	"_micromap",
	"_descriptor_buffer",
	"_device_diagnostic_checkpoints",
	"_device_generated_commands",
	"_maintenance5",
	"_maintenance6",
	"_mutable_descriptor_type",
	"_performance_query",
	"_pipeline_executable_properties",
	"_pipeline_library_group_handles",
	"_pipeline_properties",
	"_shader_module_identifier",
	"_shader_object",
};

bool is_ray_tracing_extension(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(ray_tracing_extensions); i++)
		if (!strcmp(name, ray_tracing_extensions[i].extensionName))
			return true;
	return false;
}

/* The commands of an extension newer than our registry could not be forwarded. */
static bool can_pass_through(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(conflicting_words); i++)
		if (strstr(name, conflicting_words[i]))
			return false;
	for (const struct known_extension *known = known_extensions; known->name; known++)
		if (!strcmp(name, known->name))
			return !is_ray_tracing_extension(name);
	return false;
}

static VkExtensionProperties *driver_extensions(VkPhysicalDevice physical, uint32_t *count)
{
	const struct instance *instance = instance_find(physical);
	VkExtensionProperties *extensions;

	*count = 0;
	instance->EnumerateDeviceExtensionProperties(physical, NULL, count, NULL);
	extensions = g_new0(VkExtensionProperties, *count + 1);
	instance->EnumerateDeviceExtensionProperties(physical, NULL, count, extensions);
	return extensions;
}

bool driver_has_extension(VkPhysicalDevice physical, const char *name)
{
	uint32_t count;
	g_autofree VkExtensionProperties *extensions = driver_extensions(physical, &count);

	for (uint32_t i = 0; i < count; i++)
		if (!strcmp(name, extensions[i].extensionName))
			return true;
	return false;
}

static void append_driver_extensions(VkPhysicalDevice physical, GArray *list)
{
	uint32_t count;
	g_autofree VkExtensionProperties *extensions = driver_extensions(physical, &count);

	for (uint32_t i = 0; i < count; i++)
		if (can_pass_through(extensions[i].extensionName))
			g_array_append_vals(list, &extensions[i], 1);
}

static VkResult enumerate_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
				     VkExtensionProperties *properties)
{
	g_autoptr(GArray) list = g_array_new(false, false, sizeof(*properties));

	if (layer && strcmp(layer, LAYER_NAME) != 0)
		return instance_find(physical)->EnumerateDeviceExtensionProperties(
			physical, layer, count, properties);
	if (!layer)
		append_driver_extensions(physical, list);
	g_array_append_vals(list, ray_tracing_extensions, G_N_ELEMENTS(ray_tracing_extensions));
	for (size_t i = 0; i < G_N_ELEMENTS(prerequisites); i++)
		if (!driver_has_extension(physical, prerequisites[i].extensionName))
			g_array_append_vals(list, &prerequisites[i], 1);

	*count = properties ? MIN(*count, list->len) : list->len;
	if (properties)
		memcpy(properties, list->data, *count * sizeof(*properties));
	return *count < list->len ? VK_INCOMPLETE : VK_SUCCESS;
}

static bool storage_buffers_update_after_bind(VkPhysicalDevice physical)
{
	VkPhysicalDeviceDescriptorIndexingFeatures indexing = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES,
	};
	VkPhysicalDeviceFeatures2 features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
		.pNext = &indexing,
	};

	instance_find(physical)->GetPhysicalDeviceFeatures2(physical, &features);
	return indexing.descriptorBindingStorageBufferUpdateAfterBind;
}

/* Overwrites the struct of that type in @chain, if there is one, and zeroes its other fields. */
#define FILL_IN(chain, type, tag, ...)                                                       \
	do {                                                                                 \
		__typeof__(type) *found =                                                    \
			find_struct(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag);         \
		if (found)                                                                   \
			*found = (type){ .sType = found->sType, found->pNext, __VA_ARGS__ }; \
	} while (0)

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
	instance_find(physical)->GetPhysicalDeviceFeatures2(physical, features);
	FILL_IN(features, VkPhysicalDeviceAccelerationStructureFeaturesKHR,
		ACCELERATION_STRUCTURE_FEATURES_KHR, .accelerationStructure = true,
		.descriptorBindingAccelerationStructureUpdateAfterBind =
			storage_buffers_update_after_bind(physical));
	FILL_IN(features, VkPhysicalDeviceRayTracingPipelineFeaturesKHR,
		RAY_TRACING_PIPELINE_FEATURES_KHR, .rayTracingPipeline = true,
		.rayTracingPipelineTraceRaysIndirect = true, .rayTraversalPrimitiveCulling = true);
	FILL_IN(features, VkPhysicalDeviceRayQueryFeaturesKHR, RAY_QUERY_FEATURES_KHR,
		.rayQuery = true);
	FILL_IN(features, VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR,
		RAY_TRACING_MAINTENANCE_1_FEATURES_KHR, .rayTracingMaintenance1 = false);
}

static void limit_version(VkPhysicalDeviceProperties *properties)
{
	properties->apiVersion = MIN(properties->apiVersion, VK_HEADER_VERSION_COMPLETE);
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
	instance_find(physical)->GetPhysicalDeviceProperties(physical, properties);
	limit_version(properties);
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
	const VkPhysicalDeviceLimits *limits = &properties->properties.limits;
	VkPhysicalDeviceSubgroupProperties *subgroups =
		find_struct(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
	VkPhysicalDeviceVulkan11Properties *core =
		find_struct(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);

	instance_find(physical)->GetPhysicalDeviceProperties2(physical, properties);
	limit_version(&properties->properties);
	if (subgroups)
		subgroups->supportedStages &= ~RAY_TRACING_STAGES;
	if (core)
		core->subgroupSupportedStages &= ~RAY_TRACING_STAGES;
	FILL_IN(properties, VkPhysicalDeviceAccelerationStructurePropertiesKHR,
		ACCELERATION_STRUCTURE_PROPERTIES_KHR, .maxGeometryCount = RTA_MAX_GEOMETRIES,
		.maxInstanceCount = RTA_MAX_INSTANCES, .maxPrimitiveCount = RTA_MAX_PRIMITIVES,
		.maxPerStageDescriptorAccelerationStructures =
			limits->maxPerStageDescriptorStorageBuffers,
		.maxPerStageDescriptorUpdateAfterBindAccelerationStructures =
			limits->maxPerStageDescriptorStorageBuffers,
		.maxDescriptorSetAccelerationStructures = limits->maxDescriptorSetStorageBuffers,
		.maxDescriptorSetUpdateAfterBindAccelerationStructures =
			limits->maxDescriptorSetStorageBuffers,
		.minAccelerationStructureScratchOffsetAlignment = 1);
	FILL_IN(properties, VkPhysicalDeviceRayTracingPipelinePropertiesKHR,
		RAY_TRACING_PIPELINE_PROPERTIES_KHR,
		.shaderGroupHandleSize = sizeof(struct group_handle),
		.maxRayRecursionDepth = MAX_RECURSION, .maxShaderGroupStride = 4096,
		.shaderGroupBaseAlignment = sizeof(struct group_handle),
		.maxRayDispatchInvocationCount = MAX_LAUNCHES,
		.shaderGroupHandleAlignment = sizeof(struct group_handle),
		.maxRayHitAttributeSize = MAX_ATTRIBUTE_BYTES);
}

static VkFormatFeatureFlags2 with_vertex_bit(VkFormatFeatureFlags2 features, VkFormat format)
{
	const VkFormatFeatureFlags2 bit =
		VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR;

	return find_vertex_format(format) ? features | bit : features & ~bit;
}

static void get_format_properties(VkPhysicalDevice physical, VkFormat format,
				  VkFormatProperties *properties)
{
	instance_find(physical)->GetPhysicalDeviceFormatProperties(physical, format, properties);
	properties->bufferFeatures = with_vertex_bit(properties->bufferFeatures, format);
}

static void get_format_properties2(VkPhysicalDevice physical, VkFormat format,
				   VkFormatProperties2 *properties)
{
	VkFormatProperties3 *wide = find_struct(properties, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
	VkFormatProperties *narrow = &properties->formatProperties;

	instance_find(physical)->GetPhysicalDeviceFormatProperties2(physical, format, properties);
	narrow->bufferFeatures = with_vertex_bit(narrow->bufferFeatures, format);
	if (wide)
		wide->bufferFeatures = with_vertex_bit(wide->bufferFeatures, format);
}

bool driver_has_one_queue(VkPhysicalDevice physical)
{
	const struct instance *instance = instance_find(physical);
	VkQueueFamilyProperties family;
	uint32_t count;

	instance->GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
	if (count != 1)
		return false;
	instance->GetPhysicalDeviceQueueFamilyProperties(physical, &count, &family);
	return family.queueCount == 1;
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
			 VkQueueFamilyProperties *families)
{
	instance_find(physical)->GetPhysicalDeviceQueueFamilyProperties(physical, count, families);
	if (families && *count && driver_has_one_queue(physical))
		families->queueCount = SHARED_QUEUES;
}

static void get_families2(VkPhysicalDevice physical, uint32_t *count,
			  VkQueueFamilyProperties2 *families)
{
	instance_find(physical)->GetPhysicalDeviceQueueFamilyProperties2(physical, count, families);
	if (families && *count && driver_has_one_queue(physical))
		families->queueFamilyProperties.queueCount = SHARED_QUEUES;
}

const struct entry_point physical_device_entry_points[] = {
	ENTRY_POINT(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
	ENTRY_POINT(vkGetPhysicalDeviceFeatures2, get_features2),
	ENTRY_POINT(vkGetPhysicalDeviceProperties, get_properties),
	ENTRY_POINT(vkGetPhysicalDeviceProperties2, get_properties2),
	ENTRY_POINT(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
	ENTRY_POINT(vkGetPhysicalDeviceQueueFamilyProperties2, get_families2),
	ENTRY_POINT(vkGetPhysicalDeviceFormatProperties, get_format_properties),
	ENTRY_POINT(vkGetPhysicalDeviceFormatProperties2, get_format_properties2),
	{ 0 },
};
