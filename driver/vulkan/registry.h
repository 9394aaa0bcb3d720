/* SPDX-License-Identifier: MIT */
/* The tables of entry points, and what generate.py takes from Vulkan's registry. Zeros end each. */
#ifndef VULKAN_REGISTRY_H
#define VULKAN_REGISTRY_H

#include <stddef.h>
#include <vulkan/vulkan_core.h>

#include "driver/vulkan/generated.h"

struct entry_point {
	const char *name; /* never an alias */
	PFN_vkVoidFunction function;
};

/* The compiler checks that @function has the command's type. */
#define ENTRY_POINT(name, function)                                                       \
	{                                                                                 \
#name, _Generic(&(function), PFN_##name : (PFN_vkVoidFunction)(function)) \
	}

struct alias {
	const char *alias, *name;
};

struct known_extension {
	const char *name;
};

struct struct_size {
	VkStructureType type;
	size_t size;
};

struct function_slot {
	const char *name;
	size_t offset; /* in struct device_functions */
};

extern const struct alias command_aliases[];
extern const struct known_extension known_extensions[];
extern const struct struct_size device_info_extensions[];
extern const struct function_slot device_function_slots[];

/* Each follows its functions. The generated table serves where no other has the name. */
extern const struct entry_point physical_device_entry_points[], device_entry_points[],
	debug_utils_entry_points[], buffer_entry_points[], descriptor_entry_points[],
	command_buffer_entry_points[], state_entry_points[], submit_entry_points[],
	wait_entry_points[], structure_entry_points[], build_entry_points[], copy_entry_points[],
	query_pool_entry_points[], shader_entry_points[], pipeline_entry_points[],
	dispatch_entry_points[], host_operation_entry_points[], forwarding_entry_points[];

#endif
