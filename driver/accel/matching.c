// SPDX-License-Identifier: MIT
/*
 * Pairing triangles by cost, which is the area of a pair's box over the sum of its halves'.
 * The halves of a quad, if they come one after the other, are paired at once. Among the other
 * triangles, a hash table of edges finds the neighbours. Those whose boxes overlap most are
 * matched first, and short augmenting paths then match most of the rest.
 */
#include "accel/matching.h"

#include "accel/edges.h"

/* Pairs are taken in rounds up to these costs. Beyond the last, two leaves trace faster. */
static const float cost_limits[] = { 0.56f, 0.72f, 1.3f };
#define UNPAIRABLE 0x1p100f

/* With this added to each area, a pair without any costs 1. */
#define LEAST_AREA 0x1p-100f

struct triangle {
	uint32_t across[4]; /* by side: the same edge as a side of another, or RTA_NO_SIDE */
	vfloat costs;	    /* by side */
};

/* Triangle 0 is a dummy, to which RTA_NO_SIDE belongs. That saves many branches. */
struct matcher {
	struct triangle *triangles;
	struct rta_box *boxes; /* with the area in the high corner's last lane */
	vuint *keys;	       /* of the corners, and then the primitive's index */
	uint32_t *slots;
	uint8_t *mates; /* the side over which each is paired, or RTA_NO_SIDE */
	uint32_t count;
	vfloat scale;
};

size_t rta_matching_bytes(uint32_t triangles)
{
	size_t each = sizeof(struct triangle) + sizeof(struct rta_box) + sizeof(vuint) +
		      sizeof(uint32_t[4]) + sizeof(uint8_t);

	return ROUND_UP(each * (triangles + 1), sizeof(struct rta_box));
}

static struct matcher make_matcher(const struct rta_matching *matching, size_t room)
{
	struct matcher m = { .triangles = matching->memory, .count = 1, .scale = matching->scale };

	m.boxes = (void *)(m.triangles + room);
	m.keys = (void *)(m.boxes + room);
	m.slots = (void *)(m.keys + room);
	m.mates = (void *)(m.slots + 4 * room);
	m.boxes[0] = (struct rta_box){ 0 };
	m.mates[0] = 0;
	return m;
}

/* A triangle as it is read. Its keys are its indices, if it has any. */
struct candidate {
	vfloat corners[3];
	struct rta_box box;
	vuint keys;
	uint32_t primitive;
};

static inline vuint position_keys(const vfloat corners[3])
{
	return (vuint){ vhash3(corners[0]), vhash3(corners[1]), vhash3(corners[2]) };
}

static inline void read_candidate(struct candidate *c, const struct rta_geometry *geometry,
				  uint32_t primitive, vfloat scale)
{
	rta_triangle(geometry, primitive, c->corners);
	c->box = box_of_triangle(c->corners);
	c->box.high = vwith_w(c->box.high, box_area(c->box, scale) + LEAST_AREA);
	c->keys = geometry->index_size ? corner_keys(geometry, primitive, true) :
					 position_keys(c->corners);
	c->primitive = primitive;
}

static inline bool is_quad(const struct candidate *a, const struct candidate *b, vfloat scale)
{
	return box_area(box_union(a->box, b->box), scale) + 2 * LEAST_AREA <
	       cost_limits[0] * (a->box.high[3] + b->box.high[3]);
}

static inline void add_triangle(struct matcher *m, const struct candidate *c, bool keep_keys)
{
	vuint keys = keep_keys ? c->keys : position_keys(c->corners);

	m->boxes[m->count] = c->box;
	m->keys[m->count++] = (vuint){ keys[0], keys[1], keys[2], c->primitive };
}

/* Writes the leaves of quads, and adds the other triangles to the matcher. */
static struct rta_leaf_desc *pair_quads(struct matcher *m, const struct rta_primitive_range *range,
					const uint32_t *order, bool by_index,
					struct rta_leaf_desc *desc)
{
	const struct rta_geometry geometry = *range->geometry;
	bool keep_keys = by_index || !geometry.index_size, waiting = false;
	struct candidate candidates[2], *last = &candidates[0], *next = &candidates[1], *spare;

	for (uint32_t i = range->begin; i < range->end; i++) {
		if (i + RTA_INDICES_AHEAD < range->end) {
			rta_prefetch_indices(&geometry, order[i + RTA_INDICES_AHEAD]);
			rta_prefetch_vertices(&geometry, order[i + RTA_VERTICES_AHEAD]);
		}
		if (range->states[order[i]] < RTA_PRIMITIVE_DISABLED)
			continue;
		read_candidate(next, &geometry, order[i], m->scale);
		if (waiting) {
			*desc = rta_single_leaf(range->index, last->primitive);
			if (is_quad(last, next, m->scale) &&
			    pair_by_keys(desc, &geometry, last->keys, next->primitive, next->keys,
					 by_index)) {
				desc++;
				waiting = false;
				continue;
			}
			add_triangle(m, last, keep_keys);
		}
		spare = last;
		last = next;
		next = spare;
		waiting = true;
	}
	if (waiting)
		add_triangle(m, last, keep_keys);
	return desc;
}

static void find_neighbours(const struct matcher *matcher)
{
	const struct matcher m = *matcher;
	struct rta_edge_table table = rta_empty_edge_table(m.slots, 4 * m.count);

	memset(m.mates + 1, RTA_NO_SIDE, m.count - 1);
	for (uint32_t t = 1; t < m.count; t++) {
		uint32_t across[3];

		match_edges(table, t, m.keys[t], across);
#pragma GCC unroll 3
		for (unsigned int k = 0; k < 3; k++) {
			m.triangles[t].across[k] = across[k];
			m.triangles[across[k] / 4].across[across[k] % 4] = 4 * t + k;
		}
	}
}

/* The three sides of a triangle take a lane each. */
static void compute_costs(const struct matcher *matcher)
{
	const struct matcher m = *matcher;

	for (uint32_t t = 1; t < m.count; t++) {
		const uint32_t *across = m.triangles[t].across;
		vfloat sides[4] = { { 0 } }, by_axis[3], areas, others;

#pragma GCC unroll 3
		for (unsigned int k = 0; k < 3; k++) {
			struct rta_box both = box_union(m.boxes[t], m.boxes[across[k] / 4]);

			sides[k] = (both.high - both.low) * m.scale;
		}
		vtranspose(sides, by_axis);
		areas = by_axis[0] * (by_axis[1] + by_axis[2]) + by_axis[1] * by_axis[2];
		others = (vfloat){ m.boxes[across[0] / 4].high[3], m.boxes[across[1] / 4].high[3],
				   m.boxes[across[2] / 4].high[3] };
		m.triangles[t].costs = vselect(
			(vint){ (int)across[0], (int)across[1], (int)across[2] } > RTA_NO_SIDE,
			(areas + 2 * LEAST_AREA) / (others + m.boxes[t].high[3]),
			vsplat(UNPAIRABLE));
	}
}

static inline bool is_free(const struct matcher *m, uint32_t t)
{
	return m->mates[t] == RTA_NO_SIDE;
}

static inline void join(const struct matcher *m, uint32_t t, unsigned int k)
{
	uint32_t other = m->triangles[t].across[k];

	m->mates[t] = k;
	m->mates[other / 4] = other % 4;
}

/* The cheapest side under @limit with a free triangle across it, or RTA_NO_SIDE. */
static inline unsigned int cheapest_side(const struct matcher *m, uint32_t t, float limit)
{
	const struct triangle *triangle = &m->triangles[t];
	vint mates = { m->mates[triangle->across[0] / 4], m->mates[triangle->across[1] / 4],
		       m->mates[triangle->across[2] / 4] };
	vfloat costs = vselect(mates == RTA_NO_SIDE, triangle->costs, vsplat(UNPAIRABLE));

	return __builtin_ctz(vlanes((costs == -vlargest3(-costs)) & (costs < limit)) |
			     1 << RTA_NO_SIDE);
}

/*
 * An augmenting path of three edges: pairs @t with a neighbour that is already paired, if the
 * neighbour's mate can pair with another free triangle.
 */
static void augment(const struct matcher *m, uint32_t t, float limit)
{
	for (unsigned int k = 0; k < 3; k++) {
		uint32_t neighbour = m->triangles[t].across[k] / 4, left;
		unsigned int side;

		if (m->triangles[t].costs[k] >= limit || is_free(m, neighbour))
			continue;
		left = m->triangles[neighbour].across[m->mates[neighbour]] / 4;
		m->mates[t] = k;
		side = cheapest_side(m, left, limit);
		if (side != RTA_NO_SIDE) {
			join(m, t, k);
			join(m, left, side);
			return;
		}
		m->mates[t] = RTA_NO_SIDE;
	}
}

static void match_by_cost(const struct matcher *matcher, float limit)
{
	const struct matcher m = *matcher;

	for (uint32_t t = 1; t < m.count; t++) {
		unsigned int side = is_free(&m, t) ? cheapest_side(&m, t, limit) : RTA_NO_SIDE;

		if (side != RTA_NO_SIDE)
			join(&m, t, side);
	}
}

static void match_all(const struct matcher *m, uint32_t flags)
{
	float limit = 0;

	for (size_t round = 0; round < ARRAY_SIZE(cost_limits); round++) {
		limit = cost_limits[round];
		match_by_cost(m, limit);
	}
	if (flags & RTA_BUILD_MINIMIZE_MEMORY) {
		limit = UNPAIRABLE;
		match_by_cost(m, limit);
	}
	for (uint32_t t = 1; t < m->count; t++)
		if (is_free(m, t))
			augment(m, t, limit);
}

struct rta_leaf_desc *rta_pair_by_cost(const struct rta_matching *matching,
				       const struct rta_primitive_range *range,
				       struct rta_leaf_desc *desc)
{
	struct matcher m = make_matcher(matching, 1 + range->end - range->begin);
	bool by_index = matching->flags & RTA_BUILD_ALLOW_UPDATE;

	desc = pair_quads(&m, range, matching->order, by_index, desc);
	find_neighbours(&m);
	compute_costs(&m);
	match_all(&m, matching->flags);
	for (uint32_t t = 1; t < m.count; t++) {
		unsigned int side = m.mates[t];
		uint32_t other = side == RTA_NO_SIDE ? 4 * t : m.triangles[t].across[side];

		if (other / 4 < t)
			continue;
		*desc = rta_single_leaf(range->index, m.keys[t][3]);
		if (side != RTA_NO_SIDE && !make_pair(desc, range->geometry, side,
						      m.keys[other / 4][3], other % 4, by_index))
			m.mates[other / 4] = RTA_NO_SIDE;
		desc++;
	}
	return desc;
}
