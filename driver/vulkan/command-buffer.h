/* SPDX-License-Identifier: MIT */
/*
 * A program's command buffer is a row of the driver's, its segments, with steps between them. A
 * step is a command that the layer carries out itself, once all that precedes it has finished.
 */
#ifndef VULKAN_COMMAND_BUFFER_H
#define VULKAN_COMMAND_BUFFER_H

#include "vulkan/device.h"

/* Each kind of step embeds this, and lives in the command buffer's arena. */
struct step {
	const char *command; /* its name in Vulkan */
	/* Runs in the queue's thread. A failure has lost the device. */
	VkResult (*run)(struct device *device, const struct step *step);
};

struct segment {
	VkCommandBuffer commands;
	const struct step *step; /* that follows, or NULL in the last */
};

/* What a piece of state applies to. */
enum state_scope {
	STATE_GRAPHICS = 0x1,
	STATE_COMPUTE = 0x2,
	STATE_RAY_TRACING = 0x4,
};

/* A command that sets state. Each kind embeds this, and lives in the command buffer's arena. */
struct state_command {
	void (*replay)(const struct state_command *command, const struct device *device,
		       VkCommandBuffer to);
	unsigned int scopes;
	uint64_t key[2]; /* a later command with the same function, scopes and key replaces it */
};

struct command_buffer {
	struct device *device;
	VkCommandBuffer handle; /* which is also the first segment */
	VkCommandPool pool;
	VkCommandBufferLevel level;
	VkCommandBufferUsageFlags usage;

	VkCommandBuffer current; /* the segment being recorded */
	GPtrArray *segments;
	GPtrArray *arena;
	VkResult result; /* for vkEndCommandBuffer() */
	int open_scopes; /* queries and conditional rendering */

	GPtrArray *state;	 /* the commands that made the present state, in order */
	GPtrArray *held_layouts; /* that those name */
	const struct pipeline *compute, *ray_tracing; /* bound, and the layer's own; or NULL */
	uint32_t stack_size;
};

static inline struct command_buffer *command_buffer_find(VkCommandBuffer handle)
{
	return handle_map_get(handle);
}

/* Ends the current segment with @step, and starts another with the same state. */
void add_step(struct command_buffer *buffer, const struct step *step);

/* Prints why a command cannot be recorded, and makes vkEndCommandBuffer() fail. */
void refuse_command(struct command_buffer *buffer, const char *command, const char *why);

/* state.c */

/* Remembers @command, and records it in the current segment unless only ray tracing sees it. */
void set_state(struct command_buffer *buffer, struct state_command *command);

/* The present state in any of @scopes, in the arena and ending with NULL. */
const struct state_command *const *snapshot_state(struct command_buffer *buffer,
						  unsigned int scopes);
void replay_state(const struct state_command *const *snapshot, const struct device *device,
		  VkCommandBuffer to);

void clear_state(struct command_buffer *buffer);

#endif
