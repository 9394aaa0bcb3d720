// SPDX-License-Identifier: MIT
/* The bytes of buffers and their views, with meshoptimizer's compression undone. */
#include <inttypes.h>
#include <sys/stat.h>

#include "config.h"

#ifdef HAVE_MESHOPTIMIZER
#include <meshoptimizer.h>
#endif

#include "scene/gltf/gltf.h"
#include "scene/text.h"

static int open_data_uri(const char *uri, struct input *input, struct rta_error *error)
{
	const char *comma = strchr(uri, ',');
	size_t size = 0;

	if (!comma || !memmem(uri, comma - uri, ";base64", strlen(";base64")))
		return failure(error, -EINVAL, "its data URI is not in base64");
	input->memory = gltf_decode_base64(comma + 1, &size);
	input->contents = (struct bytes){ input->memory, size };
	return input->memory ? 0 : failure(error, -EINVAL, "its data URI is empty or damaged");
}

/* Some writers do not encode a name's percent signs, and some write Windows' backslashes. */
static char *path_of(const char *scene, const char *uri)
{
	const int folder = *uri == '/' ? 0 : (int)(basename(scene) - scene);
	struct stat status;
	char *path;

	if (asprintf(&path, "%s%.*s%s", *uri == '/' || folder ? "" : "./", folder, scene, uri) < 0)
		return NULL;
	if (stat(path, &status)) {
		char *name = path + strlen(path) - strlen(uri);

		decode_percents(name);
		while ((name = strchr(name, '\\')))
			*name = '/';
	}
	return path;
}

int gltf_open_uri(struct gltf *gltf, const char *uri, struct input *input, struct rta_error *error)
{
	struct stat status;
	char *path;
	int ret;

	*input = (struct input){ 0 };
	if (!strncasecmp(uri, "data:", strlen("data:")))
		return open_data_uri(uri, input, error);
	if (strstr(uri, "://"))
		return failure(error, -ENOTSUP, "%.200s is not a file beside the scene", uri);
	path = path_of(gltf->import->path, uri);
	if (!path)
		return fail_memory(error);

	/* A device or a pipe might never end. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		ret = failure(error, -EINVAL, "not a regular file");
	else
		ret = input_open(path, input, gltf->import->budget, error);
	ret = blame_file(error, ret, path);
	free(path);
	return ret;
}

static int open_buffer(struct gltf *gltf, int index, struct rta_error *error)
{
	const char *uri =
		json_string_value(json_object_get(gltf_entry(gltf, "buffers", index), "uri"));

	if (uri)
		return gltf_open_uri(gltf, uri, &gltf->buffers[index], error);
	if (index || !gltf->binary_chunk.data)
		return failure(error, -EINVAL, "it has no data");
	gltf->buffers[index].contents = gltf->binary_chunk;
	return 0;
}

static int buffer_range(struct gltf *gltf, int index, uint64_t offset, uint64_t length,
			struct bytes *range, struct rta_error *error)
{
	const struct bytes *whole;
	int ret = 0;

	if (!gltf_entry(gltf, "buffers", index))
		return failure(error, -EINVAL, "there is no buffer %d", index);
	whole = &gltf->buffers[index].contents;
	if (!whole->data)
		ret = open_buffer(gltf, index, error);
	if (ret)
		return blame(error, ret, "buffer %d", index);
	if (offset > whole->size || length > whole->size - offset)
		return failure(error, -EINVAL,
			       "truncated: it needs %" PRIu64 " bytes of buffer %d, which has %zu",
			       offset + length, index, whole->size);
	*range = (struct bytes){ whole->data + offset, length };
	return 0;
}

#ifdef HAVE_MESHOPTIMIZER

/* The first byte of vertex data in the bitstream that KHR_meshopt_compression added. */
#define VERTEX_CODEC_1 "\xa1"

struct compression {
	int buffer;
	json_int_t offset, length, stride, count;
	const char *mode, *filter;
};

/* The decoders assert what the extension requires of these numbers. */
static bool is_decodable(const struct compression *c)
{
	if (c->offset < 0 || c->length < 0 || c->count < 1)
		return false;
	if (!strcmp(c->mode, "INDICES") || (!strcmp(c->mode, "TRIANGLES") && c->count % 3 == 0))
		return (c->stride == 2 || c->stride == 4) && !strcmp(c->filter, "NONE");
	if (strcmp(c->mode, "ATTRIBUTES") != 0 || c->stride < 4 || c->stride > 256 || c->stride % 4)
		return false;
	return !strcmp(c->filter, "NONE") || !strcmp(c->filter, "EXPONENTIAL") ||
	       (!strcmp(c->filter, "OCTAHEDRAL") && c->stride <= 8) ||
	       (!strcmp(c->filter, "QUATERNION") && c->stride == 8);
}

static int run_decoder(const struct compression *c, struct bytes packed, void *to,
		       struct rta_error *error)
{
	const unsigned char *from = (const unsigned char *)packed.data;
	int failed;

	if (!strcmp(c->mode, "TRIANGLES"))
		failed = meshopt_decodeIndexBuffer(to, c->count, c->stride, from, packed.size);
	else if (!strcmp(c->mode, "INDICES"))
		failed = meshopt_decodeIndexSequence(to, c->count, c->stride, from, packed.size);
	else
		failed = meshopt_decodeVertexBuffer(to, c->count, c->stride, from, packed.size);
	if (failed && bytes_start_with(packed, VERTEX_CODEC_1))
		return failure(
			error, -ENOTSUP,
			"the newer codec of KHR_meshopt_compression needs a later meshoptimizer; pack it with EXT_meshopt_compression");
	if (failed)
		return failure(error, -EINVAL, "the meshopt data is damaged");

	if (!strcmp(c->filter, "OCTAHEDRAL"))
		meshopt_decodeFilterOct(to, c->count, c->stride);
	else if (!strcmp(c->filter, "QUATERNION"))
		meshopt_decodeFilterQuat(to, c->count, c->stride);
	else if (!strcmp(c->filter, "EXPONENTIAL"))
		meshopt_decodeFilterExp(to, c->count, c->stride);
	return 0;
}

static int decode_view(struct gltf *gltf, json_t *extension, struct input *decoded,
		       struct rta_error *error)
{
	struct compression c = { .filter = "NONE" };
	struct bytes packed;
	json_error_t cause;
	int ret;

	if (json_unpack_ex(extension, &cause, 0, "{si, s?I, sI, sI, sI, ss, s?s}", "buffer",
			   &c.buffer, "byteOffset", &c.offset, "byteLength", &c.length,
			   "byteStride", &c.stride, "count", &c.count, "mode", &c.mode, "filter",
			   &c.filter))
		return failure(error, -EINVAL, "meshopt compression: %s", cause.text);
	if (!is_decodable(&c))
		return failure(error, -EINVAL,
			       "meshopt cannot decode %" JSON_INTEGER_FORMAT
			       " %.20s of %" JSON_INTEGER_FORMAT " bytes with the filter %.20s",
			       c.count, c.mode, c.stride, c.filter);
	ret = buffer_range(gltf, c.buffer, c.offset, c.length, &packed, error) ?:
		      budget_spend(gltf->import->budget, c.count, c.stride, error);
	if (ret)
		return ret;
	decoded->memory = new_array(c.count, c.stride);
	if (!decoded->memory)
		return fail_memory(error);
	decoded->contents = (struct bytes){ decoded->memory, c.count * c.stride };
	return run_decoder(&c, packed, decoded->memory, error);
}

#else

static int decode_view(struct gltf *gltf __attribute__((unused)),
		       json_t *extension __attribute__((unused)),
		       struct input *decoded __attribute__((unused)), struct rta_error *error)
{
	return failure(error, -ENOTSUP, "this rtaccel was built without meshoptimizer");
}

#endif

static int read_view(struct gltf *gltf, int index, const struct gltf_view *view,
		     struct bytes *bytes, struct rta_error *error)
{
	const json_t *entry = gltf_entry(gltf, "bufferViews", index);
	json_t *compression = gltf_extension(entry, "EXT_meshopt_compression") ?:
				      gltf_extension(entry, "KHR_meshopt_compression");
	struct input *decoded = &gltf->decoded_views[index];
	int ret;

	/* Where a compressed file comes with the plain data too, that is read. */
	if (!compression || !decoded->memory) {
		ret = buffer_range(gltf, view->buffer, view->offset, view->length, bytes, error);
		if (!ret || !compression)
			return ret;
		ret = decode_view(gltf, compression, decoded, error);
		if (ret)
			return ret;
	}
	*bytes = decoded->contents;
	return 0;
}

int gltf_view_bytes(struct gltf *gltf, int index, struct bytes *bytes, uint64_t *stride,
		    struct rta_error *error)
{
	struct gltf_view view;
	int ret;

	if (!gltf_entry(gltf, "bufferViews", index))
		return failure(error, -EINVAL, "there is no buffer view %d", index);
	ret = gltf_get_view(gltf->document, index, &view, error);
	if (ret)
		return ret;
	if (stride && view.stride)
		*stride = view.stride;
	ret = read_view(gltf, index, &view, bytes, error);
	return blame(error, ret, "buffer view %d", index);
}
