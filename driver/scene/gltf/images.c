// SPDX-License-Identifier: MIT
/* The alpha channel of a texture's image. Of glTF's two formats only PNG has one. */
#include <png.h>

#include "scene/gltf/gltf.h"

/* Takes over @image. */
static int add_image(struct gltf *gltf, struct alpha_image image, uint32_t *number,
		     struct rta_error *error)
{
	struct rta_model_storage *storage = gltf->import->model->storage;
	struct alpha_image *images = grow_array(storage->images, &gltf->image_room,
						storage->image_count + 1, sizeof(*images));

	if (!images) {
		free(image.texels);
		return fail_memory(error);
	}
	storage->images = images;
	*number = storage->image_count++;
	images[*number] = image;
	return 0;
}

static int read_alpha(struct gltf *gltf, png_image *png, uint32_t *number, struct rta_error *error)
{
	const size_t count = (size_t)png->width * png->height, grey_and_alpha = 2;
	uint8_t *texels;
	int ret;

	ret = budget_spend(gltf->import->budget, count, grey_and_alpha, error);
	if (ret)
		return ret;
	texels = new_array(count, grey_and_alpha);
	if (!texels)
		return fail_memory(error);
	png->format = PNG_FORMAT_GA;
	if (!png_image_finish_read(png, NULL, texels, 0, NULL)) {
		free(texels);
		return failure(error, -EINVAL, "the PNG is damaged: %s", png->message);
	}
	for (size_t i = 0; i < count; i++)
		texels[i] = texels[grey_and_alpha * i + 1];
	texels = realloc(texels, MAX(count, 1)) ?: texels;
	return add_image(gltf, (struct alpha_image){ png->width, png->height, texels }, number,
			 error);
}

static int decode(struct gltf *gltf, struct bytes bytes, uint32_t *number, struct rta_error *error)
{
	png_image png = { .version = PNG_IMAGE_VERSION };
	int ret = 0;

	*number = NO_IMAGE;
	if (bytes_start_with(bytes, "\xff\xd8\xff")) /* JPEG */
		return 0;
	if (!png_image_begin_read_from_memory(&png, bytes.data, bytes.size))
		return failure(error, -EINVAL, "it is not JPEG, and as PNG it fails: %s",
			       png.message);
	if (png.format & PNG_FORMAT_FLAG_ALPHA)
		ret = read_alpha(gltf, &png, number, error);
	png_image_free(&png);
	return ret;
}

static int load(struct gltf *gltf, const json_t *entry, uint32_t *number, struct rta_error *error)
{
	const char *uri = json_string_value(json_object_get(entry, "uri"));
	struct input file = { 0 };
	int ret;

	ret = uri ? gltf_open_uri(gltf, uri, &file, error) :
		    gltf_view_bytes(gltf, gltf_index(entry, "bufferView"), &file.contents, NULL,
				    error);
	ret = ret ?: decode(gltf, file.contents, number, error);
	input_close(&file);
	return ret;
}

int gltf_read_image(struct gltf *gltf, int index, uint32_t *image, struct rta_error *error)
{
	const json_t *entry = gltf_entry(gltf, "images", index);
	struct loaded_image *loaded;
	int ret = 0;

	if (!entry)
		return failure(error, -EINVAL, "there is no image %d", index);
	loaded = &gltf->images[index];
	if (!loaded->is_loaded)
		ret = load(gltf, entry, &loaded->number, error);
	loaded->is_loaded = !ret;
	*image = loaded->number;
	return blame(error, ret, "image %d", index);
}
