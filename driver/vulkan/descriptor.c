// SPDX-License-Identifier: MIT
/* Descriptor writes and update templates. */
#include "vulkan/descriptor.h"

#include "vulkan/structure.h"

static const VkDescriptorBufferInfo *tlas_buffers(GPtrArray *arena,
						  const VkWriteDescriptorSet *write)
{
	const VkWriteDescriptorSetAccelerationStructureKHR *list = find_struct(
		write, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
	VkDescriptorBufferInfo *infos = arena_alloc(arena, write->descriptorCount * sizeof(*infos));

	for (uint32_t i = 0; i < write->descriptorCount; i++) {
		const struct structure *tlas = (const void *)list->pAccelerationStructures[i];

		/* A null descriptor reads as zeros, which is the address at which rays miss. */
		infos[i].buffer = tlas ? tlas->descriptor.buffer : VK_NULL_HANDLE;
		infos[i].range = VK_WHOLE_SIZE;
	}
	return infos;
}

/* The member that points to the descriptors of @write, and the size of each. */
static const void **descriptor_array(VkWriteDescriptorSet *write, size_t *size)
{
	switch (write->descriptorType) {
	case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
	case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
		*size = sizeof(*write->pTexelBufferView);
		return (const void **)&write->pTexelBufferView;
	case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ... VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
		*size = sizeof(*write->pBufferInfo);
		return (const void **)&write->pBufferInfo;
	default:
		*size = sizeof(*write->pImageInfo);
		return (const void **)&write->pImageInfo;
	}
}

static void *gather(GPtrArray *arena, const char *first, size_t stride, size_t size, size_t count)
{
	char *array = arena_alloc(arena, count * size);

	for (size_t i = 0; i < count; i++)
		memcpy(array + i * size, first + i * stride, size);
	return array;
}

const VkWriteDescriptorSet *lower_writes(GPtrArray *arena, const VkWriteDescriptorSet *writes,
					 uint32_t count)
{
	VkWriteDescriptorSet *copies = arena_copy(arena, writes, count * sizeof(*writes));

	for (uint32_t i = 0; i < count; i++) {
		VkWriteDescriptorSet *write = &copies[i];
		size_t size;
		const void **array = descriptor_array(write, &size);

		/* This type cannot be pushed, so its data is never needed after the call. */
		if (write->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
			continue;
		if (write->descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
			write->pBufferInfo = tlas_buffers(arena, write);
			write->descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
		} else {
			*array = arena_copy(arena, *array, write->descriptorCount * size);
		}
		write->pNext = NULL;
	}
	return copies;
}

static void expand_entry(GPtrArray *arena, const VkDescriptorUpdateTemplateEntry *entry,
			 const char *first, VkWriteDescriptorSet *write)
{
	uint32_t count = entry->descriptorCount;

	if (entry->descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
		const VkWriteDescriptorSetAccelerationStructureKHR list = {
			.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
			.accelerationStructureCount = count,
			.pAccelerationStructures =
				gather(arena, first, entry->stride,
				       sizeof(VkAccelerationStructureKHR), count),
		};

		write->pNext = arena_copy(arena, &list, sizeof(list));
	} else if (entry->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
		const VkWriteDescriptorSetInlineUniformBlock block = {
			.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
			.dataSize = count,
			.pData = first,
		};

		write->pNext = arena_copy(arena, &block, sizeof(block));
	} else {
		size_t size;
		const void **array = descriptor_array(write, &size);

		*array = gather(arena, first, entry->stride, size, count);
	}
}

const VkWriteDescriptorSet *expand_template(GPtrArray *arena, const struct update_template *pattern,
					    VkDescriptorSet set, const void *data)
{
	VkWriteDescriptorSet *writes = arena_alloc(arena, pattern->count * sizeof(*writes));

	for (uint32_t i = 0; i < pattern->count; i++) {
		const VkDescriptorUpdateTemplateEntry *entry = &pattern->entries[i];

		writes[i] = (VkWriteDescriptorSet){
			.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
			.dstSet = set,
			.dstBinding = entry->dstBinding,
			.dstArrayElement = entry->dstArrayElement,
			.descriptorCount = entry->descriptorCount,
			.descriptorType = entry->descriptorType,
		};
		expand_entry(arena, entry, (const char *)data + entry->offset, &writes[i]);
	}
	return writes;
}

static void update_descriptor_sets(VkDevice handle, uint32_t write_count,
				   const VkWriteDescriptorSet *writes, uint32_t copy_count,
				   const VkCopyDescriptorSet *copies)
{
	g_autoptr(GPtrArray) arena = arena_new();

	device_find(handle)->next.UpdateDescriptorSets(
		handle, write_count, lower_writes(arena, writes, write_count), copy_count, copies);
}

static VkResult create_template(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo *info,
				const VkAllocationCallbacks *allocator G_GNUC_UNUSED,
				VkDescriptorUpdateTemplate *result)
{
	size_t size = info->descriptorUpdateEntryCount * sizeof(*info->pDescriptorUpdateEntries);
	struct update_template *pattern = object_new(device_find(handle), sizeof(*pattern) + size);

	pattern->point = info->pipelineBindPoint;
	pattern->count = info->descriptorUpdateEntryCount;
	memcpy(pattern->entries, info->pDescriptorUpdateEntries, size);
	*result = (VkDescriptorUpdateTemplate)pattern;
	return VK_SUCCESS;
}

static void destroy_template(VkDevice handle, VkDescriptorUpdateTemplate pattern,
			     const VkAllocationCallbacks *allocator G_GNUC_UNUSED)
{
	object_free(device_find(handle), pattern);
}

static void update_with_template(VkDevice handle, VkDescriptorSet set,
				 VkDescriptorUpdateTemplate pattern_handle, const void *data)
{
	const struct update_template *pattern = (const void *)pattern_handle;
	g_autoptr(GPtrArray) arena = arena_new();

	update_descriptor_sets(handle, pattern->count, expand_template(arena, pattern, set, data),
			       0, NULL);
}

const struct entry_point descriptor_entry_points[] = {
	ENTRY_POINT(vkUpdateDescriptorSets, update_descriptor_sets),
	ENTRY_POINT(vkCreateDescriptorUpdateTemplate, create_template),
	ENTRY_POINT(vkDestroyDescriptorUpdateTemplate, destroy_template),
	ENTRY_POINT(vkUpdateDescriptorSetWithTemplate, update_with_template),
	{ 0 },
};
