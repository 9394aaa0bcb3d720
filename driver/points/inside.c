// SPDX-License-Identifier: MIT
/* The inside test: the parity of an instance's crossings with a ray along its own x axis. */
#include "points/nodes.h"
#include "points/search.h"

#define MAX_KEYS 64
#define NODES_AT_ONCE 4
#define CHILDREN_AT_ONCE (NODES_AT_ONCE * RTA_NODE_WIDTH)

/*
 * A triangle that was split lies in several leaves, so crossings are counted by their keys. A
 * traversal keeps the least keys from @first on, and is repeated if there are more.
 */
struct crossings {
	uint64_t first;
	unsigned int count;
	uint64_t keys[MAX_KEYS + 1]; /* in order; the last place takes what falls out */
};

static void add_crossing(struct crossings *crossings, uint64_t key)
{
	unsigned int place = crossings->count;

	while (place && crossings->keys[place - 1] > key)
		place--;
	if (key < crossings->first || (place && crossings->keys[place - 1] == key))
		return;
	for (unsigned int i = crossings->count; i > place; i--)
		crossings->keys[i] = crossings->keys[i - 1];
	crossings->keys[place] = key;
	crossings->count = MIN(crossings->count + 1, MAX_KEYS);
}

/* Kahan's a * b - c * d. It is right to two units in the last place, so its sign is exact. */
static inline double difference_of_products(double a, double b, double c, double d)
{
	double product = c * d;

	return fma(a, b, -product) - fma(c, d, -product);
}

/* The sign of an edge function, with the rays' top-left rule for one that meets the edge. */
static inline int edge_side(double edge, const double from[3], const double to[3])
{
	if (likely(edge != 0))
		return 1 - 2 * (edge < 0);
	if (from[2] != to[2])
		return from[2] > to[2] ? 1 : -1;
	return (to[1] > from[1]) - (to[1] < from[1]);
}

static inline bool signs_differ(double a, double b, double c)
{
	return ((a < 0) | (b < 0) | (c < 0)) & ((a > 0) | (b > 0) | (c > 0));
}

/*
 * A bit for each triangle of @leaf that the ray may cross. Rounding is monotone, so the plain
 * formula never gives an edge function the wrong sign.
 */
static inline unsigned int filter_leaf(const struct rta_triangle_leaf *leaf, const double point[3])
{
	double y[4], z[4], shared;

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++) {
		y[i] = leaf->vertices[1][i] - point[1];
		z[i] = leaf->vertices[2][i] - point[2];
	}
	shared = y[1] * z[2] - z[1] * y[2];
	return !signs_differ(y[0] * z[1] - z[0] * y[1], shared, y[2] * z[0] - z[2] * y[0]) *
		       RTA_LEAF_FIRST_ENABLED |
	       !signs_differ(y[3] * z[1] - z[3] * y[1], shared, y[2] * z[3] - z[2] * y[3]) *
		       RTA_LEAF_SECOND_ENABLED;
}

static inline bool crosses(const struct rta_triangle_leaf *leaf, unsigned int slot,
			   const double point[3])
{
	double corner[3][3], edge[3], depth;
	int sides = 0;

	for_each_of_three(i) {
		for_each_of_three(k)
			corner[i][k] = leaf->vertices[k][leaf_vertex(leaf, slot, i)] - point[k];
	}
	for_each_of_three(i) {
		const double *from = corner[(i + 1) % 3], *to = corner[(i + 2) % 3];

		edge[i] = difference_of_products(from[1], to[2], from[2], to[1]);
		sides += edge_side(edge[i], from, to);
	}
	depth = (fabs(edge[0]) * corner[0][0] + fabs(edge[1]) * corner[1][0]) +
		fabs(edge[2]) * corner[2][0];
	return (sides == 3 || sides == -3) && depth > 0;
}

/* A bit for each child whose box holds the point or, with @along_x, meets its ray. */
static inlined unsigned int test_node(const struct rta_node *node, vfloat point, vfloat pad,
				      bool along_x)
{
	struct grid grid = node_grid(node, point, pad);
	unsigned int met = 0;

#pragma GCC unroll 2
	for (unsigned int first = 0; first < RTA_NODE_WIDTH; first += BOX_LANES) {
		struct boxes boxes = child_boxes(node, &grid, first);
		floats gap = along_x ? -boxes.high[0] : greater(boxes.low[0], -boxes.high[0]);

		gap = greater(gap, greater(boxes.low[1], -boxes.high[1]));
		gap = greater(gap, greater(boxes.low[2], -boxes.high[2]));
		met |= true_lanes(gap <= 0) << first;
	}
	return met & all_children(node);
}

static void test_leaves(const struct rta_triangle_leaf *const *leaves, unsigned int count,
			const double point[3], struct crossings *crossings)
{
	for (unsigned int i = 0; i < count; i++) {
		const struct rta_triangle_leaf *leaf = leaves[i];

		for_each_set_bit(slot, enabled_slots(leaf) & filter_leaf(leaf, point)) {
			if (crosses(leaf, slot, point))
				add_crossing(crossings, triangle_key(leaf, slot));
		}
	}
}

/* Order does not matter here, so several nodes and leaves go at once, and their latencies overlap.
 */
static void find_crossings(const struct rta_image *blas, const double point[3],
			   struct crossings *crossings)
{
	const vfloat anchor = { (float)point[0], (float)point[1], (float)point[2] };
	const vfloat pad =
		vabs(anchor) * FLT_EPSILON + image_magnitudes(blas) * (float)DOUBLE_SLACK;
	const struct rta_triangle_leaf *leaves[2 * CHILDREN_AT_ONCE];
	/* The stack stays sorted by level, and the nodes of a level all come from one round. */
	const struct rta_node *stack[RTA_MAX_BOTTOM_DEPTH * CHILDREN_AT_ONCE];
	unsigned int depth = 0, leaf_count = 0;

	stack[depth++] = rta_image_root(blas);
	while (depth) {
		const unsigned int count = MIN(depth, NODES_AT_ONCE);
		const struct rta_node *nodes[NODES_AT_ONCE];
		unsigned int children[NODES_AT_ONCE];

		depth -= count;
		for (unsigned int i = 0; i < count; i++) {
			/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it was set. */
			nodes[i] = stack[depth + i];
			children[i] = test_node(nodes[i], anchor, pad, true);
		}
		for (unsigned int i = 0; i < count; i++) {
			const unsigned int is_leaf = leaf_children(nodes[i]);

			for_each_set_bit(child, children[i]) {
				const void *block = child_block(nodes[i], child);

				__builtin_prefetch(block);
				stack[depth] = block;
				leaves[leaf_count] = block;
				depth += ~is_leaf >> child & 1;
				leaf_count += is_leaf >> child & 1;
			}
		}
		if (!depth || leaf_count >= CHILDREN_AT_ONCE) {
			test_leaves(leaves, leaf_count, point, crossings);
			leaf_count = 0;
		}
	}
}

/* Cramer's rule. The leaf's own inverse, in binary32, would blur the surface. */
static void to_object_space(const struct transform *transform, double point[3])
{
	double cofactors[3][3], moved[3], det;

	for_each_of_three(r) {
		const double *next = transform->at[(r + 1) % 3], *last = transform->at[(r + 2) % 3];

		for_each_of_three(c)
			cofactors[r][c] = next[(c + 1) % 3] * last[(c + 2) % 3] -
					  next[(c + 2) % 3] * last[(c + 1) % 3];
		moved[r] = point[r] - transform->at[r][3];
	}
	det = (transform->at[0][0] * cofactors[0][0] + transform->at[0][1] * cofactors[0][1]) +
	      transform->at[0][2] * cofactors[0][2];
	for_each_of_three(c) {
		point[c] = ((cofactors[0][c] * moved[0] + cofactors[1][c] * moved[1]) +
			    cofactors[2][c] * moved[2]) /
			   det;
		if (fabs(point[c]) < FLT_MIN)
			point[c] = 0;
	}
}

static bool box_holds(const float low[3], const float high[3], const double point[3])
{
	bool holds = true;

	for_each_of_three(k)
		holds &= (low[k] <= point[k]) & (point[k] <= high[k]);
	return holds;
}

static bool instance_holds(struct rta_point_scene *scene, const struct rta_instance_leaf *instance,
			   const float world[3])
{
	double point[3] = { world[0], world[1], world[2] };
	const struct rta_image *blas;
	struct crossings crossings;

	if (!box_holds(instance->low, instance->high, point))
		return false;
	blas = instance_blas(scene, instance);
	if (!blas || !blas->leaf_count)
		return false;
	if (!(instance->flags & RTA_INSTANCE_LEAF_IDENTITY)) {
		struct transform transform;

		read_transform(&transform, scene->host->tlas, instance);
		to_object_space(&transform, point);
		if (!box_holds(blas->summary.low, blas->summary.high, point))
			return false;
	}

	/* A full list has an even length, so only the last one counts. */
	for (crossings.first = 0;; crossings.first = crossings.keys[MAX_KEYS - 1] + 1) {
		crossings.count = 0;
		find_crossings(blas, point, &crossings);
		if (crossings.count < MAX_KEYS || is_cancelled(scene))
			return crossings.count % 2;
	}
}

bool KERNEL(rta_is_inside)(struct rta_point_scene *scene, const float point[3])
{
	const struct rta_image *tlas = scene->host->tlas;
	const struct rta_node *stack[STACK_SIZE];
	unsigned int depth = 0;

	if (!tlas || !tlas->leaf_count)
		return false;
	if (!tlas->node_count)
		return instance_holds(scene, rta_image_at(tlas, RTA_ROOT_OFFSET), point);
	stack[depth++] = rta_image_root(tlas);
	while (depth) {
		const struct rta_node *node = stack[--depth];
		unsigned int children = test_node(node, vload3(point), vsplat(2 * FLT_MIN), false);

		for_each_set_bit(child, children & ~leaf_children(node))
			stack[depth++] = child_block(node, child);
		for_each_set_bit(child, children & leaf_children(node)) {
			if (instance_holds(scene, child_instance(node, child), point))
				return true;
		}
	}
	return false;
}
