// SPDX-License-Identifier: MIT
/* Runs our passes and Khronos's in turn. */
#include "vulkan/compiler/passes.h"
#include "vulkan/compiler/tools.h"

#define SPIRV_HEADER_WORDS 5

static const char *const inlining_passes[] = {
	"--strip-nonsemantic",
	"--strip-debug",
	"--flatten-decorations",
	"--freeze-spec-const",
	"--fold-spec-const-op-composite",
	"--eliminate-dead-functions",
	"--eliminate-dead-branches",
	"--merge-return",
	"--inline-entry-points-exhaustive",
	"--eliminate-dead-functions",
	NULL,
};

/* These shrink what is live when a shader parks. Sharing common subexpressions would grow it. */
static const char *const shrinking_passes[] = {
	"--remove-duplicates",
	"--copy-propagate-arrays",
	"--scalar-replacement=0",
	"--convert-local-access-chains",
	"--ssa-rewrite",
	"--simplify-instructions",
	"--eliminate-dead-branches",
	"--vector-dce",
	"--eliminate-dead-code-aggressive",
	"--merge-blocks",
	NULL,
};

bool spirv_traces_rays(const uint32_t *binary, size_t size)
{
	for (size_t i = SPIRV_HEADER_WORDS; i + 1 < size / 4; i += 2) {
		if (binary[i] != (2u << SpvWordCountShift | SpvOpCapability))
			break;
		if (binary[i + 1] == SpvCapabilityRayTracingKHR ||
		    binary[i + 1] == SpvCapabilityRayQueryKHR ||
		    binary[i + 1] == SpvCapabilityRayTracingNV)
			return true;
	}
	return false;
}

/* SPIRV-Tools cannot parse the name of a language that is newer than itself, such as Slang. */
static GBytes *without_source_language(GBytes *binary)
{
	size_t size = g_bytes_get_size(binary), length = 1;
	uint32_t *words = g_memdup2(g_bytes_get_data(binary, NULL), size);

	for (size_t i = SPIRV_HEADER_WORDS; length && i + 1 < size / 4; i += length) {
		length = words[i] >> SpvWordCountShift;
		if ((words[i] & SpvOpCodeMask) == SpvOpSource)
			words[i + 1] = SpvSourceLanguageUnknown;
	}
	return g_bytes_new_take(words, size);
}

/* Returns whether the module is still good. */
static bool optimize(struct compilation *c, const char *const *passes)
{
	g_autoptr(GBytes) before = NULL;
	g_autoptr(GBytes) after = NULL;

	if (c->module->error)
		return false;
	before = module_write(c->module);
	after = spirv_optimize(before, passes, &c->module->error);
	if (!after)
		return false;
	module_free(c->module);
	c->module = module_parse(after);
	return !c->module->error;
}

static void lower(struct compilation *c)
{
	g_autoptr(GHashTable) built_ins = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) variables = g_ptr_array_new();
	struct interface interface = { .variables = variables, .built_ins = built_ins };

	if (c->target->non_uniform_indexing)
		mark_non_uniform_indexing(c->module);
	lower_globals(c, &interface);
	lower_code(c, &interface);
	module_set_kernel_entry(c->module, c->function);
}

/* A driver may crash on invalid SPIR-V, so a construct that we mishandle must stop here. */
static void validate_kernels(struct module *module, const GPtrArray *kernels)
{
	for_each(GBytes, kernel, kernels) {
		g_autofree char *why = NULL;

		if (!module->error && !spirv_validate(kernel, &why))
			module_fail(module, "it uses something that the layer cannot translate: %s",
				    why);
	}
}

GPtrArray *compile_shader(GBytes *original, const VkPipelineShaderStageCreateInfo *stage,
			  const struct compiler_target *target, struct shader_layout *layout,
			  char **error)
{
	g_autoptr(GPtrArray) kernels =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	g_autoptr(GBytes) binary = without_source_language(original);
	struct compilation c = { .target = target, .layout = layout };
	g_autofree char *why = NULL;

	if (!spirv_validate(binary, &why)) {
		*error = g_strdup_printf("its SPIR-V is invalid or too new: %s", why);
		return NULL;
	}
	*layout = (struct shader_layout){ .workgroup_size = { 1, 1, 1 } };
	c.module = module_parse(binary);
	select_entry_point(&c, stage);
	translate_nv_ray_tracing(c.module);
	if (optimize(&c, inlining_passes))
		lower(&c);
	if (optimize(&c, shrinking_passes))
		split_into_kernels(&c, kernels);
	validate_kernels(c.module, kernels);

	*error = g_steal_pointer(&c.module->error);
	module_free(c.module);
	return *error ? NULL : g_steal_pointer(&kernels);
}
