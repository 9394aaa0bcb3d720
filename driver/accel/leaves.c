// SPDX-License-Identifier: MIT
/* The leaves of a BLAS: what identifies one, and how its block is written. */
#include "accel/leaves.h"

#include "accel/clip.h"

#define LOOK_AHEAD 24

struct rta_leaf_desc rta_describe_leaf(const void *leaf, bool aabbs)
{
	const struct rta_aabb_leaf *aabb = leaf;
	struct rta_leaf_desc desc;

	if (aabbs)
		return rta_single_leaf(aabb->geometry, aabb->primitive);
	memcpy(&desc, (const char *)leaf + RTA_BLOCK_SIZE - sizeof(desc), sizeof(desc));
	desc.geometry = ((const struct rta_triangle_leaf *)leaf)->geometry; /* without the flags */
	return desc;
}

/* The indices of a leaf's four vertices. */
struct quad {
	uint32_t at[4];
};

static inline struct quad find_quad(const struct rta_geometry *geometry,
				    const uint32_t primitive[2], const uint8_t corners[2])
{
	struct quad quad;

#pragma GCC unroll 4
	for (unsigned int v = 0; v < 4; v++)
		quad.at[v] = rta_corner_index(geometry, primitive[v / 3],
					      rta_vertex_corner(corners[v / 3], v));
	return quad;
}

static inline struct rta_box load_quad(const struct rta_geometry *geometry, const struct quad *quad,
				       vfloat vertices[4])
{
#pragma GCC unroll 4
	for (unsigned int v = 0; v < 4; v++)
		vertices[v] = rta_vertex(geometry, quad->at[v]);
	return box_around(box_of_triangle(vertices), vertices[3]);
}

struct rta_box rta_leaf_vertices(const struct rta_primitives *primitives,
				 const struct rta_leaf_desc *desc, vfloat vertices[4])
{
	const struct rta_geometry *geometry = &primitives->geometries[desc->geometry];
	struct quad quad = find_quad(geometry, desc->primitive, desc->corners);

	return load_quad(geometry, &quad, vertices);
}

struct rta_box rta_leaf_box(const struct rta_primitives *primitives,
			    const struct rta_leaf_desc *desc)
{
	vfloat vertices[4];

	if (primitives->aabbs)
		return rta_canonical_aabb(&primitives->geometries[desc->geometry],
					  desc->primitive[0]);
	return rta_leaf_vertices(primitives, desc, vertices);
}

static uint32_t opacity(const struct rta_geometry *geometry)
{
	return geometry->record.flags & RTA_GEOMETRY_OPAQUE ? RTA_LEAF_OPAQUE : 0;
}

static uint32_t pair_flags(const struct rta_triangle_leaf *leaf,
			   const struct rta_primitives *primitives)
{
	const struct rta_geometry *geometry = &primitives->geometries[leaf->geometry];
	const uint8_t *states = primitives->states + geometry->record.first;
	bool first = states[leaf->primitive[0]] == RTA_PRIMITIVE_ENABLED;
	bool second = states[leaf->primitive[1]] == RTA_PRIMITIVE_ENABLED;
	bool paired = leaf->primitive[0] != leaf->primitive[1];

	return opacity(geometry) | first * RTA_LEAF_FIRST_ENABLED |
	       paired * (RTA_LEAF_PAIR | second * RTA_LEAF_SECOND_ENABLED);
}

static void prefetch_pairs(const void *context, const void *blocks, unsigned int count)
{
	const struct rta_primitives *primitives = context;
	const struct rta_triangle_leaf *leaves = blocks;

	for (unsigned int i = 0; i < count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[leaves[i].geometry];

		for (int half = 0; half < 2; half++)
			rta_prefetch_indices(geometry, leaves[i].primitive[half]);
	}
}

/* The first loop prefetches the vertices for the second, so that cache misses overlap. */
static void write_pairs(const void *context, void *blocks, unsigned int count,
			struct rta_box *boxes)
{
	const struct rta_primitives *primitives = context;
	struct rta_triangle_leaf *leaves = blocks;
	struct quad quads[RTA_NODE_WIDTH];

	for (unsigned int i = 0; i < count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[leaves[i].geometry];

		quads[i] = find_quad(geometry, leaves[i].primitive, leaves[i].corners);
		__builtin_prefetch(&leaves[i] + LOOK_AHEAD);
		__builtin_prefetch(rta_element(geometry, quads[i].at[0]));
		__builtin_prefetch(rta_element(geometry, quads[i].at[3]));
	}
	for (unsigned int i = 0; i < count; i++) {
		struct rta_leaf_desc desc = rta_describe_leaf(&leaves[i], false);
		vfloat vertices[4], by_axis[3];

		boxes[i] =
			load_quad(&primitives->geometries[leaves[i].geometry], &quads[i], vertices);
		if (desc.last_piece)
			boxes[i] = rta_piece_box(vertices, desc.piece, desc.last_piece + 1);
		vtranspose(vertices, by_axis);
		memcpy(leaves[i].vertices, by_axis, sizeof(by_axis));
		leaves[i].flags = pair_flags(&leaves[i], primitives);
	}
}

static void write_aabbs(const void *context, void *blocks, unsigned int count,
			struct rta_box *boxes)
{
	const struct rta_primitives *primitives = context;
	struct rta_aabb_leaf *leaf = blocks;

	for (unsigned int i = 0; i < count; i++, leaf++) {
		struct rta_leaf_desc desc = rta_describe_leaf(leaf, true);
		const struct rta_geometry *geometry = &primitives->geometries[desc.geometry];

		boxes[i] = rta_canonical_aabb(geometry, desc.primitive[0]);
		*leaf = (struct rta_aabb_leaf){
			.primitive = desc.primitive[0],
			.geometry = desc.geometry,
			.flags = opacity(geometry) | RTA_LEAF_FIRST_ENABLED,
		};
		vstore3(leaf->low, boxes[i].low);
		vstore3(leaf->high, boxes[i].high);
	}
}

struct rta_leaf_writer rta_blas_leaf_writer(const struct rta_primitives *primitives)
{
	if (primitives->aabbs)
		return (struct rta_leaf_writer){ NULL, write_aabbs, primitives };
	return (struct rta_leaf_writer){ prefetch_pairs, write_pairs, primitives };
}
