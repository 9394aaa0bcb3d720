// SPDX-License-Identifier: MIT
/*
 * Pairing triangles that share an edge, which halves the number of leaves. Within a chunk of
 * triangles, a hash table of edges finds the neighbours. Those whose boxes overlap most are
 * matched first, and short augmenting paths then match most of the rest. PREFER_FAST_BUILD
 * takes the first neighbour that it finds.
 */
#include "accel/pairs.h"

#include "accel/order.h"

#define GRAIN 32768
#define LEAST_GRAIN 512
#define SIDE_MASK (4 * GRAIN - 1)
#define NO_SIDE 3

/* Side 4 * t + k of a run lies opposite corner k of its triangle t. */
struct triangle {
	uint32_t across[3]; /* the same edge as a side of another triangle, or NO_SIDE */
	uint32_t mate;	    /* the side that it is paired over, from 0 to NO_SIDE */
};

/* A thread's memory for one run. */
struct matcher {
	struct triangle *triangles;
	struct rta_box *boxes;
	float (*costs)[3]; /* the area of a pair's box over the sum of its halves' */
	uint32_t *table;   /* a side, under some bits of its edge's hash */
	uint32_t slots, count;
	const uint32_t *order; /* of the run's geometry, or NULL for the order given */
};

struct pairing {
	const struct rta_primitives *primitives;
	uint32_t flags;
	uint32_t grain;
	uint32_t *order;
	char *memory;
	struct rta_leaf_desc *descs;
	uint32_t *counts; /* by chunk */
};

/* Pairs are taken in rounds up to these costs. Beyond the last, two leaves trace faster. */
static const float cost_limits[] = { 0.56f, 0.72f, 1.3f };
#define UNPAIRABLE 0x1p100f

static inline uint32_t primitive_at(const struct matcher *m, const struct rta_run *run, uint32_t t)
{
	return m->order ? m->order[run->begin + t] : run->begin + t;
}

static inline bool corners_meet(const struct rta_geometry *geometry, uint32_t triangle,
				unsigned int corner, uint32_t other, unsigned int other_corner,
				bool by_index)
{
	uint32_t a = rta_corner_index(geometry, triangle, corner);
	uint32_t b = rta_corner_index(geometry, other, other_corner);

	return a == b || (!by_index && vequal3(rta_vertex(geometry, a), rta_vertex(geometry, b)));
}

bool rta_pair_is_joined(const struct rta_geometry *geometry, const struct rta_leaf_desc *desc,
			bool by_index)
{
	for (unsigned int vertex = 1; vertex <= 2; vertex++)
		if (!corners_meet(geometry, desc->primitive[0],
				  rta_vertex_corner(desc->corners[0], vertex), desc->primitive[1],
				  rta_vertex_corner(desc->corners[1], vertex), by_index))
			return false;
	return true;
}

/*
 * Returns the earlier side that is the same edge, or else enters this one and returns NO_SIDE.
 * An edge that loses its slot to another stays unpaired, which keeps the time linear for any
 * input.
 */
static inline uint32_t match_edge(const struct matcher *m, uint32_t side, uint32_t from,
				  uint32_t to)
{
	uint64_t hash = (MIN(from, to) | (uint64_t)MAX(from, to) << 32) * 0x9e3779b97f4a7c15U;
	uint32_t *slot = &m->table[(hash >> 32) * m->slots >> 32];
	uint32_t tag = ((uint32_t)(hash >> 8) & ~SIDE_MASK) | (SIDE_MASK + 1);
	uint32_t other = *slot ^ tag;
	uint32_t found = -(uint32_t)(other < (side & ~3U));

	*slot = (tag | side) & ~found;
	return (other & found) | (NO_SIDE & ~found);
}

/* What tells a triangle's corners apart: their indices, or else hashes of their positions. */
static inline vuint corner_keys(const struct rta_geometry *geometry, uint32_t triangle,
				bool by_index)
{
	uint32_t keys[3];

#pragma GCC unroll 3
	for (unsigned int k = 0; k < 3; k++) {
		keys[k] = rta_corner_index(geometry, triangle, k);
		if (!by_index)
			keys[k] = vhash3(rta_vertex(geometry, keys[k]));
	}
	return (vuint){ keys[0], keys[1], keys[2] };
}

static inline void match_edges(const struct matcher *m, uint32_t t, vuint keys, uint32_t across[3])
{
	across[0] = match_edge(m, 4 * t, keys[1], keys[2]);
	across[1] = match_edge(m, 4 * t + 1, keys[2], keys[0]);
	across[2] = match_edge(m, 4 * t + 2, keys[0], keys[1]);
}

/* Links each triangle to its earlier neighbours. compute_costs() adds the links back. */
static void find_neighbours(const struct matcher *matcher, const struct rta_run *run, bool by_index)
{
	const struct rta_geometry geometry = *run->geometry;
	const struct matcher m = *matcher;

	for (uint32_t t = 0; t < m.count; t++) {
		uint32_t triangle = primitive_at(&m, run, t);

		m.triangles[t] = (struct triangle){ { NO_SIDE, NO_SIDE, NO_SIDE }, NO_SIDE };
		if (run->states[triangle] >= RTA_PRIMITIVE_DISABLED)
			match_edges(&m, t, corner_keys(&geometry, triangle, by_index),
				    m.triangles[t].across);
	}
}

static void compute_costs(const struct matcher *m, const struct rta_run *run)
{
	for (uint32_t t = 0; t < m->count; t++) {
		vfloat corners[3];

		rta_triangle(run->geometry, primitive_at(m, run, t), corners);
		m->boxes[t] = box_of_triangle(corners);
		for (unsigned int k = 0; k < 3; k++) {
			uint32_t other = m->triangles[t].across[k];
			struct rta_box both;
			vfloat scale;

			m->costs[t][k] = UNPAIRABLE;
			if (other == NO_SIDE)
				continue;
			m->triangles[other / 4].across[other % 4] = 4 * t + k;
			both = box_union(m->boxes[t], m->boxes[other / 4]);
			scale = box_scale(both);
			m->costs[t][k] = (box_area(both, scale) + 0x1p-20f) /
					 (box_area(m->boxes[t], scale) +
					  box_area(m->boxes[other / 4], scale) + 0x1p-20f);
			m->costs[other / 4][other % 4] = m->costs[t][k];
		}
	}
}

static bool is_free(const struct matcher *m, uint32_t t)
{
	return m->triangles[t].mate == NO_SIDE;
}

static void join(const struct matcher *m, uint32_t t, unsigned int k)
{
	uint32_t other = m->triangles[t].across[k];

	m->triangles[t].mate = k;
	m->triangles[other / 4].mate = other % 4;
	m->triangles[other / 4].across[other % 4] = 4 * t + k;
}

/* The cheapest side under @limit with a free triangle across it, other than @except. */
static unsigned int cheapest_side(const struct matcher *m, uint32_t t, float limit, uint32_t except)
{
	unsigned int best = NO_SIDE;

	for (unsigned int k = 0; k < 3; k++) {
		uint32_t other = m->triangles[t].across[k] / 4;

		if (m->costs[t][k] < limit && other != except && is_free(m, other)) {
			limit = m->costs[t][k];
			best = k;
		}
	}
	return best;
}

/*
 * An augmenting path of three edges: pairs @t with a neighbour that is already paired, if the
 * neighbour's mate can pair with another free triangle.
 */
static void augment(const struct matcher *m, uint32_t t, float limit)
{
	for (unsigned int k = 0; k < 3; k++) {
		const struct triangle *taken = &m->triangles[m->triangles[t].across[k] / 4];
		unsigned int side;
		uint32_t left;

		if (m->costs[t][k] >= limit || taken->mate == NO_SIDE)
			continue;
		left = taken->across[taken->mate] / 4;
		side = cheapest_side(m, left, limit, t);
		if (side != NO_SIDE) {
			join(m, t, k);
			join(m, left, side);
			return;
		}
	}
}

static void match_by_cost(const struct matcher *m, float limit)
{
	for (uint32_t t = 0; t < m->count; t++) {
		unsigned int side = is_free(m, t) ? cheapest_side(m, t, limit, t) : NO_SIDE;

		if (side != NO_SIDE)
			join(m, t, side);
	}
}

static void match_all(const struct matcher *m, const struct rta_run *run, uint32_t flags)
{
	float limit = 0;

	compute_costs(m, run);
	for (size_t round = 0; round < ARRAY_SIZE(cost_limits); round++) {
		limit = cost_limits[round];
		match_by_cost(m, limit);
	}
	if (flags & RTA_BUILD_MINIMIZE_MEMORY) {
		limit = UNPAIRABLE;
		match_by_cost(m, limit);
	}
	for (uint32_t t = 0; t < m->count; t++)
		if (is_free(m, t))
			augment(m, t, limit);
}

/*
 * Adds @triangle to a leaf with one triangle, joined along a side of each. It fails only if
 * hashes have collided.
 */
static inline bool make_pair(struct rta_leaf_desc *desc, const struct rta_geometry *geometry,
			     unsigned int side, uint32_t triangle, unsigned int other_side,
			     bool by_index)
{
	static const uint8_t first[] = { RTA_CORNERS(0, 1, 2), RTA_CORNERS(2, 0, 1),
					 RTA_CORNERS(1, 2, 0) };
	static const uint8_t second[][3] = {
		{ RTA_CORNERS(3, 2, 1), RTA_CORNERS(1, 3, 2), RTA_CORNERS(2, 1, 3) },
		{ RTA_CORNERS(3, 1, 2), RTA_CORNERS(2, 3, 1), RTA_CORNERS(1, 2, 3) },
	};
	static const uint8_t ends[][2] = { { 1, 2 }, { 2, 0 }, { 0, 1 } }; /* of each side */

	for (size_t winding = 0; winding < ARRAY_SIZE(second); winding++) {
		if (corners_meet(geometry, desc->primitive[0], ends[side][0], triangle,
				 ends[other_side][!winding], by_index) &&
		    corners_meet(geometry, desc->primitive[0], ends[side][1], triangle,
				 ends[other_side][winding], by_index)) {
			desc->primitive[1] = triangle;
			desc->corners[0] = first[side];
			desc->corners[1] = second[winding][other_side];
			return true;
		}
	}
	return false;
}

/*
 * This, pair_by_cost() and pair_greedily() write the leaves of a run from @desc on, and return
 * where they end.
 */
static struct rta_leaf_desc *leave_single(const struct matcher *m, const struct rta_run *run,
					  struct rta_leaf_desc *desc)
{
	for (uint32_t t = 0; t < m->count; t++)
		if (run->states[primitive_at(m, run, t)] >= RTA_PRIMITIVE_DISABLED)
			*desc++ = rta_single_leaf(run->index, primitive_at(m, run, t));
	return desc;
}

static struct rta_leaf_desc *pair_by_cost(const struct matcher *m, const struct rta_run *run,
					  uint32_t flags, struct rta_leaf_desc *desc)
{
	bool updatable = flags & RTA_BUILD_ALLOW_UPDATE;

	find_neighbours(m, run, updatable);
	match_all(m, run, flags);
	for (uint32_t t = 0; t < m->count; t++) {
		uint32_t primitive = primitive_at(m, run, t), side = m->triangles[t].mate;
		uint32_t other = side == NO_SIDE ? 4 * t : m->triangles[t].across[side];

		if (run->states[primitive] < RTA_PRIMITIVE_DISABLED || other / 4 < t)
			continue;
		*desc = rta_single_leaf(run->index, primitive);
		if (side != NO_SIDE &&
		    !make_pair(desc, run->geometry, side, primitive_at(m, run, other / 4),
			       other % 4, updatable))
			m->triangles[other / 4].mate = NO_SIDE;
		desc++;
	}
	return desc;
}

/* The side of a triangle whose two ends are also corners of another, or NO_SIDE. */
static inline unsigned int shared_side(vuint keys, vuint others)
{
	static const uint8_t sides[] = { NO_SIDE, NO_SIDE, NO_SIDE, 2, NO_SIDE, 1, 0, NO_SIDE };

	return sides[vlanes((keys == others[0]) | (keys == others[1]) | (keys == others[2])) & 7];
}

/*
 * Adds @triangle to one of @count earlier leaves that is single and shares an edge with it.
 * Here the table holds the sides of leaves, some of which have been paired since.
 */
static inline bool join_earlier(const struct matcher *m, const struct rta_geometry *geometry,
				struct rta_leaf_desc *descs, uint32_t count, uint32_t triangle,
				vuint keys, bool updatable)
{
	uint32_t across[3];

	match_edges(m, count, keys, across);
	for (unsigned int k = 0; k < 3; k++) {
		struct rta_leaf_desc *desc = &descs[across[k] / 4];

		if (across[k] != NO_SIDE && desc->primitive[0] == desc->primitive[1] &&
		    make_pair(desc, geometry, across[k] % 4, triangle, k, updatable))
			return true;
	}
	return false;
}

static struct rta_leaf_desc *pair_greedily(const struct matcher *matcher, const struct rta_run *run,
					   uint32_t flags, struct rta_leaf_desc *descs)
{
	const struct rta_geometry geometry = *run->geometry;
	const struct matcher m = *matcher;
	bool updatable = flags & RTA_BUILD_ALLOW_UPDATE;
	uint32_t count = 0;

	for (uint32_t t = run->begin; t < run->end; t++) {
		vuint keys;

		if (run->states[t] < RTA_PRIMITIVE_DISABLED)
			continue;
		keys = corner_keys(&geometry, t, geometry.index_size);
		descs[count] = rta_single_leaf(run->index, t);

		/* The two halves of a quad most often come together, and then need no table. */
		if (t + 1 < run->end && run->states[t + 1] >= RTA_PRIMITIVE_DISABLED) {
			vuint next = corner_keys(&geometry, t + 1, geometry.index_size);
			unsigned int side = shared_side(keys, next),
				     other = shared_side(next, keys);

			if (side != NO_SIDE && other != NO_SIDE &&
			    make_pair(&descs[count], &geometry, side, t + 1, other, updatable)) {
				count++;
				t++;
				continue;
			}
		}
		count += !join_earlier(&m, &geometry, descs, count, t, keys, updatable);
	}
	return descs + count;
}

static struct rta_leaf_desc *pair_run(const struct pairing *pairing, struct matcher *m,
				      const struct rta_run *run, struct rta_leaf_desc *desc)
{
	bool updatable = pairing->flags & RTA_BUILD_ALLOW_UPDATE;
	bool quickly = pairing->flags & RTA_BUILD_PREFER_FAST_BUILD;

	m->order = pairing->order ? pairing->order + run->geometry->record.first : NULL;
	m->count = run->end - run->begin;
	if (pairing->primitives->aabbs || (updatable && !run->geometry->index_size))
		return leave_single(m, run, desc);
	m->slots = quickly ? MIN(4 * m->count, GRAIN) : 4 * m->count;
	memset(m->table, 0, m->slots * sizeof(*m->table));
	return (quickly ? pair_greedily : pair_by_cost)(m, run, pairing->flags, desc);
}

static size_t matcher_bytes(uint32_t triangles)
{
	size_t each = sizeof(struct rta_box) + sizeof(struct triangle) + sizeof(float[3]) +
		      sizeof(uint32_t[4]);

	return ROUND_UP(each * triangles, sizeof(struct rta_box));
}

static int pair_chunk(void *context, const struct rta_chunk *chunk)
{
	const struct pairing *pairing = context;
	struct rta_leaf_desc *first = pairing->descs + chunk->begin, *next = first;
	uint32_t room = pairing->grain;
	struct rta_run run = { 0 };
	struct matcher m;

	m.triangles = (void *)(pairing->memory + chunk->thread * matcher_bytes(room));
	m.table = (void *)(m.triangles + room);
	m.boxes = (void *)(m.table + 4 * (size_t)room);
	m.costs = (void *)(m.boxes + room);
	while (rta_next_run(pairing->primitives, chunk, &run))
		next = pair_run(pairing, &m, &run, next);
	pairing->counts[chunk->index] = next - first;
	return 0;
}

/*
 * No pair crosses chunks, so there are few. They are equal in size and even in number, so that
 * threads share them well.
 */
static uint32_t choose_grain(uint32_t count)
{
	uint32_t chunks = count < 2 * LEAST_GRAIN ? 1 : ROUND_UP(DIV_ROUND_UP(count, GRAIN), 2);

	return ROUND_UP(DIV_ROUND_UP(MAX(count, 1), chunks), 2);
}

static int pair_chunks(struct pairing *pairing, struct rta_job *job)
{
	const struct rta_primitives *primitives = pairing->primitives;
	unsigned int threads = rta_chunk_threads(job->env->pool, primitives->count, pairing->grain);
	int ret = 0;

	if (!primitives->aabbs && !(pairing->flags & RTA_BUILD_PREFER_FAST_BUILD))
		ret = rta_order_triangles(primitives, job, pairing->grain, &pairing->order);
	if (!ret) {
		pairing->memory = rta_work_array(threads, matcher_bytes(pairing->grain));
		ret = pairing->memory ? 0 : rta_fail_memory(job->error);
	}
	if (!ret)
		ret = rta_job_for_chunks(job, primitives->count, pairing->grain, pair_chunk,
					 pairing);
	free(pairing->memory);
	free(pairing->order);
	return ret;
}

int rta_make_leaves(const struct rta_primitives *primitives, struct rta_job *job,
		    struct rta_leaf_list *result)
{
	uint32_t grain = choose_grain(primitives->count);
	uint32_t chunks = DIV_ROUND_UP(primitives->count, grain);
	struct pairing pairing = {
		.primitives = primitives,
		.flags = job->header.flags,
		.grain = grain,
		.descs = rta_work_array(primitives->count, sizeof(*pairing.descs)),
		.counts = rta_work_array(chunks, sizeof(*pairing.counts)),
	};
	int ret = pairing.descs && pairing.counts ? pair_chunks(&pairing, job) :
						    rta_fail_memory(job->error);

	*result = (struct rta_leaf_list){ .descs = pairing.descs };
	for (size_t i = 0; !ret && i < chunks; i++) {
		memmove(pairing.descs + result->count, pairing.descs + i * grain,
			pairing.counts[i] * sizeof(*pairing.descs));
		result->count += pairing.counts[i];
		ret = rta_job_poll(job);
	}
	free(pairing.counts);
	return ret;
}
