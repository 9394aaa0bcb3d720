/* SPDX-License-Identifier: MIT */
/* What the whole layer takes for granted. As in GLib, running out of host memory is fatal. */
#ifndef VULKAN_UTIL_H
#define VULKAN_UTIL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define ROUND_UP(n, to) (DIV_ROUND_UP(n, to) * (to))

/* Runs over a GPtrArray that holds no NULL, and which may grow meanwhile. */
#define for_each(type, item, array)                                           \
	for (__typeof__(type) *(item), *item##_count = NULL;                  \
	     GPOINTER_TO_SIZE(item##_count) < (array)->len &&                 \
	     ((item) = (array)->pdata[GPOINTER_TO_SIZE(item##_count)], true); \
	     item##_count = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(item##_count) + 1))

/* An arena frees all its allocations together, at g_ptr_array_unref(). */
static inline GPtrArray *arena_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

static inline void *arena_alloc(GPtrArray *arena, size_t size)
{
	void *memory = g_malloc0(size ? size : 1);

	g_ptr_array_add(arena, memory);
	return memory;
}

/* NULL stays NULL. */
static inline void *arena_copy(GPtrArray *arena, const void *data, size_t size)
{
	return data ? memcpy(arena_alloc(arena, size), data, size) : NULL;
}

#endif
