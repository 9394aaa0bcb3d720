/* SPDX-License-Identifier: MIT */
/* Choosing what each leaf of a bottom level holds. */
#ifndef RTA_ACCEL_PAIRS_H
#define RTA_ACCEL_PAIRS_H

#include "accel/geometry.h"

/* A leaf without its coordinates or flags: the last 16 bytes of struct rta_triangle_leaf. */
struct rta_seed {
	uint32_t primitive[2]; /* the same twice, for an AABB or a lone triangle */
	uint32_t geometry;
	uint8_t corners[2];
	uint16_t reserved;
};

#define RTA_CORNERS(a, b, c) ((a) | (b) << 2 | (c) << 4)

static inline unsigned int rta_corner_vertex(uint8_t corners, unsigned int corner)
{
	return corners >> 2 * corner & 3;
}

/* Which of a triangle's corners is the leaf's @vertex. */
static inline unsigned int rta_vertex_corner(uint8_t corners, unsigned int vertex)
{
	unsigned int differences = corners ^ vertex * RTA_CORNERS(1, 1, 1);

	return __builtin_ctz(~(differences | differences >> 1) & RTA_CORNERS(1, 1, 1)) / 2;
}

static inline struct rta_seed rta_lone_seed(uint32_t geometry, uint32_t primitive)
{
	return (struct rta_seed){
		.primitive = { primitive, primitive },
		.geometry = geometry,
		.corners = { RTA_CORNERS(0, 1, 2), RTA_CORNERS(3, 1, 2) },
	};
}

/*
 * Whether a pair's triangles do meet at the leaf's vertices 1 and 2: by index, which
 * no update can change, or else by position.
 */
bool rta_pair_is_joined(const struct rta_geometry *geometry, const struct rta_seed *seed,
			bool by_index);

/*
 * By number, the triangles of each geometry in an order that keeps neighbours in one
 * chunk of @grain. The caller frees it. It is NULL if memory ran out.
 */
uint32_t *rta_order_triangles(const struct rta_primitives *primitives, struct rta_pool *pool,
			      uint32_t grain);

struct rta_seeds {
	struct rta_seed *seeds;
	uint32_t count;
};

/* The caller frees result->seeds, whether or not this fails. */
int rta_choose_seeds(const struct rta_primitives *primitives, const struct rta_job *job,
		     struct rta_seeds *result);

#endif
