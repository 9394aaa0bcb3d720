// SPDX-License-Identifier: MIT
/* The optimizer has only a C++ interface. */
#include "vulkan/compiler/tools.h"

#include <spirv-tools/optimizer.hpp>

static spvtools::MessageConsumer keep_first_error(char **error)
{
	return [error](spv_message_level_t level, const char *, const spv_position_t &,
		       const char *message) {
		if (level <= SPV_MSG_ERROR && !*error)
			*error = g_strdelimit(g_strdup(message), "\n", ' ');
	};
}

static const uint32_t *words(GBytes *binary)
{
	return static_cast<const uint32_t *>(g_bytes_get_data(binary, nullptr));
}

bool spirv_validate(GBytes *binary, char **error)
{
	spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
	spvtools::ValidatorOptions options;

	/* Which layouts are allowed depends on features, and is the driver's affair. */
	options.SetSkipBlockLayout(true);
	tools.SetMessageConsumer(keep_first_error(error));
	return tools.Validate(words(binary), g_bytes_get_size(binary) / 4, options);
}

GBytes *spirv_optimize(GBytes *binary, const char *const *passes, char **error)
{
	spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
	spvtools::OptimizerOptions options;
	std::vector<uint32_t> result;
	bool ok = true;

	options.set_run_validator(false);
	optimizer.SetMessageConsumer(keep_first_error(error));
	for (; *passes && ok; passes++)
		ok = optimizer.RegisterPassFromFlag(*passes);
	if (ok && optimizer.Run(words(binary), g_bytes_get_size(binary) / 4, &result, options))
		return g_bytes_new(result.data(), result.size() * 4);
	if (!*error)
		*error = g_strdup("the SPIR-V optimizer failed");
	return nullptr;
}
