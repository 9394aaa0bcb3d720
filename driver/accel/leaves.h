/* SPDX-License-Identifier: MIT */
/* The leaves of a BLAS: what identifies one, and how its block is written. */
#ifndef RTA_ACCEL_LEAVES_H
#define RTA_ACCEL_LEAVES_H

#include "accel/geometry.h"
#include "accel/refit.h"

/*
 * Which primitives a leaf holds. These are the last 16 bytes of struct rta_triangle_leaf, and
 * the rest of it follows from them.
 */
struct rta_leaf_desc {
	uint32_t primitive[2]; /* the same twice, for an AABB or a single triangle */
	uint32_t geometry;
	uint8_t corners[2];
	uint8_t piece,
		last_piece; /* both 0, unless spatial splits put the leaf in several places */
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

static inline struct rta_leaf_desc rta_single_leaf(uint32_t geometry, uint32_t primitive)
{
	return (struct rta_leaf_desc){
		.primitive = { primitive, primitive },
		.geometry = geometry,
		.corners = { RTA_CORNERS(0, 1, 2), RTA_CORNERS(3, 1, 2) },
	};
}

struct rta_leaf_desc rta_describe_leaf(const void *leaf, bool aabbs);

/* Gives the four vertices of a leaf of triangles, as its block will hold them, and their box. */
struct rta_box rta_leaf_vertices(const struct rta_primitives *primitives,
				 const struct rta_leaf_desc *desc, vfloat vertices[4]);

/* The box of a whole leaf, whichever piece @desc names. */
struct rta_box rta_leaf_box(const struct rta_primitives *primitives,
			    const struct rta_leaf_desc *desc);

/* For rta_refit(): completes leaves that hold their struct rta_leaf_desc, from @primitives. */
struct rta_leaf_writer rta_blas_leaf_writer(const struct rta_primitives *primitives);

#endif
