/* SPDX-License-Identifier: MIT */
/* The geometries of a BLAS, and the canonical value of each primitive in them. */
#ifndef RTA_ACCEL_GEOMETRY_H
#define RTA_ACCEL_GEOMETRY_H

#include "accel/inputs.h"
#include "accel/job.h"

struct rta_geometry {
	struct rta_geometry_record record;
	const uint8_t *elements; /* vertices or AABBs */
	const uint8_t *indices;
	const float *transform;
	const struct rta_vertex_format *format; /* NULL for three floats without a transform */
	uint32_t stride;
	uint32_t index_size;
};

enum rta_primitive_state {
	RTA_PRIMITIVE_INACTIVE,
	RTA_PRIMITIVE_DROPPED,	 /* repeats an index, so no update can give it area */
	RTA_PRIMITIVE_DISABLED,	 /* this and the following are in the tree */
	RTA_PRIMITIVE_COLLINEAR, /* until rta_resolve_collinear() */
	RTA_PRIMITIVE_ENABLED,
};

/* A primitive's number counts through all the geometries. */
struct rta_primitives {
	struct rta_geometry *geometries;
	uint32_t geometry_count;
	uint32_t count;
	bool aabbs;
	uint8_t *states;       /* by number */
	struct rta_box bounds; /* of the triangles that are in the BVH */
};

/* Allocates for the counts in the job's header. Release @primitives whether or not this fails. */
int rta_primitives_init(struct rta_primitives *primitives, struct rta_job *job);
void rta_primitives_release(struct rta_primitives *primitives);

/* Finds the buffers of each geometry. */
int rta_primitives_open(struct rta_primitives *primitives, struct rta_job *job,
			const struct rta_build_inputs *inputs);

/* A range of consecutive primitives: the part of a chunk that lies in one geometry. */
struct rta_primitive_range {
	const struct rta_geometry *geometry;
	uint32_t index;	     /* of the geometry */
	uint32_t begin, end; /* within the geometry */
	uint8_t *states;     /* of the geometry's primitives */
};

/* Steps to the chunk's next range, if there is one. Start with a zeroed @range. */
bool rta_next_range(const struct rta_primitives *primitives, const struct rta_chunk *chunk,
		    struct rta_primitive_range *range);

/* The first gives a vertex as it is stored. The second also flushes and transforms it. */
vfloat rta_decode_vertex(const struct rta_geometry *geometry, uint32_t index);
vfloat rta_convert_vertex(const struct rta_geometry *geometry, uint32_t index);

static inline const uint8_t *rta_element(const struct rta_geometry *geometry, uint32_t index)
{
	return geometry->elements + (size_t)index * geometry->stride;
}

static inline vfloat rta_vertex(const struct rta_geometry *geometry, uint32_t index)
{
	if (unlikely(geometry->format))
		return rta_convert_vertex(geometry, index);
	return rta_flush_vector(vload3(rta_element(geometry, index)));
}

static inline size_t rta_index_bytes(const struct rta_geometry *geometry)
{
	return (size_t)geometry->record.count * 3 * geometry->index_size;
}

static inline uint32_t rta_read_index(const uint8_t *indices, unsigned int size, size_t position)
{
	uint32_t wide;
	uint16_t narrow;

	if (size == sizeof(wide)) {
		memcpy(&wide, indices + position * sizeof(wide), sizeof(wide));
		return wide;
	}
	if (!size)
		return position;
	memcpy(&narrow, indices + position * sizeof(narrow), sizeof(narrow));
	return narrow;
}

static inline uint32_t rta_corner_index(const struct rta_geometry *geometry, uint32_t triangle,
					unsigned int corner)
{
	return rta_read_index(geometry->indices, geometry->index_size, 3 * triangle + corner);
}

static inline vfloat rta_corner(const struct rta_geometry *geometry, uint32_t triangle,
				unsigned int corner)
{
	return rta_vertex(geometry, rta_corner_index(geometry, triangle, corner));
}

static inline void rta_triangle(const struct rta_geometry *geometry, uint32_t triangle,
				vfloat corners[3])
{
	corners[0] = rta_corner(geometry, triangle, 0);
	corners[1] = rta_corner(geometry, triangle, 1);
	corners[2] = rta_corner(geometry, triangle, 2);
}

/*
 * For a loop over triangles in sorted order, whose reads would all miss the cache. Prefetch the
 * indices of a triangle well ahead, and its vertices once those have arrived.
 */
#define RTA_INDICES_AHEAD 16
#define RTA_VERTICES_AHEAD 6

/* GCC drops the calls of a function that only prefetches, unless it has inlined them first. */
#define RTA_PREFETCHER __attribute__((always_inline))

static inline RTA_PREFETCHER void rta_prefetch_indices(const struct rta_geometry *geometry,
						       uint32_t triangle)
{
	if (geometry->indices)
		__builtin_prefetch(geometry->indices + 3 * triangle * geometry->index_size);
}

static inline RTA_PREFETCHER void rta_prefetch_vertices(const struct rta_geometry *geometry,
							uint32_t triangle)
{
	__builtin_prefetch(rta_element(geometry, rta_corner_index(geometry, triangle, 0)));
	__builtin_prefetch(rta_element(geometry, rta_corner_index(geometry, triangle, 2)));
}

static inline bool rta_any_two_equal(uint32_t a, uint32_t b, uint32_t c)
{
	return a == b || b == c || c == a;
}

/* As given, but flushed. */
static inline struct rta_box rta_raw_aabb(const struct rta_geometry *geometry, uint32_t index)
{
	const uint8_t *aabb = rta_element(geometry, index);

	return (struct rta_box){ rta_flush_vector(vload3(aabb)),
				 rta_flush_vector(vload3(aabb + offsetof(struct rta_aabb, max))) };
}

/* An inverted box becomes its centre, and then any box is clamped to the range of coordinates. */
static inline struct rta_box rta_canonical_aabb(const struct rta_geometry *geometry, uint32_t index)
{
	struct rta_box box = rta_raw_aabb(geometry, index);

	if (vany3(box.low > box.high)) {
		box.low = rta_flush_product_vector(vclamp(box.low, FLT_MAX) * 0.5f);
		box.high = rta_flush_product_vector(vclamp(box.high, FLT_MAX) * 0.5f);
		box.low = rta_flush_vector(box.low + box.high);
		box.high = box.low;
	}
	return (struct rta_box){ vclamp(box.low, RTA_MAX_COORDINATE),
				 vclamp(box.high, RTA_MAX_COORDINATE) };
}

#endif
