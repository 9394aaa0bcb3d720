// SPDX-License-Identifier: MIT
/* glTF and the other scene formats, through assimp, with their instances kept. */
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <jansson.h>
#include <search.h>

#include "scene/assimp-files.h"
#include "scene/crash.h"
#include "scene/readers.h"
#include "scene/text.h"

/* No more than these: JoinIdenticalVertices merges small details, PreTransformVertices instances.
 */
#define STEPS (aiProcess_Triangulate | aiProcess_ValidateDataStructure)

struct placement {
	double m[3][4];
};

struct importer {
	struct rta_model *model;
	void *blases; /* a search tree of them, by their lists of meshes */
};

bool assimp_knows(const char *extension)
{
	return aiIsExtensionSupported(extension);
}

static struct vec color_of(const struct aiScene *source, const struct aiMesh *mesh)
{
	struct aiColor4D c;

	if (mesh->mMaterialIndex >= source->mNumMaterials ||
	    aiGetMaterialColor(source->mMaterials[mesh->mMaterialIndex], AI_MATKEY_COLOR_DIFFUSE,
			       &c))
		return DEFAULT_COLOR;
	return vec(c.r, c.g, c.b);
}

/* Points and lines are left out. */
static int copy_mesh(const struct aiScene *source, const struct aiMesh *from,
		     struct rta_model_mesh *to, struct rta_error *error)
{
	uint32_t triangles = 0;
	int ret;

	for (unsigned int i = 0; i < from->mNumFaces; i++)
		triangles += from->mFaces[i].mNumIndices == 3;
	ret = mesh_allocate(to, from->mNumVertices, triangles, error);
	if (ret)
		return ret;
	for (size_t i = 0; i < from->mNumVertices; i++)
		vec_store(&to->positions[3 * i],
			  vec(from->mVertices[i].x, from->mVertices[i].y, from->mVertices[i].z));
	for (size_t i = 0, next = 0; i < from->mNumFaces; i++)
		if (from->mFaces[i].mNumIndices == 3)
			memcpy(&to->indices[3 * next++], from->mFaces[i].mIndices,
			       sizeof(uint32_t[3]));
	vec_store(to->color, color_of(source, from));
	return 0;
}

static uint32_t count_instances(const struct aiNode *node)
{
	uint32_t count = node->mNumMeshes > 0;

	for (unsigned int i = 0; i < node->mNumChildren; i++)
		count += count_instances(node->mChildren[i]);
	return count;
}

static int compare_blases(const void *a, const void *b)
{
	const struct rta_model_blas *first = a, *second = b;

	if (first->mesh_count != second->mesh_count)
		return first->mesh_count < second->mesh_count ? -1 : 1;
	return memcmp(first->meshes, second->meshes, first->mesh_count * sizeof(*first->meshes));
}

/* Nodes with the same meshes share a shape. */
static int find_blas(struct importer *importer, const struct aiNode *node, uint32_t *index,
		     struct rta_error *error)
{
	struct rta_model *model = importer->model;
	struct rta_model_blas *blas = &model->blases[model->blas_count], **found;

	*blas = (struct rta_model_blas){ node->mMeshes, node->mNumMeshes };
	found = tsearch(blas, &importer->blases, compare_blases);
	if (!found)
		return fail_memory(error);
	*index = *found - model->blases;
	if (*found != blas)
		return 0;
	blas->meshes = new_array(node->mNumMeshes, sizeof(*blas->meshes));
	if (!blas->meshes)
		return fail_memory(error);
	memcpy(blas->meshes, node->mMeshes, node->mNumMeshes * sizeof(*blas->meshes));
	model->blas_count++;
	return 0;
}

static struct placement compose(const struct placement *parent, const struct aiMatrix4x4 *t)
{
	const struct vec columns[4] = { { t->a1, t->b1, t->c1 },
					{ t->a2, t->b2, t->c2 },
					{ t->a3, t->b3, t->c3 },
					{ t->a4, t->b4, t->c4 } };
	struct placement result;

	for (int r = 0; r < 3; r++) {
		const double *row = parent->m[r];

		for (int c = 0; c < 4; c++)
			result.m[r][c] = vec_dot(vec(row[0], row[1], row[2]), columns[c]);
		result.m[r][3] += row[3];
	}
	return result;
}

static int add_node(struct importer *importer, const struct aiNode *node,
		    const struct placement *parent, struct rta_error *error)
{
	struct placement placement = compose(parent, &node->mTransformation);
	struct rta_model *model = importer->model;
	int ret = 0;

	if (node->mNumMeshes) {
		struct rta_model_instance *instance = &model->instances[model->instance_count++];

		for (int r = 0; r < 3; r++)
			for (int c = 0; c < 4; c++)
				instance->transform[r][c] = (float)placement.m[r][c];
		ret = find_blas(importer, node, &instance->blas, error);
	}
	for (unsigned int i = 0; i < node->mNumChildren && !ret; i++)
		ret = add_node(importer, node->mChildren[i], &placement, error);
	return ret;
}

static void leave_blas(void *blas __attribute__((unused)))
{
}

static int convert(const struct aiScene *source, struct rta_model *model, struct rta_error *error)
{
	static const struct placement identity = {
		{ { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }
	};
	uint32_t instances = count_instances(source->mRootNode);
	struct importer importer = { .model = model };
	int ret;

	ret = model_allocate(model, source->mNumMeshes, instances, instances, error);
	for (unsigned int i = 0; i < source->mNumMeshes && !ret; i++)
		ret = copy_mesh(source, source->mMeshes[i], &model->meshes[i], error);
	if (ret)
		return ret;
	model->blas_count = model->instance_count = 0;
	ret = add_node(&importer, source->mRootNode, &identity, error);
	tdestroy(importer.blases, leave_blas);
	return ret;
}

/* assimp says of a truncated binary glTF file that it knows no such format. */
static int check_glb(struct bytes contents, struct rta_error *error)
{
	struct {
		char magic[4];
		uint32_t version, size;
	} header = { .size = sizeof(header) };

	memcpy(&header, contents.data, MIN(contents.size, sizeof(header)));
	if (memcmp(header.magic, "glTF", sizeof(header.magic)) != 0 ||
	    contents.size >= MAX(header.size, sizeof(header)))
		return 0;
	return failure(error, -EINVAL, "truncated: it has %zu of the %u bytes that it declares",
		       contents.size, header.size);
}

/* assimp takes whatever memory the two counts of an OFF file ask for. */
static int check_off(struct bytes contents, struct rta_error *error)
{
	struct text text = text_open(contents);
	struct bytes word;
	int64_t count;

	if (!text_any_word(&text, &word) || !memmem(word.data, MIN(word.size, 8), "OFF", 3))
		return 0;
	for (int counts = 0; counts < 2 && text_any_word(&text, &word);) {
		if (word_to_integer(&text, word, &count, error))
			text_next_line(&text); /* a comment */
		else if ((uint64_t)count > contents.size)
			return fail_at_line(error, &text,
					    "truncated: the file is too short for %.*s elements",
					    QUOTED(word));
		else
			counts++;
	}
	return 0;
}

/* Of glTF text that does not parse, too, assimp says only that it knows no such format. */
static int explain_failure(const char *path, struct bytes contents, struct rta_error *error)
{
	json_error_t cause;
	json_t *json;

	describe_failure(error, "assimp cannot read it: %s", aiGetErrorString());
	if (strcasecmp(strrchr(path, '.'), ".gltf") != 0)
		return -EINVAL;
	json = json_loadb(contents.data, contents.size, JSON_DECODE_INT_AS_REAL, &cause);
	json_decref(json);
	if (json)
		return -EINVAL;
	return failure(
		error, -EINVAL, "line %d: %s%s", cause.line,
		json_error_code(&cause) == json_error_premature_end_of_input ? "truncated: " : "",
		cause.text);
}

/* Only its log tells that assimp has left faces out, and so renumbered the rest. */
static void watch_log(const char *message, char *lost_faces)
{
	if (strstr(message, "out-of-range indices"))
		*lost_faces = true;
}

int assimp_read(const char *path, struct bytes contents, struct rta_model *model,
		struct rta_error *error)
{
	char lost_faces = false;
	const struct aiLogStream log = { watch_log, &lost_faces };
	const struct aiScene *source;
	int ret;

	ret = check_glb(contents, error) ?: check_off(contents, error);
	if (ret)
		return ret;
	/* assimp does not know glTF that begins with a byte-order mark. */
	contents = without_byte_order_mark(contents);
	crash_watch(path, "assimp crashed on it; it may be truncated or damaged");
	aiAttachLogStream(&log);
	source = assimp_import(path, contents, STEPS);
	aiDetachLogStream(&log);
	if (lost_faces)
		ret = failure(error, -EINVAL, "a face uses a vertex that its mesh does not have");
	else if (!source)
		ret = explain_failure(path, contents, error);
	else if (source->mRootNode)
		ret = convert(source, model, error);
	aiReleaseImport(source);
	crash_unwatch();
	return ret;
}
