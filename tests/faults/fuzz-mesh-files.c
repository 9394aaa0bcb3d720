// SPDX-License-Identifier: MIT
/* libFuzzer target: any bytes, as a PLY, OBJ or STL file and as a saved scene. */
#include <assert.h>
#include <zlib.h>

#include "scene/saved.h"
#include "scene/util.h"

#define SAVED_SIZE_OFFSET 24
#define SAVED_HEADER_SIZE 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void load_structures(const struct rta_model *model)
{
	static struct rta_device *device;
	struct rta_error error;
	struct rta_scene scene;

	if (!device && rta_device_open("soft:threads=1", &device, &error))
		abort();
	if (!rta_scene_load(device, model, &scene, &error))
		rta_scene_close(&scene);
}

static void read_as(const char *name, struct bytes contents)
{
	struct rta_error error = { 0 };
	struct bounds bounds;
	struct rta_model model;

	if (model_parse(name, contents, &model, &error)) {
		assert(error.message[0] && !strchr(error.message, '\n'));
		return;
	}

	/* This follows every index. */
	if (!model_bounds(&model, &bounds, &error))
		assert(bounds.low.x <= bounds.high.x);
	if (model.structures)
		load_structures(&model);
	rta_model_free(&model);
}

/* With its size and checksum put right, a changed file reaches the code behind them. */
static void read_resealed(struct bytes contents)
{
	const uint64_t size = contents.size;
	char *copy = malloc(size);
	uint32_t crc;

	assert(copy);
	memcpy(copy, contents.data, size);
	memcpy(copy + SAVED_SIZE_OFFSET, &size, sizeof(size));
	crc = crc32_z(0, (const Bytef *)copy, size - sizeof(crc));
	memcpy(copy + size - sizeof(crc), &crc, sizeof(crc));
	read_as("resealed", (struct bytes){ copy, size });
	free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "unnamed", "a.ply", "a.obj", "a.stl" };
	const struct bytes contents = { (const char *)data, size };

	if (!size)
		return 0;
	if (saved_recognise(contents) && size > SAVED_HEADER_SIZE)
		read_resealed(contents);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		read_as(names[i], contents);
	return 0;
}
