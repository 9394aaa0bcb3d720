// SPDX-License-Identifier: MIT
/* The device, its buffers and its one command buffer. */
#include "rig.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static VkBool32 fail_on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity G_GNUC_UNUSED,
				VkDebugUtilsMessageTypeFlagsEXT type G_GNUC_UNUSED,
				const VkDebugUtilsMessengerCallbackDataEXT *data,
				void *context G_GNUC_UNUSED)
{
	/* Not to standard error, which a test may be listening to. */
	printf("validation: %s\n", data->pMessage);
	exit(EXIT_FAILURE);
}

/* A layer that the program asks for lies below those of the environment, and so below ours. */
static void open_instance(struct rig *rig, bool validate)
{
	const char *layer = "VK_LAYER_KHRONOS_validation";
	const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
	const VkApplicationInfo application = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
						.apiVersion = VK_API_VERSION_1_3 };
	const VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.pApplicationInfo = &application,
		.enabledLayerCount = validate,
		.ppEnabledLayerNames = &layer,
		.enabledExtensionCount = 1,
		.ppEnabledExtensionNames = &extension,
	};
	const VkDebugUtilsMessengerCreateInfoEXT messenger = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
		.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
				   VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
		.pfnUserCallback = fail_on_message,
	};
	VkResult result = vkCreateInstance(&info, NULL, &rig->instance);

	if (result == VK_ERROR_LAYER_NOT_PRESENT || result == VK_ERROR_INCOMPATIBLE_DRIVER)
		errx(EXIT_SKIPPED, "lavapipe or the validation layer is not installed");
	VK_MUST(result);
	VK_MUST(((PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
		rig->instance, "vkCreateDebugUtilsMessengerEXT"))(rig->instance, &messenger, NULL,
								  &rig->messenger));
}

static void choose_lavapipe(struct rig *rig)
{
	VkPhysicalDevice all[16];
	uint32_t count = G_N_ELEMENTS(all);

	vkEnumeratePhysicalDevices(rig->instance, &count, all);
	for (uint32_t i = 0; i < count; i++) {
		VkPhysicalDeviceProperties properties;

		vkGetPhysicalDeviceProperties(all[i], &properties);
		if (g_str_has_prefix(properties.deviceName, "llvmpipe"))
			rig->physical = all[i];
	}
	if (!rig->physical)
		errx(EXIT_SKIPPED, "lavapipe is not installed");
	/* Unloading it loses the pointers in its globals, which LeakSanitizer would report. */
	dlopen("libvulkan_lvp.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void open_device(struct rig *rig)
{
	static const char *const extensions[] = {
		VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
		VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
		VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
		VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
		VK_KHR_RAY_QUERY_EXTENSION_NAME,
		VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
	};
	VkPhysicalDeviceRayQueryFeaturesKHR queries = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
		.rayQuery = true,
	};
	VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
		.pNext = &queries,
		.rayTracingPipeline = true,
		.rayTracingPipelineTraceRaysIndirect = true,
		.rayTraversalPrimitiveCulling = true,
	};
	VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
		.pNext = &pipelines,
		.accelerationStructure = true,
	};
	VkPhysicalDeviceVulkan12Features vulkan12 = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
		.pNext = &structures,
		.bufferDeviceAddress = true,
		.hostQueryReset = true,
		.scalarBlockLayout = true,
		.shaderFloat16 = true,
		.shaderInt8 = true,
		.timelineSemaphore = true,
	};
	const VkPhysicalDeviceVulkan13Features vulkan13 = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
		.pNext = &vulkan12,
		.dynamicRendering = true,
		.synchronization2 = true,
	};
	const VkPhysicalDeviceFeatures features = { .shaderFloat64 = true,
						    .shaderInt64 = true,
						    .shaderInt16 = true,
						    .shaderStorageBufferArrayDynamicIndexing = true,
						    .vertexPipelineStoresAndAtomics = true };
	VkDeviceQueueCreateInfo queue = { .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
					  .pQueuePriorities = (float[]){ 1, 1 } };
	const VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.pNext = &vulkan13,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue,
		.enabledExtensionCount = G_N_ELEMENTS(extensions),
		.ppEnabledExtensionNames = extensions,
		.pEnabledFeatures = &features,
	};
	VkQueueFamilyProperties family;

	vkGetPhysicalDeviceQueueFamilyProperties(rig->physical, &(uint32_t){ 0 }, NULL);
	vkGetPhysicalDeviceQueueFamilyProperties(rig->physical, &(uint32_t){ 1 }, &family);
	queue.queueCount = MIN(family.queueCount, 2);
	VK_MUST(vkCreateDevice(rig->physical, &info, NULL, &rig->device));
	vkGetDeviceQueue(rig->device, 0, queue.queueCount - 1, &rig->second_queue);
	vkGetDeviceQueue(rig->device, 0, 0, &rig->queue);
}

VkDescriptorSetLayout rig_set_layout(struct rig *rig, VkDescriptorSetLayoutCreateFlags flags)
{
	VkDescriptorSetLayoutBinding bindings[BINDING_COUNT];
	const VkDescriptorSetLayoutCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
		.flags = flags,
		.bindingCount = BINDING_COUNT,
		.pBindings = bindings,
	};
	VkDescriptorSetLayout layout;

	for (uint32_t i = 0; i < BINDING_COUNT; i++)
		bindings[i] = (VkDescriptorSetLayoutBinding){ i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
							      1, ALL_STAGES, NULL };
	bindings[BINDING_INPUT].descriptorCount = 2;
	bindings[BINDING_TLAS].descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
	VK_MUST(vkCreateDescriptorSetLayout(rig->device, &info, NULL, &layout));
	return layout;
}

VkPipelineLayout rig_pipeline_layout(struct rig *rig, VkDescriptorSetLayout set_layout)
{
	/* Two ranges, which would clash if their stages were simply renamed. */
	const VkPushConstantRange ranges[] = {
		{ VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, 16 },
		{ ALL_STAGES & ~VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, 16 },
	};
	const VkPipelineLayoutCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
		.setLayoutCount = 1,
		.pSetLayouts = &set_layout,
		.pushConstantRangeCount = G_N_ELEMENTS(ranges),
		.pPushConstantRanges = ranges,
	};
	VkPipelineLayout layout;

	VK_MUST(vkCreatePipelineLayout(rig->device, &info, NULL, &layout));
	return layout;
}

static void create_set(struct rig *rig)
{
	const VkDescriptorPoolSize sizes[] = {
		{ VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1 },
		{ VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 3 },
	};
	const VkDescriptorPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
		.maxSets = 1,
		.poolSizeCount = G_N_ELEMENTS(sizes),
		.pPoolSizes = sizes,
	};
	VkDescriptorSetAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
		.descriptorSetCount = 1,
		.pSetLayouts = &rig->set_layout,
	};

	rig->set_layout = rig_set_layout(rig, 0);
	rig->layout = rig_pipeline_layout(rig, rig->set_layout);
	VK_MUST(vkCreateDescriptorPool(rig->device, &pool, NULL, &rig->descriptor_pool));
	info.descriptorPool = rig->descriptor_pool;
	VK_MUST(vkAllocateDescriptorSets(rig->device, &info, &rig->set));
}

VkCommandBuffer rig_command_buffer(struct rig *rig, VkCommandBufferLevel level)
{
	const VkCommandBufferAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = rig->pool,
		.level = level,
		.commandBufferCount = 1,
	};
	VkCommandBuffer commands;

	VK_MUST(vkAllocateCommandBuffers(rig->device, &info, &commands));
	return commands;
}

void rig_open(struct rig *rig, bool validate)
{
	const VkCommandPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
		.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	};

	*rig = (struct rig){ .buffers = g_ptr_array_new_with_free_func(g_free),
			     .structures = g_ptr_array_new(),
			     .pipelines = g_ptr_array_new() };
	open_instance(rig, validate);
	choose_lavapipe(rig);
	open_device(rig);
	create_set(rig);
	VK_MUST(vkCreateCommandPool(rig->device, &pool, NULL, &rig->pool));
	rig->commands = rig_command_buffer(rig, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

void rig_close(struct rig *rig)
{
	vkDeviceWaitIdle(rig->device);
	vkDestroyCommandPool(rig->device, rig->pool, NULL);
	for (guint i = 0; i < rig->pipelines->len; i++)
		vkDestroyPipeline(rig->device, rig->pipelines->pdata[i], NULL);
	for (guint i = 0; i < rig->structures->len; i++)
		CALL(rig, vkDestroyAccelerationStructureKHR, rig->device, rig->structures->pdata[i],
		     NULL);
	for (guint i = 0; i < rig->buffers->len; i++) {
		const struct buffer *buffer = rig->buffers->pdata[i];

		vkDestroyBuffer(rig->device, buffer->handle, NULL);
		vkFreeMemory(rig->device, buffer->memory, NULL);
	}
	vkDestroyPipelineLayout(rig->device, rig->layout, NULL);
	vkDestroyDescriptorPool(rig->device, rig->descriptor_pool, NULL);
	vkDestroyDescriptorSetLayout(rig->device, rig->set_layout, NULL);
	vkDestroyDevice(rig->device, NULL);
	((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
		rig->instance, "vkDestroyDebugUtilsMessengerEXT"))(rig->instance, rig->messenger,
								   NULL);
	vkDestroyInstance(rig->instance, NULL);
	g_ptr_array_unref(rig->buffers);
	g_ptr_array_unref(rig->structures);
	g_ptr_array_unref(rig->pipelines);
}

struct buffer *rig_buffer(struct rig *rig, const void *data, size_t size)
{
	const VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = MAX(size, 4),
		.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
			 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
			 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
			 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
			 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
			 VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
	};
	const VkMemoryAllocateFlagsInfo flags = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
		.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT
	};
	/* Lavapipe has one type of memory. */
	VkMemoryAllocateInfo memory = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
					.pNext = &flags };
	VkBufferDeviceAddressInfo question = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO
	};
	struct buffer *buffer = g_new0(struct buffer, 1);
	VkMemoryRequirements needs;

	g_ptr_array_add(rig->buffers, buffer);
	VK_MUST(vkCreateBuffer(rig->device, &info, NULL, &buffer->handle));
	vkGetBufferMemoryRequirements(rig->device, buffer->handle, &needs);
	memory.allocationSize = needs.size;
	VK_MUST(vkAllocateMemory(rig->device, &memory, NULL, &buffer->memory));
	VK_MUST(vkBindBufferMemory(rig->device, buffer->handle, buffer->memory, 0));
	VK_MUST(vkMapMemory(rig->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->data));
	question.buffer = buffer->handle;
	buffer->address = vkGetBufferDeviceAddress(rig->device, &question);
	buffer->size = size;
	if (data)
		memcpy(buffer->data, data, size);
	else
		memset(buffer->data, 0, size);
	return buffer;
}

void rig_bind(struct rig *rig, VkAccelerationStructureKHR tlas, const struct buffer *output,
	      const struct buffer *input)
{
	const VkWriteDescriptorSetAccelerationStructureKHR list = {
		.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
		.accelerationStructureCount = 1,
		.pAccelerationStructures = &tlas,
	};
	const VkDescriptorBufferInfo buffers[] = {
		[BINDING_OUTPUT] = { output->handle, 0, VK_WHOLE_SIZE },
		[BINDING_INPUT] = { (input ? input : output)->handle, 0, VK_WHOLE_SIZE },
		{ output->handle, 0, VK_WHOLE_SIZE },
	};
	VkWriteDescriptorSet writes[BINDING_COUNT];

	for (uint32_t i = 0; i < BINDING_COUNT; i++)
		writes[i] = (VkWriteDescriptorSet){
			.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
			.dstSet = rig->set,
			.dstBinding = i,
			.descriptorCount = 1,
			.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
			.pBufferInfo = &buffers[i],
		};
	writes[BINDING_INPUT].descriptorCount = 2;
	writes[BINDING_TLAS].pNext = &list;
	writes[BINDING_TLAS].descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
	vkUpdateDescriptorSets(rig->device, BINDING_COUNT, writes, 0, NULL);
}

VkCommandBuffer rig_begin(struct rig *rig)
{
	const VkCommandBufferInheritanceInfo inheritance = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
	};
	const VkCommandBufferBeginInfo info = { .sType =
							VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
						.pInheritanceInfo = &inheritance };

	VK_MUST(vkBeginCommandBuffer(rig->commands, &info));
	return rig->commands;
}

void rig_push(struct rig *rig, uint32_t x, uint32_t y, uint32_t z, uint32_t w)
{
	const uint32_t constants[] = { x, y, z, w };

	vkCmdPushConstants(rig->commands, rig->layout, ALL_STAGES, 0, sizeof(constants), constants);
}

void rig_barrier(struct rig *rig)
{
	const VkPipelineStageFlags2 stages =
		VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR |
		VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR |
		VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_2_TRANSFER_BIT |
		VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
	const VkMemoryBarrier2 barrier = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
		.srcStageMask = stages,
		.srcAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR |
				 VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT,
		.dstStageMask = stages,
		.dstAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR |
				 VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
	};
	const VkDependencyInfo info = { .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
					.memoryBarrierCount = 1,
					.pMemoryBarriers = &barrier };

	vkCmdPipelineBarrier2(rig->commands, &info);
}

VkResult rig_run(struct rig *rig)
{
	const VkSubmitInfo info = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
				    .commandBufferCount = 1,
				    .pCommandBuffers = &rig->commands };
	VkResult result = vkEndCommandBuffer(rig->commands);

	if (!result)
		result = vkQueueSubmit(rig->queue, 1, &info, VK_NULL_HANDLE);
	return result ?: vkQueueWaitIdle(rig->queue);
}
