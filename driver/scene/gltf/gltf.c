// SPDX-License-Identifier: MIT
/* The steps of reading a glTF file. */
#include "scene/gltf/gltf.h"

#include "config.h"

#include "scene/formats/readers.h"

static void close_inputs(struct input *inputs, size_t count)
{
	for (size_t i = 0; inputs && i < count; i++)
		input_close(&inputs[i]);
	free(inputs);
}

static int read_scene(struct gltf *gltf, struct rta_error *error)
{
	const size_t buffers = gltf_count(gltf, "buffers"), views = gltf_count(gltf, "bufferViews");
	int ret;

	gltf->buffers = new_array(buffers, sizeof(*gltf->buffers));
	gltf->decoded_views = new_array(views, sizeof(*gltf->decoded_views));
	gltf->images = new_array(gltf_count(gltf, "images"), sizeof(*gltf->images));
	if (gltf->buffers && gltf->decoded_views && gltf->images)
		ret = gltf_add_scene(gltf, error);
	else
		ret = fail_memory(error);
	free(gltf->images);
	close_inputs(gltf->decoded_views, views);
	close_inputs(gltf->buffers, buffers);
	return ret;
}

int gltf_read(struct bytes contents, struct import *import, struct rta_error *error)
{
	struct gltf gltf = { .import = import };
	int ret;

	ret = gltf_parse(&gltf, contents, error) ?: read_scene(&gltf, error);
	gltf_document_free(gltf.document);
	json_decref(gltf.json);
#ifdef HAVE_ASSIMP
	if (ret == -EPROTO)
		return assimp_read(contents, import, error);
#endif
	return ret ?: import_finish(import, error);
}
