// SPDX-License-Identifier: MIT
/* The glue to tinygltf. No exception leaves it. */
#include "scene/gltf/document.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

/*
 * tinygltf is compiled here, with hidden symbols. Its shared library cannot be used
 * beside Draco's, which exports another version under the same names.
 */
#define TINYGLTF_IMPLEMENTATION
#define TINYGLTF_NO_STB_IMAGE
#define TINYGLTF_NO_STB_IMAGE_WRITE
#include <tiny_gltf.h>

struct gltf_document {
	tinygltf::Model model;
	int placeholder_view;
};

namespace
{

template <typename T>
int find(const std::vector<T> &list, int index, const char *name, const T **found, rta_error *error)
{
	if (index < 0 || size_t(index) >= list.size()) {
		snprintf(error->message, sizeof(error->message), "there is no %s %d", name, index);
		return -EINVAL;
	}
	*found = &list[index];
	return 0;
}

gltf_indices list_of(const std::vector<int> &list)
{
	return { list.data(), list.size() };
}

gltf_numbers list_of(const std::vector<double> &list)
{
	return { list.data(), list.size() };
}

int look_up(const std::map<std::string, int> &attributes, const char *name)
{
	for (const auto &attribute : attributes)
		if (attribute.first == name)
			return attribute.second;
	return GLTF_NONE;
}

const tinygltf::Primitive *source_of(const struct gltf_primitive *primitive)
{
	return static_cast<const tinygltf::Primitive *>(primitive->source);
}

/* tinygltf writes a line for each complaint, and the last is the one that stopped it. */
int fail_parsing(std::string lines, rta_error *error)
{
	lines.erase(lines.find_last_not_of(".\n") + 1);
	snprintf(error->message, sizeof(error->message), "%s",
		 lines.c_str() + (lines.rfind('\n') + 1));
	return -EINVAL;
}

} // namespace

int gltf_document_parse(const char *json, int placeholder_view, gltf_document **document,
			rta_error *error)
try {
	std::string errors, warnings;

	*document = new gltf_document{ {}, placeholder_view };
	if (tinygltf::TinyGLTF().LoadASCIIFromString(&(*document)->model, &errors, &warnings, json,
						     strlen(json), ""))
		return 0;
	return fail_parsing(errors, error);
} catch (const std::exception &cause) {
	snprintf(error->message, sizeof(error->message), "tinygltf failed: %s", cause.what());
	return -ENOMEM;
}

void gltf_document_free(gltf_document *document)
{
	delete document;
}

int gltf_get_roots(const gltf_document *document, gltf_indices *roots, rta_error *error)
{
	const tinygltf::Model &model = document->model;
	const tinygltf::Scene *scene;

	if (int ret = find(model.scenes, std::max(model.defaultScene, 0), "scene", &scene, error))
		return ret;
	*roots = list_of(scene->nodes);
	return 0;
}

int gltf_get_node(const gltf_document *document, int index, gltf_node *node, rta_error *error)
{
	const tinygltf::Node *from;

	if (int ret = find(document->model.nodes, index, "node", &from, error))
		return ret;
	*node = { list_of(from->children),
		  list_of(from->matrix),
		  list_of(from->translation),
		  list_of(from->rotation),
		  list_of(from->scale),
		  list_of(from->weights),
		  from->mesh,
		  from->skin };
	return 0;
}

int gltf_get_mesh(const gltf_document *document, int index, gltf_mesh *mesh, rta_error *error)
{
	const tinygltf::Mesh *from;

	if (int ret = find(document->model.meshes, index, "mesh", &from, error))
		return ret;
	*mesh = { from->primitives.size(), list_of(from->weights) };
	return 0;
}

int gltf_get_skin(const gltf_document *document, int index, gltf_skin *skin, rta_error *error)
{
	const tinygltf::Skin *from;

	if (int ret = find(document->model.skins, index, "skin", &from, error))
		return ret;
	*skin = { list_of(from->joints), from->inverseBindMatrices };
	return 0;
}

int gltf_get_accessor(const gltf_document *document, int index, gltf_accessor *accessor,
		      rta_error *error)
{
	const tinygltf::Accessor *from;

	if (int ret = find(document->model.accessors, index, "accessor", &from, error))
		return ret;
	*accessor = {};
	accessor->values = { from->bufferView == document->placeholder_view ? GLTF_NONE :
									      from->bufferView,
			     from->componentType, from->byteOffset };
	accessor->count = from->count;
	accessor->components = tinygltf::GetNumComponentsInType(from->type);
	accessor->normalized = from->normalized;
	if (const auto &sparse = from->sparse; sparse.isSparse) {
		accessor->sparse_count = uint32_t(sparse.count);
		accessor->sparse_indices = { sparse.indices.bufferView,
					     sparse.indices.componentType,
					     uint32_t(sparse.indices.byteOffset) };
		accessor->sparse_values = { sparse.values.bufferView, from->componentType,
					    uint32_t(sparse.values.byteOffset) };
	}
	return 0;
}

int gltf_get_view(const gltf_document *document, int index, gltf_view *view, rta_error *error)
{
	const tinygltf::BufferView *from;

	if (int ret = find(document->model.bufferViews, index, "buffer view", &from, error))
		return ret;
	*view = { from->buffer, from->byteOffset, from->byteLength, from->byteStride };
	return 0;
}

int gltf_get_material(const gltf_document *document, int index, gltf_material *material,
		      rta_error *error)
{
	const tinygltf::Material *from;

	if (int ret = find(document->model.materials, index, "material", &from, error))
		return ret;
	const tinygltf::PbrMetallicRoughness &pbr = from->pbrMetallicRoughness;
	*material = { list_of(pbr.baseColorFactor), pbr.baseColorTexture.index,
		      pbr.baseColorTexture.texCoord, from->alphaMode == "MASK", from->alphaCutoff };
	return 0;
}

int gltf_get_texture(const gltf_document *document, int index, gltf_texture *texture,
		     rta_error *error)
{
	const tinygltf::Sampler defaults, *sampler = &defaults;
	const tinygltf::Texture *from;
	int ret = find(document->model.textures, index, "texture", &from, error);

	if (!ret && from->sampler != GLTF_NONE)
		ret = find(document->model.samplers, from->sampler, "sampler", &sampler, error);
	if (!ret)
		*texture = { from->source, { sampler->wrapS, sampler->wrapT }, sampler->magFilter };
	return ret;
}

struct gltf_primitive gltf_get_primitive(const gltf_document *document, int mesh, size_t index)
{
	const tinygltf::Primitive &from = document->model.meshes[mesh].primitives[index];

	return { from.mode, from.indices, from.material, from.targets.size(), &from };
}

int gltf_attribute(const struct gltf_primitive *primitive, const char *name)
{
	return look_up(source_of(primitive)->attributes, name);
}

int gltf_target_position(const struct gltf_primitive *primitive, size_t target)
{
	return look_up(source_of(primitive)->targets[target], "POSITION");
}

/* tinygltf's decoder is only to be had through a URI of a media type that it knows. */
void *gltf_decode_base64(const char *text, size_t *size)
try {
	std::vector<unsigned char> bytes;
	std::string type;

	if (!tinygltf::DecodeDataURI(&bytes, type,
				     std::string("data:application/octet-stream;base64,") + text, 0,
				     false))
		return nullptr;
	*size = bytes.size();
	void *copy = malloc(*size);
	return copy ? memcpy(copy, bytes.data(), *size) : nullptr;
} catch (const std::exception &) {
	return nullptr;
}
