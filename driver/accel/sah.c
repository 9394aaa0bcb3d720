// SPDX-License-Identifier: MIT
/*
 * Splitting by the binned SAH (Wald, "On fast Construction of SAH-based Bounding Volume
 * Hierarchies", 2007). Primrefs are binned in four ways at once, one to a vector lane: along
 * each axis, and by size, which separates a floor from what stands on it.
 */
#include "accel/sah.h"

#define WAYS 4
#define MAX_BINS 16

/* So few primrefs mostly end up in one wide node, however they are split. */
#define FEW 8

/*
 * Unless the build prefers fast traces, a long range is binned from about this many of its
 * small primrefs, and from all the large ones, which a sample would miss.
 */
#define SAMPLES 256
#define LARGE_SHARE 0x1p-2f

struct sah {
	struct rta_splitter splitter;
	bool sampled;
};

struct bins {
	struct rta_box boxes[MAX_BINS][WAYS];
	vint counts[MAX_BINS];
	int count;
	vfloat first_key, per_key, scale;
};

/* Keys below @plane, in the one lane that @mask selects, go to the first part. */
struct cut {
	vfloat plane;
	unsigned int mask;
};

static struct rta_box bound_keys(const struct rta_box *primrefs, uint32_t count)
{
	struct rta_box keys = { rta_primref_key(primrefs), rta_primref_key(primrefs) };

#pragma GCC unroll 2
	for (uint32_t i = 1; i < count; i++)
		keys = box_around(keys, rta_primref_key(&primrefs[i]));
	return keys;
}

static inline void add_to_bins(struct bins *bins, struct rta_box primref, int weight)
{
	vint at = __builtin_convertvector(
		(rta_primref_key(&primref) - bins->first_key) * bins->per_key, vint);

#pragma GCC unroll 4
	for (int way = 0; way < WAYS; way++) {
		bins->boxes[at[way]][way] = box_union(bins->boxes[at[way]][way], primref);
		bins->counts[at[way]][way] += weight;
	}
}

static void fill_bins(struct bins *bins, const struct rta_box *primrefs, uint32_t count,
		      struct rta_box keys, uint32_t stride)
{
	/* No box around these primrefs has a longer side. */
	float extent = box_longest_side(keys) / 2 + keys.high[3];
	float large = box_longest_side(keys) * LARGE_SHARE;

	bins->count = MIN(3 + count / 6, MAX_BINS);
	bins->first_key = keys.low;
	bins->per_key =
		(0.999f * (float)bins->count) / vmax(keys.high - keys.low, vsplat(0x1p-100f));
	bins->scale = vsplat(4 / MIN(MAX(extent, 0x1p-100f), 0x1p127f));
	for (int bin = 0; bin < bins->count; bin++) {
		bins->counts[bin] = (vint){ 0 };
		for (int way = 0; way < WAYS; way++)
			bins->boxes[bin][way] = box_empty();
	}
	if (stride == 1) {
		for (uint32_t i = 0; i < count; i++)
			add_to_bins(bins, primrefs[i], 1);
		return;
	}
	for (uint32_t i = 0; i < count; i += stride)
		if (primrefs[i].high[3] <= large)
			add_to_bins(bins, primrefs[i], (int)stride);
	for (uint32_t i = 0; keys.high[3] > large && i < count; i++)
		if (primrefs[i].high[3] > large)
			add_to_bins(bins, primrefs[i], 1);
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

static struct cut cut_by_sah(const struct rta_box *primrefs, uint32_t count, struct rta_box keys,
			     bool sampled)
{
	struct bins bins;
	int bin, way;

	/* An even stride could fall in step with a pattern in the input. */
	fill_bins(&bins, primrefs, count, keys, sampled ? count / SAMPLES | 1 : 1);
	bin = find_split(&bins, &way);
	return (struct cut){ bins.first_key + (float)bin / bins.per_key, 1U << way };
}

/* At the middle of the longest axis. */
static struct cut cut_in_half(struct rta_box keys)
{
	vfloat sides = keys.high - keys.low;
	unsigned int longest = vlanes(sides == vlargest3(sides));

	return (struct cut){ keys.low + sides / 2, longest & -longest };
}

static uint32_t split(const struct rta_splitter *splitter, uint32_t begin, uint32_t end)
{
	struct rta_box *primrefs = splitter->primrefs + begin;
	bool sampled = container_of(splitter, struct sah, splitter)->sampled;
	uint32_t count = end - begin, first = 0;
	struct rta_box keys = bound_keys(primrefs, count);
	struct cut cut =
		count > FEW ? cut_by_sah(primrefs, count, keys, sampled) : cut_in_half(keys);

	/* Swapping every primref costs less than a branch that cannot be predicted. */
	for (uint32_t i = 0; i < count; i++) {
		struct rta_box primref = primrefs[i];

		primrefs[i] = primrefs[first];
		primrefs[first] = primref;
		first += !!(vlanes(rta_primref_key(&primref) < cut.plane) & cut.mask);
	}
	return first < count ? begin + first : begin;
}

int rta_bvh2_build_sah(struct rta_bvh2 *tree)
{
	struct sah sah = {
		.splitter = { .split = split, .primrefs = tree->primrefs },
		.sampled = !(tree->job->header.flags & RTA_BUILD_PREFER_FAST_TRACE),
	};

	return rta_bvh2_build(tree, &sah.splitter);
}
