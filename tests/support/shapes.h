/* SPDX-License-Identifier: MIT */
/* Seeded meshes, each hard on a ray tracer in its own way. Most lie near [-1, 1] on every axis. */
#ifndef TESTS_SUPPORT_SHAPES_H
#define TESTS_SUPPORT_SHAPES_H

#include <rtaccel/structure.h>

#include "random.h"

enum shape_kind {
	SHAPE_SOUP,	/* loose triangles of all sizes */
	SHAPE_CLOSED,	/* a lumpy ball around the origin, with no point nearer than 0.4 */
	SHAPE_TERRAIN,	/* a grid, often flat, with exactly representable corners */
	SHAPE_STACK,	/* copies of one triangle, coincident or nearly so */
	SHAPE_LATTICE,	/* few distinct corners: ties, collinear and point triangles */
	SHAPE_SLIVERS,	/* T-junctions, sealed by collinear triangles or left open */
	SHAPE_NESTED,	/* each triangle half the last, for a deep tree */
	SHAPE_ON_PLANE, /* a small ball on a huge floor */
	SHAPE_KINDS,
};

struct shape {
	float (*vertices)[3];
	uint32_t (*triangles)[3];
	uint32_t vertex_count, triangle_count;
};

/* Makes about @size triangles. The indices follow from @fixed alone; @varying moves vertices. */
void shape_init(struct shape *shape, enum shape_kind kind, uint32_t size, struct random *fixed,
		struct random *varying);
void shape_free(struct shape *shape);

/* For making any other shape, from a zeroed struct. The first returns the vertex's index. */
uint32_t shape_add_vertex(struct shape *shape, float x, float y, float z);
void shape_add_triangle(struct shape *shape, uint32_t a, uint32_t b, uint32_t c);

static inline struct rta_mesh shape_mesh(const struct shape *shape, uint32_t flags)
{
	return (struct rta_mesh){ shape->vertices[0], shape->triangles[0], shape->vertex_count,
				  shape->triangle_count, flags };
}

#endif
