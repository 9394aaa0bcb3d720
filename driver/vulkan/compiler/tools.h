/* SPDX-License-Identifier: MIT */
/* Khronos's SPIR-V validator and optimizer. A failure sets *@error, for g_free(). */
#ifndef VULKAN_COMPILER_TOOLS_H
#define VULKAN_COMPILER_TOOLS_H

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

bool spirv_validate(GBytes *binary, char **error);

/* @passes are flags of spirv-opt, ending with NULL. Returns NULL on failure. */
GBytes *spirv_optimize(GBytes *binary, const char *const *passes, char **error);

G_END_DECLS

#endif
