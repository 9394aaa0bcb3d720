// SPDX-License-Identifier: MIT
/*
 * Splitting by the surface area heuristic, over bins (Wald, "On fast Construction
 * of SAH-based Bounding Volume Hierarchies", 2007). Items are binned four ways at
 * once: along each axis, and by size, which parts a floor from what stands on it.
 */
#include "accel/binary.h"

#define WAYS 4
#define MAX_BINS 32

struct bins {
	struct rta_box boxes[MAX_BINS][WAYS];
	vint counts[MAX_BINS];
	int count;
	vfloat first_key, per_key, scale;
};

static vint bins_of(const struct bins *bins, const struct rta_box *item)
{
	return __builtin_convertvector((rta_item_key(item) - bins->first_key) * bins->per_key,
				       vint);
}

static void fill_bins(struct bins *bins, const struct rta_box *items, uint32_t count)
{
	struct rta_box all = box_empty(), keys = { rta_item_key(items), rta_item_key(items) };

	for (uint32_t i = 0; i < count; i++) {
		all = box_union(all, items[i]);
		keys = box_around(keys, rta_item_key(&items[i]));
	}
	bins->count = MIN(3 + count / 3, MAX_BINS);
	bins->first_key = keys.low;
	bins->per_key =
		(0.999f * (float)bins->count) / vmax(keys.high - keys.low, vsplat(0x1p-100f));
	bins->scale = box_scale(all);
	for (int bin = 0; bin < bins->count; bin++) {
		bins->counts[bin] = (vint){ 0 };
		for (int way = 0; way < WAYS; way++)
			bins->boxes[bin][way] = box_empty();
	}
	for (uint32_t i = 0; i < count; i++) {
		struct rta_box item = items[i];
		vint at = bins_of(bins, &item);

#pragma GCC unroll 4
		for (int way = 0; way < WAYS; way++) {
			bins->boxes[at[way]][way] = box_union(bins->boxes[at[way]][way], item);
			bins->counts[at[way]][way]++;
		}
	}
}

/* The bins on one side of a split, in each of the ways. */
struct side {
	struct rta_box boxes[WAYS];
	vint counts;
};

/* Takes in one more bin, and gives the side's area times its count. */
static inline vfloat widen(struct side *side, const struct bins *bins, int bin)
{
	vfloat sizes[WAYS], by_axis[3];

#pragma GCC unroll 4
	for (int way = 0; way < WAYS; way++) {
		side->boxes[way] = box_union(side->boxes[way], bins->boxes[bin][way]);
		/* Quantisation fattens every box, so even points on a line have a best split. */
		sizes[way] = (side->boxes[way].high - side->boxes[way].low) * bins->scale + 0x1p-7f;
	}
	side->counts += bins->counts[bin];
	vtranspose(sizes, by_axis);
	return vselect(side->counts > 0,
		       (by_axis[0] * (by_axis[1] + by_axis[2]) + by_axis[1] * by_axis[2]) *
			       __builtin_convertvector(side->counts, vfloat),
		       vsplat(0x1p100f));
}

/* Returns the first bin of the second part, or 0 if the items cannot be told apart. */
static int find_split(const struct bins *bins, int *way)
{
	const struct side none = { .boxes = { box_empty(), box_empty(), box_empty(),
					      box_empty() } };
	vfloat above[MAX_BINS], least = vsplat(0x1p99f);
	struct side side = none;
	vint best = { 0 };

	for (int bin = bins->count - 1; bin > 0; bin--)
		above[bin] = widen(&side, bins, bin);
	side = none;
	for (int bin = 1; bin < bins->count; bin++) {
		vfloat cost = widen(&side, bins, bin - 1) + above[bin];
		vint better = cost < least;

		best = (better & bin) | (~better & best);
		least = vmin(cost, least);
	}
	*way = 0;
	for (int i = 1; i < WAYS; i++)
		*way = least[i] < least[*way] ? i : *way;
	return best[*way];
}

static uint32_t split(const struct rta_splitter *splitter, uint32_t begin, uint32_t end)
{
	struct rta_box *items = splitter->items;
	uint32_t middle = begin;
	vint limits = { MAX_BINS, MAX_BINS, MAX_BINS, MAX_BINS };
	struct bins bins;
	int bin, way;

	fill_bins(&bins, items + begin, end - begin);
	bin = find_split(&bins, &way);
	limits[way] = bin;

	/* Swapping every item costs less than a branch that cannot be predicted. */
	for (uint32_t i = begin; bin && i < end; i++) {
		struct rta_box item = items[i];

		items[i] = items[middle];
		items[middle] = item;
		middle += !vlanes(bins_of(&bins, &item) >= limits);
	}
	return middle;
}

void rta_binary_grow_sah(struct rta_binary *tree)
{
	struct rta_splitter splitter = { .split = split, .items = tree->items };

	rta_binary_grow(tree, &splitter);
}
