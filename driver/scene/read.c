// SPDX-License-Identifier: MIT
/* Choosing the reader for a file. */
#include "scene/read.h"

#include "config.h"

#include "scene/call.h"
#include "scene/formats/readers.h"
#include "scene/saved.h"
#include "scene/text.h"

#ifndef HAVE_TINYGLTF
#define gltf_read NULL
#endif
#ifndef HAVE_LIBZIP
#define threemf_read NULL
#endif

struct format {
	const char *extension;
	format_test *recognise;
	mesh_reader *read_mesh;
	model_reader *read_model;
	const char *needs; /* the library without which there is no reader */
};

/* The two tests of formats that may be left out are here, so that a message can name them. */
bool gltf_recognise(struct bytes contents)
{
	struct text text = text_open((struct bytes){ contents.data, MIN(contents.size, 4096) });
	struct bytes word;

	return bytes_start_with(contents, "glTF") ||
	       (text_any_word(&text, &word) && bytes_start_with(word, "{"));
}

bool threemf_recognise(struct bytes contents)
{
	return bytes_start_with(contents, "PK\3\4");
}

static const struct format formats[] = {
	{ ".ply", ply_recognise, .read_mesh = ply_read },
	{ ".stl", stl_recognise, .read_mesh = stl_read },
	{ ".obj", obj_recognise, .read_mesh = obj_read },
	{ ".off", off_recognise, .read_mesh = off_read },
	{ ".gltf", gltf_recognise, .read_model = gltf_read, .needs = "tinygltf" },
	{ ".glb", gltf_recognise, .read_model = gltf_read, .needs = "tinygltf" },
	{ ".vrm", gltf_recognise, .read_model = gltf_read, .needs = "tinygltf" },
	{ ".3mf", threemf_recognise, .read_model = threemf_read, .needs = "libzip" },
};

static int read_single_mesh(mesh_reader *read, struct bytes contents, struct import *import,
			    struct rta_error *error)
{
	struct soup soup = { .color = DEFAULT_COLOR };
	uint32_t blas;
	int ret;

	ret = read(contents, &soup, error) ?: import_add_mesh(import, &soup, error);
	soup_free(&soup);
	if (!ret)
		ret = import_add_blas(import, NULL, 1, &blas, error);
	if (!ret)
		ret = import_add_instance(import, blas, &IDENTITY_PLACEMENT, error);
	return ret ?: import_finish(import, error);
}

static int read_as(const struct format *format, struct bytes contents, struct import *import,
		   struct rta_error *error)
{
	if (is_marked_as_utf16(contents) && !format->recognise(contents))
		return failure(error, -EINVAL, "the text is in UTF-16; save it as UTF-8");
	if (format->read_mesh)
		return read_single_mesh(format->read_mesh, contents, import, error);
	if (format->read_model)
		return format->read_model(contents, import, error);
	return failure(error, -ENOTSUP, "this rtaccel was built without %s, which %s files need",
		       format->needs, format->extension);
}

/* The extension decides before the contents do, so that a damaged file gets an exact message. */
static int read_any(struct bytes contents, struct import *import, struct rta_error *error)
{
	const char *extension = strrchr(basename(import->path), '.') ?: "";

	if (saved_recognise(contents))
		return saved_read(contents, import->flags, import->model, error);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(extension, formats[i].extension))
			return read_as(&formats[i], contents, import, error);
#ifdef HAVE_ASSIMP
	if (*extension && assimp_knows(extension))
		return assimp_read(contents, import, error);
#define OTHER_FORMATS "nor a format of assimp"
#else
#define OTHER_FORMATS "and this rtaccel was built without assimp"
#endif
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].recognise(contents))
			return read_as(&formats[i], contents, import, error);
	return failure(
		error, -EINVAL,
		"unknown format: not PLY, OBJ, STL, OFF, glTF, 3MF or a saved scene, " OTHER_FORMATS);
}

static char *without_gz(const char *path)
{
	const char *dot = strrchr(path, '.');

	return strndup(path, dot && !strcasecmp(dot, ".gz") ? (size_t)(dot - path) : strlen(path));
}

int model_parse(const char *path, struct bytes contents, uint32_t flags, struct budget *budget,
		struct rta_model *model, struct rta_error *error)
{
	char *name = without_gz(path);
	struct import import = { .path = name, .flags = flags, .budget = budget, .model = model };
	int ret;

	*model = (struct rta_model){ .flags = flags & RTA_MODEL_ALPHA_MASKS,
				     .conversion = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
				     .storage = calloc(1, sizeof(*model->storage)) };
	ret = name && model->storage ? read_any(contents, &import, error) : fail_memory(error);
	import_free(&import);
	free(name);
	if (!ret && !model_triangles(model))
		ret = failure(error, -EINVAL, "the file has no triangles");
	if (ret)
		rta_model_free(model);
	return ret;
}

static int read_file(const char *path, const struct rta_model_options *options,
		     struct rta_model *model, struct rta_error *error)
{
	struct budget budget = { 0 };
	struct input file;
	int ret;

	if (options->flags & ~(RTA_MODEL_ALPHA_MASKS | RTA_MODEL_KEEP_AXES))
		return failure(error, -EINVAL, "options.flags has an unknown bit");
	for (size_t i = 0; i < ARRAY_SIZE(options->reserved); i++)
		if (options->reserved[i])
			return failure(error, -EINVAL, "options.reserved must be zero");

	ret = input_open(path, &file, &budget, error) ?: input_gunzip(&file, &budget, error);
	if (!ret)
		ret = model_parse(path, file.contents, options->flags, &budget, model, error);
	if (!ret && model->storage->structures)
		model->storage->file = file;
	else
		input_close(&file);
	return ret;
}

int rta_model_read(const char *path, const struct rta_model_options *options,
		   struct rta_model *model, struct rta_error *error)
{
	static const struct rta_model_options defaults;
	struct call call;
	int ret;

	call_begin(&call);
	*model = (struct rta_model){ 0 };
	ret = read_file(path, options ?: &defaults, model, &call.error);
	return call_end(&call, blame_file(&call.error, ret, path), error);
}

static void free_storage(struct rta_model_storage *storage)
{
	if (!storage)
		return;
	for (uint32_t i = 0; i < storage->image_count; i++)
		free(storage->images[i].texels);
	free(storage->images);
	free(storage->structures);
	input_close(&storage->file);
	free(storage);
}

void rta_model_free(struct rta_model *model)
{
	for (uint32_t i = 0; i < model->mesh_count; i++) {
		free(model->meshes[i].positions);
		free(model->meshes[i].indices);
		free(model->meshes[i].mask);
	}
	for (uint32_t i = 0; i < model->blas_count; i++)
		free(model->blases[i].meshes);
	free(model->meshes);
	free(model->blases);
	free(model->instances);
	free_storage(model->storage);
	*model = (struct rta_model){ 0 };
}
