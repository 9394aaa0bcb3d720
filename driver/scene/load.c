// SPDX-License-Identifier: MIT
/* Choosing the reader for a file. */
#include "config.h"

#include "scene/readers.h"
#include "scene/saved.h"
#include "scene/util.h"

struct format {
	const char *extension;
	bool (*recognise)(struct bytes contents);
	int (*read)(struct bytes contents, struct soup *soup, struct rta_error *error);
};

static const struct format formats[] = {
	{ ".ply", ply_recognise, ply_read },
	{ ".stl", stl_recognise, stl_read },
	{ ".obj", obj_recognise, obj_read },
};

static int read_mesh(const struct format *format, struct bytes contents, struct rta_model *model,
		     struct rta_error *error)
{
	struct soup soup = { 0 };
	int ret;

	if (contents.size > 1 &&
	    (!memcmp(contents.data, "\xff\xfe", 2) || !memcmp(contents.data, "\xfe\xff", 2)) &&
	    !format->recognise(contents))
		return failure(error, -EINVAL, "the text is in UTF-16; save it as UTF-8");
	ret = format->read(contents, &soup, error);
	if (!ret)
		ret = soup_make_model(&soup, model, error);
	soup_free(&soup);
	return ret;
}

/* The extension decides before the contents do, so that a damaged file gets an exact message. */
static int read_any(const char *path, struct bytes contents, struct rta_model *model,
		    struct rta_error *error)
{
	const char *extension = strrchr(basename(path), '.') ?: "";

	if (saved_recognise(contents))
		return saved_read(contents, model, error);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(extension, formats[i].extension))
			return read_mesh(&formats[i], contents, model, error);
#ifdef HAVE_ASSIMP
	if (*extension && assimp_knows(extension))
		return assimp_read(path, contents, model, error);
#define OTHER_FORMATS "nor a format of assimp"
#else
#define OTHER_FORMATS "and this rtaccel was built without assimp"
#endif
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].recognise(contents))
			return read_mesh(&formats[i], contents, model, error);
	return failure(error, -EINVAL,
		       "unknown format: not PLY, OBJ, STL or a saved scene, " OTHER_FORMATS);
}

int model_parse(const char *path, struct bytes contents, struct rta_model *model,
		struct rta_error *error)
{
	int ret;

	*model = (struct rta_model){ 0 };
	ret = read_any(path, contents, model, error);
	if (!ret && !model_triangles(model))
		ret = failure(error, -EINVAL, "the file has no triangles");
	if (ret)
		rta_model_free(model);
	return ret;
}

int rta_model_read(const char *path,
		   const struct rta_model_options *options __attribute__((unused)),
		   struct rta_model *model, struct rta_error *error)
{
	struct input file;
	int ret;

	*model = (struct rta_model){ 0 };
	ret = input_open(path, &file, error);
	if (!ret)
		ret = model_parse(path, file.contents, model, error);
	if (model->structures)
		model->file = file;
	else
		input_close(&file);
	return blame_file(error, ret, path);
}
