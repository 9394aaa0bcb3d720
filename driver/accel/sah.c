// SPDX-License-Identifier: MIT
/*
 * Splitting by the binned SAH (Wald, "On fast Construction of SAH-based Bounding Volume
 * Hierarchies", 2007). Primrefs are binned in four ways at once, one to a vector lane: along
 * each axis, and by size, which separates a floor from what stands on it.
 */
#include "accel/sah.h"

#define WAYS 4
#define MAX_BINS 32

struct bins {
	struct rta_box boxes[MAX_BINS][WAYS];
	vint counts[MAX_BINS];
	int count;
	vfloat first_key, per_key, scale;
};

static vint bins_of(const struct bins *bins, const struct rta_box *primref)
{
	return __builtin_convertvector((rta_primref_key(primref) - bins->first_key) * bins->per_key,
				       vint);
}

static void fill_bins(struct bins *bins, const struct rta_box *primrefs, uint32_t count)
{
	struct rta_box all = box_empty(),
		       keys = { rta_primref_key(primrefs), rta_primref_key(primrefs) };

	for (uint32_t i = 0; i < count; i++) {
		all = box_union(all, primrefs[i]);
		keys = box_around(keys, rta_primref_key(&primrefs[i]));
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
		struct rta_box primref = primrefs[i];
		vint at = bins_of(bins, &primref);

#pragma GCC unroll 4
		for (int way = 0; way < WAYS; way++) {
			bins->boxes[at[way]][way] = box_union(bins->boxes[at[way]][way], primref);
			bins->counts[at[way]][way]++;
		}
	}
}

/* The bins on one side of a split, in each of the ways. */
struct side {
	struct rta_box boxes[WAYS];
	vint counts;
};

/* Adds a bin to @side, and returns its SAH cost in each of the ways: its area times its count. */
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

/* Returns the first bin of the second part, or 0 if the primrefs cannot be told apart. */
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
	struct rta_box *primrefs = splitter->primrefs;
	uint32_t middle = begin;
	vint limits = { MAX_BINS, MAX_BINS, MAX_BINS, MAX_BINS };
	struct bins bins;
	int bin, way;

	fill_bins(&bins, primrefs + begin, end - begin);
	bin = find_split(&bins, &way);
	limits[way] = bin;

	/* Swapping every primref costs less than a branch that cannot be predicted. */
	for (uint32_t i = begin; bin && i < end; i++) {
		struct rta_box primref = primrefs[i];

		primrefs[i] = primrefs[middle];
		primrefs[middle] = primref;
		middle += !vlanes(bins_of(&bins, &primref) >= limits);
	}
	return middle;
}

int rta_bvh2_build_sah(struct rta_bvh2 *tree)
{
	struct rta_splitter splitter = { .split = split, .primrefs = tree->primrefs };

	return rta_bvh2_build(tree, &splitter);
}
