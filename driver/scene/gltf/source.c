// SPDX-License-Identifier: MIT
/* From the bytes of a .gltf or .glb file to a document that tinygltf 2.7 accepts. */
#include "scene/gltf/gltf.h"
#include "scene/text.h"

#define MAX_JSON_DEPTH 100
#define MAX_JSON_MIB 1024

#define JSON_CHUNK 0x4e4f534a
#define BINARY_CHUNK 0x004e4942

static int fail_version_1(struct rta_error *error)
{
	return failure(error, -EPROTO, "this is glTF 1, and this rtaccel was built without assimp");
}

static int split_glb(struct bytes contents, struct bytes *json, struct bytes *binary,
		     struct rta_error *error)
{
	struct {
		uint32_t magic, version, size;
	} header = { .size = sizeof(header) };
	struct {
		uint32_t size, type;
	} chunk;

	memcpy(&header, contents.data, MIN(contents.size, sizeof(header)));
	if (contents.size < MAX(header.size, sizeof(header)))
		return failure(error, -EINVAL,
			       "truncated: it has %zu of the %u bytes that it declares",
			       contents.size, header.size);
	if (header.version == 1)
		return fail_version_1(error);
	if (header.version != 2)
		return failure(error, -ENOTSUP, "this is binary glTF of version %u",
			       header.version);

	*json = (struct bytes){ 0 };
	for (size_t at = sizeof(header); at + sizeof(chunk) <= contents.size && !binary->data;
	     at += chunk.size) {
		memcpy(&chunk, contents.data + at, sizeof(chunk));
		at += sizeof(chunk);
		if (chunk.size > contents.size - at && at > header.size)
			break; /* something was appended to the file */
		if (chunk.size > contents.size - at)
			return failure(error, -EINVAL,
				       "byte %zu: truncated: the file ends inside a chunk", at);
		if (chunk.type == JSON_CHUNK && !json->data)
			*json = (struct bytes){ contents.data + at, chunk.size };
		else if (chunk.type == BINARY_CHUNK)
			*binary = (struct bytes){ contents.data + at, chunk.size };

		/* Some writers leave a chunk's padding out of its size. */
		at += -(at + chunk.size) % 4;
	}
	return json->data ? 0 : failure(error, -EINVAL, "the binary glTF has no JSON chunk");
}

/* Both parsers recurse, so this comes before them. */
static int check_nesting(struct bytes json, struct rta_error *error)
{
	bool in_string = false;
	int depth = 0;

	for (size_t i = 0; i < json.size; i++) {
		const char c = json.data[i];

		if (c == '"')
			in_string = !in_string;
		else if (in_string)
			i += c == '\\';
		else if (c == ']' || c == '}')
			depth--;
		else if ((c == '[' || c == '{') && ++depth > MAX_JSON_DEPTH)
			return failure(error, -E2BIG, "the JSON is nested more than %d deep",
				       MAX_JSON_DEPTH);
	}
	return 0;
}

/*
 * Feeds jansson the text with every byte beyond ASCII percent-encoded. Names, which
 * nothing here uses, then need not be UTF-8, and URIs still mean the same files.
 */
static size_t feed_as_ascii(void *buffer, size_t room, void *data)
{
	struct bytes *rest = data;
	char *to = buffer;
	size_t used = 0;

	for (; rest->size && used + sizeof("%00") <= room; rest->data++, rest->size--) {
		if ((uint8_t)*rest->data < 0x80)
			to[used++] = *rest->data;
		else
			used += sprintf(to + used, "%%%02X", (uint8_t)*rest->data);
	}
	return used;
}

static int parse_json(struct bytes text, json_t **json, struct rta_error *error)
{
	json_error_t cause;
	int ret;

	text = without_byte_order_mark(text);
	while (text.size && !text.data[text.size - 1])
		text.size--; /* a chunk that was padded with zeros in place of spaces */
	if (text.size > (size_t)MAX_JSON_MIB << 20)
		return failure(error, -EFBIG, "the JSON exceeds the limit of %d MiB", MAX_JSON_MIB);
	ret = check_nesting(text, error);
	if (ret)
		return ret;
	*json = json_load_callback(feed_as_ascii, &text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL,
				   &cause);
	if (*json)
		return 0;
	return failure(
		error, -EINVAL, "line %d: %s%s", cause.line,
		json_error_code(&cause) == json_error_premature_end_of_input ? "truncated: " : "",
		cause.text);
}

static bool is_whole(const json_t *value)
{
	const double number = json_real_value(value);

	return json_is_real(value) && number == trunc(number) && fabs(number) < 0x1p53;
}

/* glTF lets an integer be written as 1.0 or 1e3, which tinygltf would pass over. */
static int restore_integers(json_t *parent)
{
	const char *key;
	json_t *value;
	size_t index;
	int failed = 0;

	json_object_del(parent, "extras");
	json_object_foreach(parent, key, value)
		failed |= is_whole(value) ?
				  json_object_iter_set_new(
					  parent, json_object_key_to_iter(key),
					  json_integer((json_int_t)json_real_value(value))) :
				  restore_integers(value);
	json_array_foreach(parent, index, value)
		failed |= is_whole(value) ?
				  json_array_set_new(
					  parent, index,
					  json_integer((json_int_t)json_real_value(value))) :
				  restore_integers(value);
	return failed;
}

static int check_version(const json_t *json, struct rta_error *error)
{
	const json_t *asset = json_object_get(json, "asset");
	const char *version = json_string_value(json_object_get(asset, "version"));
	const char *needed = json_string_value(json_object_get(asset, "minVersion"));

	/* Version 1 keeps its meshes by name, and may not say what it is. */
	if (version ? version[0] == '1' : json_is_object(json_object_get(json, "meshes")))
		return fail_version_1(error);
	if (!version)
		return failure(error, -EINVAL, "this JSON is not glTF: it has no asset.version");
	if (version[0] != '2' || (needed && strverscmp(needed, "2.0.0") > 0))
		return failure(error, -ENOTSUP, "it needs glTF %.20s, and rtaccel reads 2.0",
			       version[0] != '2' ? version : needed);
	return 0;
}

/* tinygltf refuses indices without a buffer view, as Draco's and some sparse ones are. */
static int add_placeholder_view(const struct gltf *gltf, json_t *core, struct rta_error *error)
{
	const int placeholder = (int)gltf_count(gltf, "bufferViews");
	json_t *views = json_array(), *accessor;
	int failed = json_object_set_new(core, "bufferViews", views);
	size_t index;

	if (!failed && placeholder)
		failed = json_array_extend(views, json_object_get(gltf->json, "bufferViews"));
	if (!failed)
		failed = json_array_append_new(views,
					       json_pack("{si, si}", "buffer", 0, "byteLength", 0));
	json_array_foreach(json_object_get(core, "accessors"), index, accessor) {
		const int view = gltf_index(accessor, "bufferView");

		if (view >= placeholder)
			return failure(error, -EINVAL, "accessor %zu: there is no buffer view %d",
				       index, view);
		if (view == GLTF_NONE)
			failed |= json_object_set_new(accessor, "bufferView",
						      json_integer(placeholder));
	}
	return failed ? fail_memory(error) : 0;
}

/* tinygltf gets only the parts that decide the geometry, so a fault in the others is harmless. */
static int parse_core(struct gltf *gltf, struct rta_error *error)
{
	static const char *const keys[] = {
		"accessors", "asset", "materials", "meshes", "nodes",
		"samplers",  "scene", "scenes",	   "skins",  "textures"
	};
	json_t *core = json_object();
	char *text = NULL;
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys) && !ret; i++) {
		json_t *part = json_object_get(gltf->json, keys[i]);

		if (part && json_object_set(core, keys[i], part))
			ret = fail_memory(error);
	}
	ret = ret ?: add_placeholder_view(gltf, core, error);
	if (!ret)
		text = json_dumps(core, JSON_COMPACT);
	json_decref(core);
	if (!text)
		return ret ?: fail_memory(error);
	ret = gltf_document_parse(text, (int)gltf_count(gltf, "bufferViews"), &gltf->document,
				  error);
	free(text);
	return blame(error, ret, "%s", "not valid glTF");
}

int gltf_parse(struct gltf *gltf, struct bytes contents, struct rta_error *error)
{
	struct bytes text = contents;
	int ret = 0;

	if (bytes_start_with(contents, "glTF"))
		ret = split_glb(contents, &text, &gltf->binary_chunk, error);
	if (!ret)
		ret = parse_json(text, &gltf->json, error) ?: check_version(gltf->json, error);
	if (!ret && restore_integers(gltf->json))
		ret = fail_memory(error);
	if (!ret)
		ret = gltf_check_types(gltf, error) ?: gltf_check_extensions(gltf, error);
	return ret ?: parse_core(gltf, error);
}
