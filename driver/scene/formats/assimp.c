// SPDX-License-Identifier: MIT
/* COLLADA, FBX and the other scene formats, through assimp, with their instances kept. */
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <search.h>

#include "scene/formats/assimp-files.h"
#include "scene/formats/child.h"
#include "scene/hierarchy.h"
#include "scene/text.h"

/* JoinIdenticalVertices would merge small details, and PreTransformVertices the instances. */
#define STEPS aiProcess_ValidateDataStructure

/* How assimp brings a format to its own axes, which are right-handed with Y up. */
enum conversion {
	NOT_CONVERTED,
	BY_ROOT,     /* its root node holds nothing but the rotation and the scale */
	WITHIN_ROOT, /* it turns Z up to Y up and scales, on top of the file's own root */
	MIRRORED,    /* it negates z throughout */
};

static const struct {
	const char *extension;
	enum conversion conversion;
} conversions[] = {
	{ ".3d", MIRRORED },	 { ".3ds", BY_ROOT },	  { ".ase", BY_ROOT },
	{ ".ask", BY_ROOT },	 { ".b3d", MIRRORED },	  { ".dae", BY_ROOT },
	{ ".dxf", BY_ROOT },	 { ".ifc", WITHIN_ROOT }, { ".ifczip", WITHIN_ROOT },
	{ ".iqm", BY_ROOT },	 { ".lwo", MIRRORED },	  { ".lws", MIRRORED },
	{ ".lxo", MIRRORED },	 { ".md2", BY_ROOT },	  { ".md3", BY_ROOT },
	{ ".md5mesh", BY_ROOT }, { ".mdc", BY_ROOT },	  { ".mdl", BY_ROOT },
	{ ".pmx", MIRRORED },	 { ".prj", BY_ROOT },	  { ".uc", MIRRORED },
	{ ".x", MIRRORED },	 { ".zae", BY_ROOT },
};

/* An entry of the search tree through which nodes with the same meshes share a BLAS. */
struct mesh_list {
	const struct aiNode *node;
	uint32_t blas;
};

struct converter {
	struct import *import;
	void *mesh_lists;

	/* Each hidden face in turn: the count of its corners, and then those. */
	uint32_t *hidden;
	size_t hidden_length, hidden_room, hidden_next;
};

bool assimp_knows(const char *extension)
{
	return aiIsExtensionSupported(extension);
}

/* For a file of nodes or bones alone, assimp makes up a mesh that shows them. */
static bool is_invented(const struct aiScene *source)
{
	struct aiString name;

	return source->mNumMeshes == 1 && source->mMeshes[0]->mNumBones &&
	       !aiGetMaterialString(source->mMaterials[source->mMeshes[0]->mMaterialIndex],
				    AI_MATKEY_NAME, &name) &&
	       !strcmp(name.data, "SkeletonMaterial");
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

/* Its corners are kept from the first reflex one, whose fan covers any quad. */
static int hide_face(struct converter *converter, struct aiFace *face, uint32_t reflex,
		     struct rta_error *error)
{
	uint32_t *hidden =
		grow_array(converter->hidden, &converter->hidden_room,
			   converter->hidden_length + 1 + face->mNumIndices, sizeof(*hidden));

	if (!hidden)
		return fail_memory(error);
	converter->hidden = hidden;
	hidden[converter->hidden_length++] = face->mNumIndices;
	for (unsigned int i = 0; i < face->mNumIndices; i++)
		hidden[converter->hidden_length++] =
			face->mIndices[(reflex + i) % face->mNumIndices];
	face->mNumIndices = 1;
	return 0;
}

/*
 * assimp cuts up the convex faces, which keeps the numbers of their triangles as users
 * have stored them. It fills concave ones, so those pass through it disguised as points.
 */
static int hide_concave_faces(struct converter *converter, struct aiMesh *mesh,
			      struct rta_error *error)
{
	int ret = 0;

	_Static_assert(sizeof(*mesh->mVertices) == sizeof(float[3]), "assimp must use floats");
	mesh->mPrimitiveTypes = aiPrimitiveType_TRIANGLE;
	for (unsigned int i = 0; i < mesh->mNumFaces && !ret; i++) {
		struct aiFace *face = &mesh->mFaces[i];
		uint32_t reflex = face->mNumIndices;

		if (face->mNumIndices > 3)
			reflex = polygon_find_reflex((const float *)mesh->mVertices, face->mIndices,
						     face->mNumIndices);
		if (reflex < face->mNumIndices || face->mNumIndices == 1)
			ret = hide_face(converter, face, reflex, error);

		/* assimp aborts if this promises a polygon and there is none. */
		if (face->mNumIndices > 3)
			mesh->mPrimitiveTypes |= aiPrimitiveType_POLYGON;
	}
	return ret;
}

static int add_face(struct converter *converter, const struct aiFace *face, struct soup *soup,
		    struct rta_error *error)
{
	const uint32_t *corners = face->mIndices;
	uint32_t count = face->mNumIndices;
	int ret = 0;

	if (count == 1 && converter->hidden_next < converter->hidden_length) {
		count = converter->hidden[converter->hidden_next];
		corners = &converter->hidden[converter->hidden_next + 1];
		converter->hidden_next += 1 + count;
	}
	for (uint32_t i = 0; i < count && !ret; i++)
		ret = soup_add_corner(soup, corners[i], error);
	return ret ?: soup_end_face(soup, error);
}

static int add_mesh(struct converter *converter, const struct aiScene *source,
		    const struct aiMesh *mesh, struct rta_error *error)
{
	struct soup soup = { .color = color_of(source, mesh) };
	int ret = 0;

	for (unsigned int i = 0; i < mesh->mNumVertices && !ret; i++) {
		const struct aiVector3D *v = &mesh->mVertices[i];

		ret = soup_add_vertex(&soup, (double[]){ v->x, v->y, v->z }, error);
	}
	for (unsigned int i = 0; i < mesh->mNumFaces && !ret; i++)
		ret = add_face(converter, &mesh->mFaces[i], &soup, error);
	ret = ret ?: import_add_mesh(converter->import, &soup, error);
	soup_free(&soup);
	return ret;
}

static int compare_mesh_lists(const void *a, const void *b)
{
	const struct aiNode *first = ((const struct mesh_list *)a)->node;
	const struct aiNode *second = ((const struct mesh_list *)b)->node;

	if (first->mNumMeshes != second->mNumMeshes)
		return first->mNumMeshes < second->mNumMeshes ? -1 : 1;
	return memcmp(first->mMeshes, second->mMeshes, first->mNumMeshes * sizeof(*first->mMeshes));
}

static int find_blas(struct converter *converter, const struct aiNode *node, uint32_t *blas,
		     struct rta_error *error)
{
	struct mesh_list *list = malloc(sizeof(*list)), **found;

	if (!list)
		return fail_memory(error);
	*list = (struct mesh_list){ node, converter->import->model->blas_count };
	found = tsearch(list, &converter->mesh_lists, compare_mesh_lists);
	if (found && *found == list)
		return import_add_blas(converter->import, node->mMeshes, node->mNumMeshes, blas,
				       error);
	free(list);
	if (!found)
		return fail_memory(error);
	*blas = (*found)->blas;
	return 0;
}

static struct transform transform_of(const struct aiNode *node)
{
	const struct aiMatrix4x4 *t = &node->mTransformation;

	return (struct transform){ { { t->a1, t->a2, t->a3, t->a4 },
				     { t->b1, t->b2, t->b3, t->b4 },
				     { t->c1, t->c2, t->c3, t->c4 } } };
}

static int add_node(struct converter *converter, const struct aiNode *node,
		    const struct transform *world, unsigned int depth, struct rta_error *error)
{
	uint32_t blas;
	int ret = 0;

	if (depth > MAX_NODE_DEPTH)
		return fail_node_depth(error);
	if (node->mNumMeshes)
		ret = find_blas(converter, node, &blas, error) ?:
			      import_add_instance(converter->import, blas,
						  &(struct placement){ *world, *world }, error);
	for (unsigned int i = 0; i < node->mNumChildren && !ret; i++) {
		const struct transform local = transform_of(node->mChildren[i]);
		const struct transform child = transform_compose(world, &local);

		ret = add_node(converter, node->mChildren[i], &child, depth + 1, error);
	}
	return ret;
}

static struct transform conversion_of(const char *path, const struct transform *root)
{
	const char *extension = strrchr(path, '.') ?: "";
	const double scale = vec_length(transform_column(root, 0));
	enum conversion conversion = NOT_CONVERTED;

	for (size_t i = 0; i < ARRAY_SIZE(conversions); i++)
		if (!strcasecmp(extension, conversions[i].extension))
			conversion = conversions[i].conversion;
	switch (conversion) {
	case BY_ROOT:
		return *root;
	case WITHIN_ROOT:
		return (struct transform){ { { scale }, { 0, 0, scale }, { 0, -scale } } };
	case MIRRORED:
		return (struct transform){ { { 1 }, { 0, 1 }, { 0, 0, -1 } } };
	default:
		return IDENTITY;
	}
}

/* A conversion only permutes the axes and scales them, so each row has one factor to divide by. */
static struct transform undo_conversion(const struct transform *conversion,
					const struct transform *root)
{
	struct transform own = *root;

	for (int r = 0; r < 3; r++)
		for (int axis = 0; axis < 3; axis++)
			for (int c = 0; c < 4; c++)
				if (fabs(conversion->m[r][axis]) >
				    0.5 * vec_length(transform_column(conversion, axis)))
					own.m[axis][c] = root->m[r][c] / conversion->m[r][axis];
	return own;
}

static int convert(struct converter *converter, const struct aiScene *source,
		   struct rta_error *error)
{
	struct import *import = converter->import;
	struct transform root = transform_of(source->mRootNode);
	const struct transform conversion = conversion_of(import->path, &root);
	int ret = 0;

	if (import->flags & RTA_MODEL_KEEP_AXES)
		root = undo_conversion(&conversion, &root);
	else
		for (int r = 0; r < 3; r++)
			vec_store(import->model->conversion[r], vec_load_double(conversion.m[r]));
	root = transform_compose(&IDENTITY, &root); /* which leaves no negative zero */

	for (unsigned int i = 0; i < source->mNumMeshes && !ret; i++)
		ret = add_mesh(converter, source, source->mMeshes[i], error);
	return ret ?: add_node(converter, source->mRootNode, &root, 1, error);
}

static int fail_in_assimp(struct rta_error *error)
{
	return failure(error, -EINVAL, "assimp cannot read it: %s", aiGetErrorString());
}

static int read_scene(struct converter *converter, struct bytes contents, struct rta_error *error)
{
	const struct aiScene *source =
		assimp_import(converter->import->path, without_byte_order_mark(contents), STEPS);
	int ret = 0;

	if (!source)
		return fail_in_assimp(error);
	for (unsigned int i = 0; i < source->mNumMeshes && !ret; i++)
		ret = hide_concave_faces(converter, source->mMeshes[i], error);

	/* If this fails, it frees the scene. */
	if (!ret && !aiApplyPostProcessing(source, aiProcess_Triangulate))
		return fail_in_assimp(error);
	if (!ret && source->mRootNode && !is_invented(source))
		ret = convert(converter, source, error);
	aiReleaseImport(source);
	return ret;
}

static int read_here(struct bytes contents, struct import *import, struct rta_error *error)
{
	struct converter converter = { .import = import };
	int ret = read_scene(&converter, contents, error) ?: import_finish(import, error);

	tdestroy(converter.mesh_lists, free);
	free(converter.hidden);
	if (import->is_recentred)
		import->model->flags |= RTA_MODEL_ROUNDED;
	return ret;
}

int assimp_read(struct bytes contents, struct import *import, struct rta_error *error)
{
	return read_in_child("assimp", read_here, contents, import, error);
}
