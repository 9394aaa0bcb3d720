// SPDX-License-Identifier: MIT
/*
 * Splitting along a Morton curve (Lauterbach et al., "Fast BVH Construction on GPUs", 2009).
 * Primrefs that share a cell get a finer grid of their own, and a code's first bit sets very
 * large ones apart.
 *
 * The wide BVH is normally cut straight from the curve. Going through a binary BVH and its
 * collapse takes longer, but keeps to the limits on depth and nodes for any input.
 */
#include "accel/morton.h"

#define WIDTH RTA_NODE_WIDTH
#define CELLS 1024
#define LARGE (1U << 30)
#define DIGIT_BITS 8
#define DIGITS 4
#define RADIX (1 << DIGIT_BITS)
#define FEW 48

struct curve {
	struct rta_splitter splitter;
	struct rta_job *job;
	uint64_t *keys; /* a Morton code above the index of a primref */
	uint64_t *spare;
};

static void encode(const struct curve *curve, uint64_t *keys, uint32_t count)
{
	const struct rta_box *primrefs = curve->splitter.primrefs;
	struct rta_box all = box_empty(), centres = box_empty();
	float per_key, large, side;

	for (uint32_t i = 0; i < count; i++) {
		all = box_union(all, primrefs[(uint32_t)keys[i]]);
		centres = box_around(centres, rta_primref_key(&primrefs[(uint32_t)keys[i]]));
	}
	if (rta_job_cancelled(curve->job))
		return;
	side = box_longest_side(centres);
	per_key = (CELLS - 1) / MAX(side, 0x1p-100f);
	large = vsum3(all.high - all.low) / 4;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t index = keys[i], code;
		vfloat key = rta_primref_key(&primrefs[index]);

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
static void radix_sort(struct rta_job *job, uint64_t *keys, uint64_t *spare, uint32_t count)
{
	uint32_t starts[DIGITS][RADIX] = { 0 };

	if (rta_job_cancelled(job))
		return;
	for (uint32_t i = 0; i < count; i++)
#pragma GCC unroll 4
		for (unsigned int place = 0; place < DIGITS; place++)
			starts[place][digit(keys[i], place)]++;
	for (unsigned int place = 0; place < DIGITS && !rta_job_cancelled(job); place++) {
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
		if (count <= WIDTH || rta_job_cancelled(curve->job))
			return begin;
		encode(curve, keys, count);
		if (count <= FEW)
			insertion_sort(keys, count);
		else
			radix_sort(curve->job, keys, curve->spare + begin, count);
		if (!differing_bits(keys, count) || rta_job_cancelled(curve->job))
			return begin;
	}

	/* Search for the last key without the highest bit that differs. */
	bit = 1ULL << (63 - __builtin_clz(differing_bits(keys, count)));
	for (; count > 1; count -= count / 2)
		keys += keys[count / 2] & bit ? 0 : count / 2;
	return keys + 1 - curve->keys;
}

static int start_curve(struct curve *curve, struct rta_job *job, struct rta_box *primrefs,
		       uint32_t count)
{
	uint64_t *keys = rta_work_array(count, 2 * sizeof(*keys));

	if (!keys)
		return rta_fail_memory(job->error);
	for (uint32_t i = 0; i < count; i++)
		keys[i] = i;
	*curve = (struct curve){
		.splitter = { .split = split, .primrefs = primrefs, .order = keys },
		.job = job,
		.keys = keys,
		.spare = keys + count,
	};
	return 0;
}

int rta_bvh2_build_morton(struct rta_bvh2 *tree)
{
	struct curve curve;
	int ret = start_curve(&curve, tree->job, tree->primrefs, tree->count);

	if (ret)
		return ret;
	ret = rta_bvh2_build(tree, &curve.splitter);
	free(curve.keys);
	return ret;
}

/* A range of the sorted keys. */
struct range {
	uint32_t begin, count;
	uint32_t extent; /* grows with the cell that holds it; 0 if it fits in a node */
};

static struct range make_range(const struct curve *curve, uint32_t begin, uint32_t end)
{
	uint32_t count = end - begin;

	return (struct range){ begin, count,
			       count > WIDTH ? differing_bits(curve->keys + begin, count) + 1 : 0 };
}

/* Splits the widest ranges until each fits in a node, or there are eight. Returns how many. */
static unsigned int divide(const struct curve *curve, struct range *ranges)
{
	unsigned int count = 1;

	for (struct range *widest = ranges; count < WIDTH && widest->extent;) {
		uint32_t begin = widest->begin, end = begin + widest->count;
		uint32_t middle = split(&curve->splitter, begin, end);

		if (middle == begin)
			middle += widest->count / 2;
		*widest = make_range(curve, begin, middle);
		ranges[count++] = make_range(curve, middle, end);
		for (unsigned int i = 0; i < count; i++)
			widest = ranges[i].extent > widest->extent ? &ranges[i] : widest;
	}
	return count;
}

static void add_leaves(const struct curve *curve, struct rta_topology *topology, struct range range)
{
	uint32_t *leaves = topology->leaves + topology->leaf_count;

	for (uint32_t i = 0; i < range.count; i++)
		leaves[i] = (uint32_t)curve->keys[range.begin + i];
	topology->leaf_count += range.count;
}

/*
 * Fails if the subtree needs more than @levels or the BVH more than @budget nodes, or if the
 * job is cancelled.
 */
static bool add_subtree(const struct curve *curve, struct rta_topology *topology, struct range all,
			unsigned int levels, uint32_t budget)
{
	struct range ranges[WIDTH] = { all };
	unsigned int inner, leaves = 0;

	if (!levels || topology->node_count == budget || rta_job_cancelled(curve->job))
		return false;
	inner = divide(curve, ranges);

	/* The shortest ranges become leaves of this node, while it has room. */
	while (inner) {
		struct range *shortest = ranges;

		for (unsigned int i = 1; i < inner; i++)
			shortest = ranges[i].count < shortest->count ? &ranges[i] : shortest;
		if (inner - 1 + leaves + shortest->count > WIDTH)
			break;
		add_leaves(curve, topology, *shortest);
		leaves += shortest->count;
		*shortest = ranges[--inner];
	}
	topology->nodes[topology->node_count++] = (struct rta_child_counts){ inner, leaves };
	for (unsigned int i = 0; i < inner; i++)
		if (!add_subtree(curve, topology, ranges[i], levels - 1, budget))
			return false;
	return true;
}

int rta_morton_build_wide(struct rta_topology *topology, struct rta_job *job,
			  struct rta_box *primrefs, uint32_t count)
{
	struct curve curve;
	int ret = start_curve(&curve, job, primrefs, count);
	bool fits;

	if (ret)
		return ret;
	topology->leaf_count = 0;
	fits = add_subtree(&curve, topology, make_range(&curve, 0, count),
			   rta_max_depth(&job->header), rta_node_budget(count, job->header.flags));
	free(curve.keys);
	ret = rta_job_poll(job);
	if (ret)
		return ret;
	return fits ? rta_topology_take_ids(topology, job, primrefs) : -ENOSPC;
}
