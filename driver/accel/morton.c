// SPDX-License-Identifier: MIT
/*
 * Splitting along a Morton curve (Lauterbach et al., "Fast BVH Construction on
 * GPUs", 2009), for PREFER_FAST_BUILD. Items that share a cell get a finer grid
 * of their own, and the code's first bit sets very large items apart.
 *
 * The wide tree is cut straight from the curve. A binary tree and its collapse
 * take longer, but keep to the limits on depth and nodes whatever the input.
 */
#include "accel/binary.h"

#define WIDTH RTA_NODE_WIDTH
#define CELLS 1024
#define LARGE (1U << 30)
#define DIGIT_BITS 8
#define DIGITS 4
#define RADIX (1 << DIGIT_BITS)
#define FEW 48

struct curve {
	struct rta_splitter splitter;
	uint64_t *keys; /* a code above an item's index */
	uint64_t *spare;
};

static void encode(const struct rta_box *items, uint64_t *keys, uint32_t count)
{
	struct rta_box all = box_empty(), centres = box_empty();
	float per_key, large, side;

	for (uint32_t i = 0; i < count; i++) {
		all = box_union(all, items[(uint32_t)keys[i]]);
		centres = box_around(centres, rta_item_key(&items[(uint32_t)keys[i]]));
	}
	side = box_longest_side(centres);
	per_key = (CELLS - 1) / MAX(side, 0x1p-100f);
	large = vsum3(all.high - all.low) / 4;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t index = keys[i], code;
		vfloat key = rta_item_key(&items[index]);

		code = vmorton((key - centres.low) * per_key) | (key[3] > large ? LARGE : 0);
		keys[i] = (uint64_t)code << 32 | index;
	}
}

static void insertion_sort(uint64_t *keys, uint32_t count)
{
	for (uint32_t i = 1; i < count; i++) {
		uint64_t key = keys[i];
		uint32_t j = i;

		for (; j && keys[j - 1] > key; j--)
			keys[j] = keys[j - 1];
		keys[j] = key;
	}
}

static unsigned int digit(uint64_t key, unsigned int place)
{
	return key >> (32 + place * DIGIT_BITS) & (RADIX - 1);
}

/* An even number of passes leaves the result in @keys. */
static void radix_sort(uint64_t *keys, uint64_t *spare, uint32_t count)
{
	uint32_t starts[DIGITS][RADIX] = { 0 };

	for (uint32_t i = 0; i < count; i++)
#pragma GCC unroll 4
		for (unsigned int place = 0; place < DIGITS; place++)
			starts[place][digit(keys[i], place)]++;
	for (unsigned int place = 0; place < DIGITS; place++) {
		uint64_t *from = place % 2 ? spare : keys, *to = place % 2 ? keys : spare;
		uint32_t sum = 0;

		for (unsigned int i = 0; i < RADIX; i++) {
			sum += starts[place][i];
			starts[place][i] = sum - starts[place][i];
		}
		for (uint32_t i = 0; i < count; i++)
			to[starts[place][digit(from[i], place)]++] = from[i];
	}
}

static uint32_t differing_bits(const uint64_t *keys, uint32_t count)
{
	return (keys[0] ^ keys[count - 1]) >> 32;
}

static uint32_t split(const struct rta_splitter *splitter, uint32_t begin, uint32_t end)
{
	const struct curve *curve = container_of(splitter, struct curve, splitter);
	uint64_t *keys = curve->keys + begin, bit;
	uint32_t count = end - begin;

	if (!differing_bits(keys, count)) {
		if (count <= WIDTH)
			return begin;
		encode(splitter->items, keys, count);
		if (count <= FEW)
			insertion_sort(keys, count);
		else
			radix_sort(keys, curve->spare + begin, count);
		if (!differing_bits(keys, count))
			return begin;
	}

	/* Search for the last key without the highest bit that differs. */
	bit = 1ULL << (63 - __builtin_clz(differing_bits(keys, count)));
	for (; count > 1; count -= count / 2)
		keys += keys[count / 2] & bit ? 0 : count / 2;
	return keys + 1 - curve->keys;
}

static bool start_curve(struct curve *curve, struct rta_box *items, uint32_t count)
{
	uint64_t *keys = rta_work_array(count, 2 * sizeof(*keys));

	if (!keys)
		return false;
	for (uint32_t i = 0; i < count; i++)
		keys[i] = i;
	*curve = (struct curve){
		.splitter = { .split = split, .items = items, .order = keys },
		.keys = keys,
		.spare = keys + count,
	};
	return true;
}

int rta_binary_grow_morton(struct rta_binary *tree)
{
	struct curve curve;

	if (!start_curve(&curve, tree->items, tree->count))
		return -ENOMEM;
	rta_binary_grow(tree, &curve.splitter);
	free(curve.keys);
	return 0;
}

/* A stretch of the curve. */
struct span {
	uint32_t begin, count;
	uint32_t extent; /* grows with the cell that holds it; 0 if it fits in a node */
};

static struct span make_span(const struct curve *curve, uint32_t begin, uint32_t end)
{
	uint32_t count = end - begin;

	return (struct span){ begin, count,
			      count > WIDTH ? differing_bits(curve->keys + begin, count) + 1 : 0 };
}

/* Splits the widest spans until each fits in a node, or there are eight. Returns how many. */
static unsigned int divide(const struct curve *curve, struct span *spans)
{
	unsigned int count = 1;

	for (struct span *widest = spans; count < WIDTH && widest->extent;) {
		uint32_t begin = widest->begin, end = begin + widest->count;
		uint32_t middle = split(&curve->splitter, begin, end);

		if (middle == begin)
			middle += widest->count / 2;
		*widest = make_span(curve, begin, middle);
		spans[count++] = make_span(curve, middle, end);
		for (unsigned int i = 0; i < count; i++)
			widest = spans[i].extent > widest->extent ? &spans[i] : widest;
	}
	return count;
}

static void add_leaves(const struct curve *curve, struct rta_shape *shape, struct span span)
{
	uint32_t *leaves = shape->leaves + shape->leaf_count;

	for (uint32_t i = 0; i < span.count; i++)
		leaves[i] = (uint32_t)curve->keys[span.begin + i];
	shape->leaf_count += span.count;
}

/* Fails if that takes more than @levels, or leaves the shape with more than @budget nodes. */
static bool add_subtree(const struct curve *curve, struct rta_shape *shape, struct span all,
			unsigned int levels, uint32_t budget)
{
	struct span spans[WIDTH] = { all };
	unsigned int inner, leaves = 0;

	if (!levels || shape->node_count == budget)
		return false;
	inner = divide(curve, spans);

	/* The shortest spans become leaves of this node, while it has room. */
	while (inner) {
		struct span *shortest = spans;

		for (unsigned int i = 1; i < inner; i++)
			shortest = spans[i].count < shortest->count ? &spans[i] : shortest;
		if (inner - 1 + leaves + shortest->count > WIDTH)
			break;
		add_leaves(curve, shape, *shortest);
		leaves += shortest->count;
		*shortest = spans[--inner];
	}
	shape->forks[shape->node_count++] = (struct rta_fork){ inner, leaves };
	for (unsigned int i = 0; i < inner; i++)
		if (!add_subtree(curve, shape, spans[i], levels - 1, budget))
			return false;
	return true;
}

int rta_shape_along_curve(struct rta_shape *shape, struct rta_box *items, uint32_t count,
			  unsigned int max_depth, uint32_t budget)
{
	struct curve curve;
	bool fits;

	if (!start_curve(&curve, items, count))
		return -ENOMEM;
	shape->leaf_count = 0;
	fits = add_subtree(&curve, shape, make_span(&curve, 0, count), max_depth, budget);
	free(curve.keys);
	for (uint32_t i = 0; i < shape->leaf_count; i++)
		shape->leaves[i] = rta_item_id(&items[shape->leaves[i]]);
	return fits ? 0 : -ENOSPC;
}
