// SPDX-License-Identifier: MIT
/*
 * Splitting along a Morton curve (Lauterbach et al., "Fast BVH Construction on
 * GPUs", 2009), for PREFER_FAST_BUILD. Items that share a cell get a finer grid
 * of their own, and the code's first bit sets very large items apart.
 */
#include "accel/binary.h"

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
		if (count <= RTA_NODE_WIDTH)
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

int rta_binary_grow_morton(struct rta_binary *tree)
{
	uint64_t *keys = rta_work_array(tree->count, 2 * sizeof(*keys));
	struct curve curve = {
		.splitter = { .split = split, .items = tree->items, .order = keys },
		.keys = keys,
	};
	int ret;

	if (!keys)
		return -ENOMEM;
	curve.spare = keys + tree->count;
	for (uint32_t i = 0; i < tree->count; i++)
		keys[i] = i;
	ret = rta_binary_grow(tree, &curve.splitter);
	free(keys);
	return ret;
}
