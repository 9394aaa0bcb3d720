/* SPDX-License-Identifier: MIT */
/* Finding triangles that share an edge, and joining two of them into a leaf. */
#ifndef RTA_ACCEL_EDGES_H
#define RTA_ACCEL_EDGES_H

#include "accel/leaves.h"

/* The most triangles whose sides one table can hold. */
#define RTA_MAX_TABLE_TRIANGLES 32768

/* Side 4 * t + k lies opposite corner k of triangle t. This is no side of any triangle. */
#define RTA_NO_SIDE 3
#define RTA_SIDE_MASK (4 * RTA_MAX_TABLE_TRIANGLES - 1)

/* Each slot holds a side, below some bits of its edge's hash. */
struct rta_edge_table {
	uint32_t *slots;
	uint32_t slot_count;
};

static inline struct rta_edge_table rta_empty_edge_table(uint32_t *slots, uint32_t slot_count)
{
	return (struct rta_edge_table){ memset(slots, 0, slot_count * sizeof(*slots)), slot_count };
}

/*
 * Returns the earlier side that is the same edge, or else enters this one and returns RTA_NO_SIDE.
 * An edge that loses its slot to another stays unpaired, which keeps the time linear for any
 * input.
 */
static inline uint32_t match_edge(struct rta_edge_table table, uint32_t side, uint32_t from,
				  uint32_t to)
{
	uint64_t hash = (MIN(from, to) | (uint64_t)MAX(from, to) << 32) * 0x9e3779b97f4a7c15U;
	uint32_t *slot = &table.slots[(hash >> 32) * table.slot_count >> 32];
	uint32_t tag = ((uint32_t)(hash >> 8) & ~RTA_SIDE_MASK) | (RTA_SIDE_MASK + 1);
	uint32_t other = *slot ^ tag;
	uint32_t found = -(uint32_t)(other < (side & ~3U));

	*slot = (tag | side) & ~found;
	return (other & found) | (RTA_NO_SIDE & ~found);
}

static inline void match_edges(struct rta_edge_table table, uint32_t t, vuint keys,
			       uint32_t across[3])
{
	across[0] = match_edge(table, 4 * t, keys[1], keys[2]);
	across[1] = match_edge(table, 4 * t + 1, keys[2], keys[0]);
	across[2] = match_edge(table, 4 * t + 2, keys[0], keys[1]);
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

/* The side of a triangle whose two ends are also corners of another, or RTA_NO_SIDE. */
static inline unsigned int shared_side(vuint keys, vuint others)
{
	static const uint8_t sides[] = { RTA_NO_SIDE, RTA_NO_SIDE, RTA_NO_SIDE, 2,
					 RTA_NO_SIDE, 1,	   0,		RTA_NO_SIDE };

	return sides[vlanes((keys == others[0]) | (keys == others[1]) | (keys == others[2])) & 7];
}

static inline bool corners_meet(const struct rta_geometry *geometry, uint32_t triangle,
				unsigned int corner, uint32_t other, unsigned int other_corner,
				bool by_index)
{
	uint32_t a = rta_corner_index(geometry, triangle, corner);
	uint32_t b = rta_corner_index(geometry, other, other_corner);

	return a == b || (!by_index && vequal3(rta_vertex(geometry, a), rta_vertex(geometry, b)));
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

/* If two triangles' keys show a shared edge, adds the second to the leaf that has the first. */
static inline bool pair_by_keys(struct rta_leaf_desc *desc, const struct rta_geometry *geometry,
				vuint keys, uint32_t triangle, vuint other_keys, bool by_index)
{
	unsigned int side = shared_side(keys, other_keys), other = shared_side(other_keys, keys);

	return side != RTA_NO_SIDE && other != RTA_NO_SIDE &&
	       make_pair(desc, geometry, side, triangle, other, by_index);
}

#endif
