// SPDX-License-Identifier: MIT
/* libFuzzer target: any bytes, as each kind of mesh file that has a reader of ours. */
#include <assert.h>
#include <zlib.h>

#include "config.h"

#ifdef HAVE_LIBZIP
#include <zip.h>
#endif

#include "scene/read.h"
#include "scene/saved.h"
#include "scene/util.h"

#define SAVED_SIZE_OFFSET 24
#define SAVED_HEADER_SIZE 32

/* Leaves 16 MiB for expansion, so that no input takes long. */
#define SMALL_BUDGET ((struct budget){ .spent = (1 << 30) - (1 << 24) })

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void load_structures(const struct rta_model *model)
{
	static struct rta_device *device;
	struct rta_scene scene;

	if (!device && rta_device_open("soft:threads=1", &device, NULL))
		abort();
	if (!rta_scene_load(device, model, &scene, NULL))
		rta_scene_close(&scene);
}

static void read_as(const char *name, struct bytes contents, uint32_t flags)
{
	const struct rta_hit hit = { .status = RTA_HIT_TRIANGLE, .u = 0.25f, .v = 0.5f };
	struct budget budget = SMALL_BUDGET;
	struct rta_error error = { 0 };
	struct rta_model model;
	struct bounds bounds;

	if (model_parse(name, contents, flags, &budget, &model, &error)) {
		assert(error.message[0] && !strchr(error.message, '\n'));
		return;
	}

	/* This follows every index. */
	if (!model_bounds(&model, &bounds, &error))
		assert(bounds.low.x <= bounds.high.x);
	assert(!rta_model_is_cut_out(&model, &hit) || flags);
	if (model.storage->structures)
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
	read_as("resealed", (struct bytes){ copy, size }, 0);
	read_as("resealed", (struct bytes){ copy, size }, RTA_MODEL_ALPHA_MASKS);
	free(copy);
}

#ifdef HAVE_LIBZIP

static void add_part(zip_t *zip, const char *name, const char *data, size_t size)
{
	zip_int64_t index = zip_file_add(zip, name, zip_source_buffer(zip, data, size, 0), 0);

	assert(index >= 0);
	zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
}

/* Likewise, XML gets past the checksums of an archive only if that is made around it. */
static void read_as_3mf_part(struct bytes contents)
{
	static const char relationships[] =
		"<a><b Target='/m' Type='http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel'/></a>";
	const size_t room = contents.size + 1024;
	zip_source_t *archive = zip_source_buffer_create(NULL, 0, 0, NULL);
	zip_t *zip = zip_open_from_source(archive, ZIP_TRUNCATE, NULL);
	char *bytes = malloc(room);

	assert(zip && bytes);
	zip_source_keep(archive);
	add_part(zip, "_rels/.rels", relationships, strlen(relationships));
	add_part(zip, "m", contents.data, contents.size);
	if (zip_close(zip) || zip_source_open(archive))
		abort();
	read_as("a.3mf", (struct bytes){ bytes, zip_source_read(archive, bytes, room) }, 0);
	zip_source_free(archive);
	free(bytes);
}

#else
#define read_as_3mf_part(contents) ((void)0)
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "a.ply", "a.obj", "a.stl", "a.off" };
	const struct bytes contents = { (const char *)data, size };

	if (!size)
		return 0;
	if (saved_recognise(contents) && size > SAVED_HEADER_SIZE)
		read_resealed(contents);
	if (bytes_start_with(contents, "<"))
		read_as_3mf_part(contents);
	read_as("unnamed", contents, RTA_MODEL_ALPHA_MASKS);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		read_as(names[i], contents, 0);
	return 0;
}
