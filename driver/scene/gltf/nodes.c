// SPDX-License-Identifier: MIT
/* The node hierarchy: each node with a mesh is an instance, or many with GPU instancing. */
#include "scene/gltf/gltf.h"
#include "scene/hierarchy.h"

#define NO_BLAS UINT32_MAX

enum {
	TRANSLATION,
	ROTATION,
	SCALE,
	FACTOR_COUNT
};

static const struct {
	const char *attribute;
	size_t components;
	double neutral[4];
} factors[FACTOR_COUNT] = {
	{ "TRANSLATION", 3, { 0, 0, 0 } },
	{ "ROTATION", 4, { 0, 0, 0, 1 } },
	{ "SCALE", 3, { 1, 1, 1 } },
};

struct scene_reader {
	struct gltf *gltf;
	uint32_t node_count;
	struct node *nodes; /* those of the file, and then one for the scene */
	uint32_t *roots;    /* the nodes without a parent */
	uint32_t root_count;
	uint32_t *blas_of_mesh;	 /* at its default weights, without a skin */
	struct transform *world; /* of each node, once a skin has needed it */
};

/* The same arithmetic serves both halves of a struct placement. */
#define TRS_MATRIX(type, t, q, s)                                                                 \
	({                                                                                        \
		const type x = (q)[0], y = (q)[1], z = (q)[2], w = (q)[3];                        \
		const type sx = (s)[0], sy = (s)[1], sz = (s)[2];                                 \
		(struct transform){ { { (1 - 2 * (y * y + z * z)) * sx, 2 * (x * y - z * w) * sy, \
					2 * (x * z + y * w) * sz, (type)(t)[0] },                 \
				      { 2 * (x * y + z * w) * sx, (1 - 2 * (x * x + z * z)) * sy, \
					2 * (y * z - x * w) * sz, (type)(t)[1] },                 \
				      { 2 * (x * z - y * w) * sx, 2 * (y * z + x * w) * sy,       \
					(1 - 2 * (x * x + y * y)) * sz, (type)(t)[2] } } };       \
	})

/* A factor that is NULL changes nothing. */
static struct placement placement_from_factors(const double *const given[FACTOR_COUNT])
{
	const double *translation = given[TRANSLATION] ?: factors[TRANSLATION].neutral;
	const double *rotation = given[ROTATION] ?: factors[ROTATION].neutral;
	const double *scale = given[SCALE] ?: factors[SCALE].neutral;

	return (struct placement){ TRS_MATRIX(double, translation, rotation, scale),
				   TRS_MATRIX(float, translation, rotation, scale) };
}

static int local_placement(const struct gltf_node *node, struct placement *local,
			   struct rta_error *error)
{
	const struct gltf_numbers given[] = { node->translation, node->rotation, node->scale };
	const double *numbers[FACTOR_COUNT];

	if (node->matrix.count == 16) {
		*local = placement_from_matrix(transform_from_columns(node->matrix.at, 4));
		return 0;
	}
	if (node->matrix.count)
		return failure(error, -EINVAL, "its matrix has %zu numbers", node->matrix.count);
	for (int i = 0; i < FACTOR_COUNT; i++) {
		if (given[i].count && given[i].count != factors[i].components)
			return failure(error, -EINVAL, "its %s has %zu numbers",
				       factors[i].attribute, given[i].count);
		numbers[i] = given[i].count ? given[i].at : NULL;
	}
	*local = placement_from_factors(numbers);
	return 0;
}

static json_t *instancing_of(const struct gltf *gltf, uint32_t node)
{
	return json_object_get(
		gltf_extension(gltf_entry(gltf, "nodes", (int)node), "EXT_mesh_gpu_instancing"),
		"attributes");
}

/* Every attribute has the count, even one that only the application knows. */
static int count_instances(const struct gltf *gltf, uint32_t index, const struct gltf_node *node,
			   uint64_t *count, struct rta_error *error)
{
	json_t *attributes = instancing_of(gltf, index);
	struct gltf_accessor accessor = { .count = 1 };
	struct gltf_mesh mesh;
	int ret;

	if (node->mesh == GLTF_NONE)
		return 0;
	ret = gltf_get_mesh(gltf->document, node->mesh, &mesh, error);
	if (!ret && json_object_size(attributes))
		ret = gltf_get_accessor(
			gltf->document,
			gltf_index(attributes, json_object_iter_key(json_object_iter(attributes))),
			&accessor, error);
	if (!ret && mesh.primitive_count)
		*count = accessor.count;
	return ret;
}

/* tinygltf's indices are ints, and none is negative. */
static int set_children(const struct scene_reader *reader, struct node *node,
			struct gltf_indices children, struct rta_error *error)
{
	for (size_t i = 0; i < children.count; i++)
		if ((uint32_t)children.at[i] >= reader->node_count)
			return failure(error, -EINVAL, "there is no node %d", children.at[i]);
	node->children = (const uint32_t *)children.at;
	node->child_count = children.count;
	return 0;
}

static int read_node(struct scene_reader *reader, uint32_t index, struct rta_error *error)
{
	struct node *node = &reader->nodes[index];
	struct gltf_node source;
	int ret;

	ret = gltf_get_node(reader->gltf->document, (int)index, &source, error);
	if (!ret)
		ret = local_placement(&source, &node->local, error);
	if (!ret)
		ret = set_children(reader, node, source.children, error);
	if (!ret)
		ret = count_instances(reader->gltf, index, &source, &node->instance_count, error);
	node->is_hidden = json_is_false(
		json_object_get(gltf_extension(gltf_entry(reader->gltf, "nodes", (int)index),
					       "KHR_node_visibility"),
				"visible"));
	return blame(error, ret, "node %u", index);
}

static int find_roots(struct scene_reader *reader, struct rta_error *error)
{
	bool *has_parent = new_array(reader->node_count, sizeof(*has_parent));

	if (!has_parent)
		return fail_memory(error);
	for (uint32_t i = 0; i < reader->node_count; i++)
		for (uint32_t j = 0; j < reader->nodes[i].child_count; j++)
			has_parent[reader->nodes[i].children[j]] = true;
	for (uint32_t i = 0; i < reader->node_count; i++)
		if (!has_parent[i])
			reader->roots[reader->root_count++] = i;
	free(has_parent);
	return 0;
}

/* A joint may be hidden, or in no scene, so this starts from every root. */
static int place_all_nodes(struct scene_reader *reader, struct rta_error *error)
{
	uint32_t *queue = new_array(reader->node_count, sizeof(*queue)),
		 length = reader->root_count;
	bool *is_placed = new_array(reader->node_count, sizeof(*is_placed));
	int ret = 0;

	reader->world = new_array(reader->node_count, sizeof(*reader->world));
	if (!queue || !is_placed || !reader->world)
		ret = fail_memory(error);
	for (uint32_t i = 0; i < length && !ret; i++) {
		const struct node *node;

		if (i < reader->root_count) {
			queue[i] = reader->roots[i];
			reader->world[queue[i]] = reader->nodes[queue[i]].local.exact;
		}
		node = &reader->nodes[queue[i]];
		for (uint32_t j = 0; j < node->child_count; j++) {
			const uint32_t child = node->children[j];

			if (is_placed[child])
				continue;
			is_placed[child] = true;
			queue[length++] = child;
			reader->world[child] = transform_compose(&reader->world[queue[i]],
								 &reader->nodes[child].local.exact);
		}
	}
	if (!ret && length < reader->node_count)
		ret = fail_node_cycle(error);
	free(is_placed);
	free(queue);
	return ret;
}

static bool same_weights(struct gltf_numbers a, struct gltf_numbers b)
{
	for (size_t i = 0; i < MAX(a.count, b.count); i++)
		if ((i < a.count ? a.at[i] : 0) != (i < b.count ? b.at[i] : 0))
			return false;
	return true;
}

/* Nodes share the BLAS of their mesh, unless their own weights or a skin deform it. */
static int find_blas(struct scene_reader *reader, const struct gltf_node *node,
		     const struct transform *world, uint32_t *blas, bool *is_in_world,
		     struct rta_error *error)
{
	struct mesh_request request = { .mesh = node->mesh, .node = world };
	uint32_t *shared = &reader->blas_of_mesh[node->mesh];
	struct pose pose = { 0 };
	struct gltf_mesh mesh;
	int ret;

	ret = gltf_get_mesh(reader->gltf->document, node->mesh, &mesh, error);
	if (ret)
		return ret;
	request.weights = node->weights.count ? node->weights : mesh.weights;
	if (node->skin == GLTF_NONE && same_weights(request.weights, mesh.weights)) {
		if (*shared == NO_BLAS)
			ret = gltf_add_mesh(reader->gltf, &request, shared, is_in_world, error);
		*blas = *shared;
		return ret;
	}
	if (node->skin != GLTF_NONE) {
		request.pose = &pose;
		ret = reader->world ? 0 : place_all_nodes(reader, error);
		ret = ret ?: gltf_read_pose(reader->gltf, node->skin, reader->world, &pose, error);
	}
	ret = ret ?: gltf_add_mesh(reader->gltf, &request, blas, is_in_world, error);
	free(pose.joints);
	return ret;
}

static int add_gpu_instances(struct gltf *gltf, const json_t *attributes, uint64_t count,
			     uint32_t blas, const struct placement *world, struct rta_error *error)
{
	struct gltf_array arrays[FACTOR_COUNT] = { 0 };
	int ret = 0;

	for (int i = 0; i < FACTOR_COUNT && !ret; i++) {
		const int accessor = gltf_index(attributes, factors[i].attribute);

		if (accessor == GLTF_NONE)
			continue;
		ret = gltf_read_accessor(gltf, accessor, (int)factors[i].components, &arrays[i],
					 error);
		if (!ret && arrays[i].count != count)
			ret = failure(error, -EINVAL, "the attributes differ in their counts");
	}
	for (uint64_t n = 0; n < count && !ret; n++) {
		const double *given[FACTOR_COUNT];
		struct placement placement;

		for (int i = 0; i < FACTOR_COUNT; i++)
			given[i] = arrays[i].values ? &arrays[i].values[n * factors[i].components] :
						      NULL;
		placement = placement_from_factors(given);
		placement = placement_compose(world, &placement);
		ret = import_add_instance(gltf->import, blas, &placement, error);
	}
	for (int i = 0; i < FACTOR_COUNT; i++)
		free(arrays[i].values);
	return blame(error, ret, "%s", "GPU instancing");
}

static int add_node(void *context, uint32_t index, const struct placement *world,
		    struct rta_error *error)
{
	struct scene_reader *reader = context;
	struct gltf *gltf = reader->gltf;
	const json_t *attributes = instancing_of(gltf, index);
	const struct placement identity = IDENTITY_PLACEMENT;
	bool is_in_world = false;
	struct gltf_node node;
	uint32_t blas;
	int ret;

	ret = gltf_get_node(gltf->document, (int)index, &node, error) ?:
		      find_blas(reader, &node, &world->exact, &blas, &is_in_world, error);
	if (ret)
		return ret;
	if (is_in_world)
		world = &identity;
	if (!attributes)
		return import_add_instance(gltf->import, blas, world, error);
	ret = add_gpu_instances(gltf, attributes, reader->nodes[index].instance_count, blas, world,
				error);
	return blame(error, ret, "node %u", index);
}

static int read_scene(struct scene_reader *reader, struct rta_error *error)
{
	struct node *scene = &reader->nodes[reader->node_count];
	struct gltf_indices roots;
	int ret = 0;

	for (uint32_t i = 0; i < reader->node_count && !ret; i++)
		ret = read_node(reader, i, error);
	ret = ret ?: find_roots(reader, error);
	if (ret)
		return ret;

	/* A file without scenes shows all its nodes. */
	*scene = (struct node){ .local = IDENTITY_PLACEMENT,
				.children = reader->roots,
				.child_count = reader->root_count };
	if (gltf_count(reader->gltf, "scenes"))
		ret = gltf_get_roots(reader->gltf->document, &roots, error) ?:
			      set_children(reader, scene, roots, error);
	return ret   ?:
		       hierarchy_walk(reader->nodes, reader->node_count + 1, reader->node_count,
				      add_node, reader, error);
}

int gltf_add_scene(struct gltf *gltf, struct rta_error *error)
{
	const size_t nodes = gltf_count(gltf, "nodes"), meshes = gltf_count(gltf, "meshes");
	struct scene_reader reader = { .gltf = gltf,
				       .node_count = nodes,
				       .nodes = new_array(nodes + 1, sizeof(*reader.nodes)),
				       .roots = new_array(nodes, sizeof(*reader.roots)),
				       .blas_of_mesh =
					       new_array(meshes, sizeof(*reader.blas_of_mesh)) };
	int ret;

	for (size_t i = 0; reader.blas_of_mesh && i < meshes; i++)
		reader.blas_of_mesh[i] = NO_BLAS;
	ret = reader.nodes && reader.roots && reader.blas_of_mesh ? read_scene(&reader, error) :
								    fail_memory(error);
	free(reader.world);
	free(reader.blas_of_mesh);
	free(reader.roots);
	free(reader.nodes);
	return ret;
}
