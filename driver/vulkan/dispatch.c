// SPDX-License-Identifier: MIT
/* The commands that launch shaders which trace rays. */
#include "vulkan/buffer.h"
#include "vulkan/runtime/runtime.h"

struct launch_step {
	struct step base;
	struct launch launch;
	/* An indirect command has its size at one of these. */
	VkDeviceAddress address;
	struct transfer buffer;
};

static VkResult run_launch_step(struct device *device, const struct step *base)
{
	const struct launch_step *step = (const void *)base;
	struct launch launch = step->launch;
	struct transfer transfer = step->buffer;
	const uint32_t *size = launch.size;

	transfer.host = launch.size;
	if (transfer.size && !transfer.buffer &&
	    buffer_read_at(device, step->address, launch.size, transfer.size, base->command))
		return VK_ERROR_DEVICE_LOST;
	if (transfer.buffer && buffers_read(device, &transfer, 1))
		return VK_ERROR_DEVICE_LOST;
	if ((double)size[0] * size[1] * size[2] > MAX_LAUNCHES)
		return device_lose(device, "%s: %u x %u x %u is more than %u", base->command,
				   size[0], size[1], size[2], MAX_LAUNCHES);
	return run_launch(device, &launch);
}

static void add_launch(struct command_buffer *buffer, const struct pipeline *pipeline,
		       enum state_scope scope, struct launch_step *step)
{
	struct launch *launch = &step->launch;

	if (!pipeline) {
		refuse_command(buffer, launch->command, "no ray-tracing pipeline is bound");
		return;
	}
	step->base = (struct step){ launch->command, run_launch_step };
	launch->pipeline = pipeline;
	launch->state = snapshot_state(buffer, scope);
	launch->stack_size =
		pipeline->dynamic_stack_size ? buffer->stack_size : pipeline->stack_size;
	add_step(buffer, arena_copy(buffer->arena, step, sizeof(*step)));
}

static void cmd_trace_rays(VkCommandBuffer handle,
			   const VkStridedDeviceAddressRegionKHR *generation,
			   const VkStridedDeviceAddressRegionKHR *miss,
			   const VkStridedDeviceAddressRegionKHR *hit,
			   const VkStridedDeviceAddressRegionKHR *callable, uint32_t width,
			   uint32_t height, uint32_t depth)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	struct launch_step step = {
		.launch = { .command = "vkCmdTraceRaysKHR",
			    .tables = { *generation, *miss, *hit, *callable },
			    .size = { width, height, depth } },
	};

	add_launch(buffer, buffer->ray_tracing, STATE_RAY_TRACING, &step);
}

static void cmd_trace_rays_indirect(VkCommandBuffer handle,
				    const VkStridedDeviceAddressRegionKHR *generation,
				    const VkStridedDeviceAddressRegionKHR *miss,
				    const VkStridedDeviceAddressRegionKHR *hit,
				    const VkStridedDeviceAddressRegionKHR *callable,
				    VkDeviceAddress address)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	struct launch_step step = {
		.launch = { .command = "vkCmdTraceRaysIndirectKHR",
			    .tables = { *generation, *miss, *hit, *callable } },
		.address = address,
		.buffer = { .size = sizeof(VkTraceRaysIndirectCommandKHR) },
	};

	add_launch(buffer, buffer->ray_tracing, STATE_RAY_TRACING, &step);
}

static void cmd_dispatch_base(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
			      uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	struct launch_step step = {
		.launch = { .command = "vkCmdDispatch",
			    .base = { base_x, base_y, base_z },
			    .size = { x, y, z } },
	};

	if (buffer->compute)
		add_launch(buffer, buffer->compute, STATE_COMPUTE, &step);
	else if (base_x || base_y || base_z)
		buffer->device->next.CmdDispatchBase(buffer->current, base_x, base_y, base_z, x, y,
						     z);
	else
		buffer->device->next.CmdDispatch(buffer->current, x, y, z);
}

static void cmd_dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
	cmd_dispatch_base(handle, 0, 0, 0, x, y, z);
}

static void cmd_dispatch_indirect(VkCommandBuffer handle, VkBuffer arguments, VkDeviceSize offset)
{
	struct command_buffer *buffer = command_buffer_find(handle);
	struct launch_step step = {
		.launch = { .command = "vkCmdDispatchIndirect" },
		.buffer = { arguments, offset, sizeof(VkDispatchIndirectCommand), NULL },
	};

	if (buffer->compute)
		add_launch(buffer, buffer->compute, STATE_COMPUTE, &step);
	else
		buffer->device->next.CmdDispatchIndirect(buffer->current, arguments, offset);
}

const struct entry_point dispatch_entry_points[] = {
	ENTRY_POINT(vkCmdTraceRaysKHR, cmd_trace_rays),
	ENTRY_POINT(vkCmdTraceRaysIndirectKHR, cmd_trace_rays_indirect),
	ENTRY_POINT(vkCmdDispatch, cmd_dispatch),
	ENTRY_POINT(vkCmdDispatchBase, cmd_dispatch_base),
	ENTRY_POINT(vkCmdDispatchIndirect, cmd_dispatch_indirect),
	{ 0 },
};
