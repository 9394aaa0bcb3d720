// SPDX-License-Identifier: MIT
/* Telling the formats of ray files apart, and the raw one. */
#include "scene/rays/rays.h"

#include <ctype.h>
#include <iconv.h>

#include "scene/call.h"
#include "scene/model.h"
#include "scene/text.h"

#define SNIFFED_BYTES 256

struct rta_rays_storage {
	struct input file; /* where the rays are used in place */
	struct ray_list list;
};

int ray_list_add(struct ray_list *list, const double fields[RAY_FIELD_COUNT],
		 struct rta_error *error)
{
	struct rta_ray *ray = grow_array(list->rays, &list->room, list->count + 1, sizeof(*ray));

	if (!ray)
		return fail_memory(error);
	list->rays = ray;
	ray += list->count++;
	*ray = ray_from_doubles(fields, list->origin);
	return 0;
}

static bool has_control_bytes(struct bytes contents)
{
	for (size_t i = 0; i < MIN(contents.size, SNIFFED_BYTES); i++) {
		const uint8_t c = contents.data[i];

		if (c < ' ' && !isspace(c) && c != 0x1a)
			return true;
	}
	return false;
}

/* A few raw rays can lack control bytes by chance, but they will not also end in ASCII. */
static bool is_text(const char *path, struct bytes contents)
{
	const size_t tail = MIN(contents.size, sizeof(float[4]));
	bool ends_in_ascii = true;

	for (size_t i = contents.size - tail; i < contents.size; i++)
		ends_in_ascii &= isascii(contents.data[i]);
	return !has_control_bytes(contents) &&
	       (ends_in_ascii || contents.size % sizeof(struct rta_ray) ||
		strcasestr(path, ".csv"));
}

/* Excel's "Unicode text". Raw rays may begin with the same mark, but do not decode to text. */
static bool decode_utf16(struct input *file)
{
	size_t left = file->contents.size, room = 2 * left;
	char *from = (char *)file->contents.data, *text = malloc(room), *to = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	bool is_decoded = false;

	if ((intptr_t)converter != -1) {
		is_decoded = text && iconv(converter, &from, &left, &to, &room) != (size_t)-1 &&
			     !has_control_bytes((struct bytes){ text, to - text }) &&
			     (size_t)(to - text) < file->contents.size * 3 / 4;
		iconv_close(converter);
	}
	if (!is_decoded) {
		free(text);
		return false;
	}
	input_close(file);
	*file = (struct input){ .contents = { text, to - text }, .memory = text };
	return true;
}

static int read_raw(struct bytes contents, struct ray_list *list, struct rta_error *error)
{
	int ret = 0;

	for (size_t at = 0; at < contents.size && !ret; at += sizeof(struct rta_ray)) {
		double fields[RAY_FIELD_COUNT];
		float stored[RAY_FIELD_COUNT];

		memcpy(stored, contents.data + at, sizeof(stored));
		for (int i = 0; i < RAY_FIELD_COUNT; i++)
			fields[i] = stored[i];
		ret = ray_list_add(list, fields, error);
	}
	return ret;
}

static int read_any(const char *path, struct rta_rays *rays, struct rta_error *error)
{
	struct input *file = &rays->storage->file;
	struct ray_list *list = &rays->storage->list;

	if (npy_recognise(file->contents)) {
		rays->format = RTA_RAYS_FILE_NPY;
		return npy_read(file->contents, list, error);
	}
	if ((is_marked_as_utf16(file->contents) && decode_utf16(file)) ||
	    is_text(path, file->contents)) {
		rays->format = RTA_RAYS_FILE_CSV;
		return csv_read(file->contents, list, error);
	}
	if (bytes_start_with(file->contents, "PK\3\4"))
		return failure(
			error, -EINVAL,
			"this is a ZIP archive, as .xlsx and .npz are; save the rays as CSV or with numpy.save");
	if (file->contents.size % sizeof(struct rta_ray))
		return failure(
			error, -EINVAL,
			"its size, %zu bytes, is no multiple of a ray's 32 (eight float32), and it is neither text nor .npy",
			file->contents.size);
	if (!vec_is_zero(vec_load_double(list->origin)) ||
	    (uintptr_t)file->contents.data % _Alignof(struct rta_ray))
		return read_raw(file->contents, list, error);
	rays->rays = (const struct rta_ray *)file->contents.data;
	rays->count = file->contents.size / sizeof(struct rta_ray);
	return 0;
}

int rays_parse(const char *path, struct input *file, const double origin[3], struct rta_rays *rays,
	       struct rta_error *error)
{
	struct rta_rays_storage *storage = calloc(1, sizeof(*storage));
	int ret;

	*rays = (struct rta_rays){ .storage = storage };
	if (!storage) {
		input_close(file);
		return fail_memory(error);
	}
	storage->file = *file;
	if (origin)
		memcpy(storage->list.origin, origin, sizeof(storage->list.origin));
	ret = read_any(path, rays, error);
	if (!rays->rays) {
		input_close(&storage->file);
		rays->rays = storage->list.rays;
		rays->count = storage->list.count;
	}
	if (!ret && !rays->count)
		ret = failure(error, -EINVAL, "the file has no rays");
	if (ret)
		rta_rays_free(rays);
	return ret;
}

int rta_rays_read(const char *path, const double origin[3], struct rta_rays *rays,
		  struct rta_error *error)
{
	struct budget budget = { 0 };
	struct input file;
	struct call call;
	int ret;

	call_begin(&call);
	*rays = (struct rta_rays){ 0 };
	ret = input_open(path, &file, &budget, &call.error) ?:
		      input_gunzip(&file, &budget, &call.error);
	if (ret)
		input_close(&file);
	else
		ret = rays_parse(path, &file, origin, rays, &call.error);
	return call_end(&call, blame_file(&call.error, ret, path), error);
}

void rta_rays_free(struct rta_rays *rays)
{
	if (rays->storage) {
		input_close(&rays->storage->file);
		free(rays->storage->list.rays);
	}
	free(rays->storage);
	*rays = (struct rta_rays){ 0 };
}
