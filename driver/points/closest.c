// SPDX-License-Identifier: MIT
/*
 * The search for the closest point: a traversal, nearest child first, under a shrinking radius.
 * Cheap bounds on each leaf shrink the radius at once. The few leaves that still reach into
 * it are set aside, and later tested exactly, several triangles at a time.
 */
#include "points/bounds.h"
#include "points/search.h"
#include "points/triangle.h"

#define MAX_PENDING 8

struct triangle {
	const struct rta_triangle_leaf *leaf;
	unsigned int slot;
};

struct closest {
	double square, u, v;
	const struct rta_instance_leaf *instance; /* NULL until a triangle is found */
	struct triangle triangle;
};

struct search {
	struct rta_point_scene *scene;
	vfloat point;
	struct closest best;
};

/* The search inside one instance. */
struct blas_search {
	const struct rta_instance_leaf *instance;
	struct transform transform; /* not set for the identity */
	struct frame frame;
	struct {
		const struct rta_triangle_leaf *leaf;
		float least_distance;
	} pending[MAX_PENDING + RTA_NODE_WIDTH];
};

/* Nodes that are yet to be visited, and the least squared distance to each. */
struct stack {
	const struct rta_node *nodes[STACK_SIZE];
	float squares[STACK_SIZE];
};

static inline bool is_transformed(const struct rta_instance_leaf *instance)
{
	return !(instance->flags & RTA_INSTANCE_LEAF_IDENTITY);
}

/* The radius that is left to search, in @frame. Its square is finite. */
static inline float search_radius(const struct search *search, const struct frame *frame)
{
	double distance = sqrt(search->best.square) * frame->scale;

	return padded_radius(frame, (float)MIN(distance, 4 * FRAME_SIZE));
}

/* The exact tests */

static inlined struct vectors to_world(const struct transform *transform, struct vectors local)
{
	struct vectors world;

	for_each_of_three(row) {
		const double *m = transform->at[row];

		world.axis[row] =
			((m[0] * local.axis[0] + m[1] * local.axis[1]) + m[2] * local.axis[2]) +
			m[3];
	}
	return world;
}

static inlined struct vectors load_corner(const struct triangle triangles[TRIANGLE_LANES],
					  int corner)
{
	struct vectors local;

#pragma GCC unroll 4
	for (int lane = 0; lane < TRIANGLE_LANES; lane++) {
		const struct rta_triangle_leaf *leaf = triangles[lane].leaf;
		unsigned int vertex = leaf_vertex(leaf, triangles[lane].slot, corner);

		for_each_of_three(k)
			local.axis[k][lane] = leaf->vertices[k][vertex];
	}
	return local;
}

static inline bool wins_tie(const struct closest *best, const struct rta_instance_leaf *instance,
			    struct triangle triangle)
{
	if (instance != best->instance)
		return !best->instance || instance->index < best->instance->index;
	return triangle_key(triangle.leaf, triangle.slot) <
	       triangle_key(best->triangle.leaf, best->triangle.slot);
}

static inlined void test_triangles(struct search *search, const struct blas_search *blas,
				   const struct triangle triangles[TRIANGLE_LANES])
{
	struct closest *best = &search->best;
	struct vectors corners[3];
	struct candidates found;

	for_each_of_three(i) {
		corners[i] = load_corner(triangles, i);
		if (is_transformed(blas->instance))
			corners[i] = to_world(&blas->transform, corners[i]);
		for_each_of_three(k) {
			doubles offset = corners[i].axis[k] - (double)search->point[k];

			corners[i].axis[k] = doubles_where(abs_doubles(offset) >= FLT_MIN, offset);
		}
	}
	found = closest_on_triangles(corners);
	for (int lane = 0; lane < TRIANGLE_LANES; lane++) {
		if (found.square[lane] < best->square ||
		    (found.square[lane] == best->square &&
		     wins_tie(best, blas->instance, triangles[lane])))
			*best = (struct closest){ found.square[lane], found.u[lane], found.v[lane],
						  blas->instance, triangles[lane] };
	}
}

/* Tests those of the @pending leaves that reach into @radius. */
static void test_pending(struct search *search, const struct blas_search *blas,
			 unsigned int pending, float radius)
{
	struct triangle triangles[2 * ARRAY_SIZE(blas->pending) + TRIANGLE_LANES];
	unsigned int count = 0;

	for (unsigned int i = 0; i < pending; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): these were set. */
		const struct rta_triangle_leaf *leaf = blas->pending[i].leaf;
		unsigned int slots = enabled_slots(leaf) &
				     -(unsigned int)(blas->pending[i].least_distance <= radius);

		for (unsigned int slot = 0; slot < 2; slot++) {
			triangles[count] = (struct triangle){ leaf, slot };
			count += slots >> slot & 1;
		}
	}
	if (!count)
		return;
	for (unsigned int lane = 0; lane < TRIANGLE_LANES; lane++)
		triangles[count + lane] = triangles[0];
	for (unsigned int first = 0; first < count; first += TRIANGLE_LANES)
		test_triangles(search, blas, &triangles[first]);
}

/* The traversal */

/* Gives each child's least squared distance, and returns a bit for each within @radius. */
static inlined unsigned int test_node(const struct frame *frame, const struct rta_node *node,
				      float radius, float squares[RTA_NODE_WIDTH], bool transformed)
{
	struct grid grid = node_grid(node, frame->anchor, (vfloat){ 0 });
	unsigned int within = 0;

#pragma GCC unroll 2
	for (unsigned int first = 0; first < RTA_NODE_WIDTH; first += BOX_LANES) {
		struct boxes boxes = child_boxes(node, &grid, first);
		floats square = box_squares(frame, &boxes, transformed);

		memcpy(&squares[first], &square, sizeof(square));
		within |= true_lanes(square <= radius * radius) << first;
	}
	return within & all_children(node);
}

/* The one of @children, of which there is at least one, with the least of @squares. */
static inlined unsigned int nearest_child(const float squares[RTA_NODE_WIDTH],
					  unsigned int children)
{
	static const int32_t bits[RTA_NODE_WIDTH] = { 1, 2, 4, 8, 16, 32, 64, 128 };
	unsigned int nearest = 0;
	float least = INFINITY;

#pragma GCC unroll 2
	for (unsigned int first = 0; first < RTA_NODE_WIDTH; first += BOX_LANES) {
		floats square, least_here;
		ints bit;

		memcpy(&square, &squares[first], sizeof(square));
		memcpy(&bit, &bits[first], sizeof(bit));
		square = greater(square, (floats)(((bit & (int32_t)children) == 0) &
						  (ints)all_floats(INFINITY)));
		least_here = least_lane(square);
		if (!first || least_here[0] < least) {
			least = least_here[0];
			nearest = true_lanes(square == least_here) << first;
		}
	}
	return __builtin_ctz(nearest);
}

/* Returns the next node to visit: the nearest of @children, or else one from the stack, or NULL. */
static inlined const struct rta_node *next_node(struct stack *stack, unsigned int *depth,
						const struct rta_node *node, unsigned int children,
						const float squares[RTA_NODE_WIDTH], float radius)
{
	if (children) {
		unsigned int nearest = nearest_child(squares, children);

		for_each_set_bit(child, children ^ 1U << nearest) {
			__builtin_prefetch(child_block(node, child));
			stack->nodes[*depth] = child_block(node, child);
			stack->squares[(*depth)++] = squares[child];
		}
		return child_block(node, nearest);
	}
	while (*depth) {
		if (stack->squares[--*depth] <= radius * radius)
			return stack->nodes[*depth];
	}
	return NULL;
}

static inlined void search_blas(struct search *search, struct blas_search *blas,
				const struct rta_node *node, bool transformed)
{
	const struct frame *frame = &blas->frame;
	float radius = search_radius(search, frame);
	unsigned int depth = 0, pending = 0;
	struct stack stack;

	while (node) {
		float squares[RTA_NODE_WIDTH];
		unsigned int children = test_node(frame, node, radius, squares, transformed);

		for_each_set_bit(child, children & leaf_children(node)) {
			const struct rta_triangle_leaf *leaf = child_block(node, child);
			struct distance_range range = leaf_range(frame, leaf, transformed);
			float most = padded_radius(frame, range.most);

			if (unlikely(!enabled_slots(leaf)))
				continue;
			radius = MIN(most, radius);
			blas->pending[pending].leaf = leaf;
			blas->pending[pending].least_distance = range.least;
			pending += range.least <= radius;
		}
		if (pending >= MAX_PENDING) {
			float exact;

			test_pending(search, blas, pending, radius);
			pending = 0;
			exact = search_radius(search, frame);
			radius = MIN(exact, radius);
			if (is_cancelled(search->scene))
				return;
		}
		node = next_node(&stack, &depth, node, children & ~leaf_children(node), squares,
				 radius);
	}
	test_pending(search, blas, pending, radius);
}

static void search_instance(struct search *search, const struct rta_instance_leaf *instance)
{
	const struct rta_image *image = instance_blas(search->scene, instance);
	struct blas_search blas;

	if (!image || !image->leaf_count)
		return;
	blas.instance = instance;
	if (is_transformed(instance)) {
		read_transform(&blas.transform, search->scene->host->tlas, instance);
		set_transformed_frame(&blas.frame, &blas.transform, instance, image, search->point);
		search_blas(search, &blas, rta_image_root(image), true);
	} else {
		set_plain_frame(&blas.frame, image, search->point);
		search_blas(search, &blas, rta_image_root(image), false);
	}
}

static void search_tlas(struct search *search, const struct rta_image *tlas)
{
	const struct rta_node *node = rta_image_root(tlas);
	unsigned int depth = 0;
	struct frame frame;
	struct stack stack;
	float radius;

	set_plain_frame(&frame, tlas, search->point);
	radius = search_radius(search, &frame);
	while (node) {
		float squares[RTA_NODE_WIDTH];
		unsigned int children = test_node(&frame, node, radius, squares, false);

		for (unsigned int leaves = children & leaf_children(node); leaves;) {
			unsigned int nearest = nearest_child(squares, leaves);

			if (squares[nearest] > radius * radius)
				break;
			search_instance(search, child_instance(node, nearest));
			radius = search_radius(search, &frame);
			leaves ^= 1U << nearest;
		}
		node = next_node(&stack, &depth, node, children & ~leaf_children(node), squares,
				 radius);
	}
}

/* The result */

static inline float narrow(double x)
{
	return rta_flush_product((float)x);
}

static void find_position(const struct search *search, float position[3])
{
	const struct closest *best = &search->best;
	const struct rta_triangle_leaf *leaf = best->triangle.leaf;
	struct vectors corner[3];

	for_each_of_three(i) {
		for_each_of_three(k)
			corner[i].axis[k] = (doubles){
				leaf->vertices[k][leaf_vertex(leaf, best->triangle.slot, i)]
			};
	}
	if (is_transformed(best->instance)) {
		struct transform transform;

		read_transform(&transform, search->scene->host->tlas, best->instance);
		for_each_of_three(i)
			corner[i] = to_world(&transform, corner[i]);
	}
	for_each_of_three(k) {
		double first = corner[0].axis[k][0];

		position[k] = narrow(first + (best->u * (corner[1].axis[k][0] - first) +
					      best->v * (corner[2].axis[k][0] - first)));
	}
}

void KERNEL(rta_find_closest)(struct rta_point_scene *scene, const float point[3], float radius,
			      struct rta_closest_point *result)
{
	const struct rta_image *tlas = scene->host->tlas;
	/* The radius limits the distance as it is rounded, so a little more has to be searched. */
	double reach = radius * (1.0 + FLT_EPSILON) + 2.0 * FLT_MIN;
	struct search search = { scene, vload3(point), { .square = reach * reach } };
	const struct closest *best = &search.best;
	float distance;

	if (tlas && tlas->node_count)
		search_tlas(&search, tlas);
	else if (tlas && tlas->leaf_count)
		search_instance(&search, rta_image_at(tlas, RTA_ROOT_OFFSET));

	distance = narrow(sqrt(best->square));
	if (!best->instance || distance > radius) {
		*result = (struct rta_closest_point){ .distance = INFINITY };
		return;
	}
	*result = (struct rta_closest_point){
		.distance = distance,
		.primitive = best->triangle.leaf->primitive[best->triangle.slot],
		.geometry = best->triangle.leaf->geometry,
		.instance = best->instance->index,
		.status = RTA_POINT_FOUND,
		.u = narrow(best->u),
		.v = narrow(best->v),
		.instance_id = best->instance->id,
	};
	find_position(&search, result->position);
}
