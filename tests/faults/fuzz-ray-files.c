// SPDX-License-Identifier: MIT
/* libFuzzer target: any bytes, as a file of rays, which may be gzipped. */
#include <assert.h>

#include "scene/rays/rays.h"
#include "scene/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const double origin[3] = { size % 64 ? 0 : 512344, 0, 0 };
	struct budget budget = { .spent = (1 << 30) - (1 << 16) }; /* so that no input takes long */
	struct rta_error error = { 0 };
	struct input file = { 0 };
	struct rta_rays rays;
	int ret;

	if (!size)
		return 0;
	file.memory = malloc(size);
	assert(file.memory);
	file.contents = (struct bytes){ memcpy(file.memory, data, size), size };
	ret = input_gunzip(&file, &budget, &error);
	size = file.contents.size;
	if (ret)
		input_close(&file);
	if (ret || rays_parse("rays", &file, origin, &rays, &error)) {
		assert(error.message[0] && !strchr(error.message, '\n'));
		return 0;
	}

	/* The shortest ray is six digits and the five commas between them. */
	assert(rays.count && rays.count <= size / 11);
	rta_rays_free(&rays);
	return 0;
}
