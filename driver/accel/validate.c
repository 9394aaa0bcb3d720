// SPDX-License-Identifier: MIT
/* Checking the contents of geometry buffers, and giving each primitive its state. */
#include "accel/validate.h"

#include <math.h>

#include "accel/collinear.h"

struct validation {
	const struct rta_primitives *primitives;
	const uint8_t *activity;
	struct rta_chunk_extent *extents;
};

static const char *what_is_wrong(vfloat v)
{
	if (isnan(v[0]) || isnan(v[1]) || isnan(v[2]))
		return "a NaN";
	if (isinf(v[0]) || isinf(v[1]) || isinf(v[2]))
		return "an infinite coordinate";
	return "a coordinate beyond 2^125";
}

/*
 * Whether the caller asked for a NaN x. One that the transform makes from infinities is an
 * error instead.
 */
static bool deactivates(const struct rta_geometry *geometry, uint32_t index)
{
	vfloat given = rta_decode_vertex(geometry, index);
	const float *row = geometry->transform;

	if (!row)
		return isnan(given[0]);
	return isnan(given[0]) || isnan(given[1]) || isnan(given[2]) || isnan(row[0]) ||
	       isnan(row[1]) || isnan(row[2]) || isnan(row[3]);
}

static __attribute__((cold)) int validate_unusual_triangle(const struct rta_primitive_range *range,
							   uint32_t triangle,
							   struct rta_error *error)
{
	const struct rta_geometry *geometry = range->geometry;
	unsigned int bad = 0;
	vfloat corners[3];

	for (unsigned int k = 0; k < 3; k++)
		if (deactivates(geometry, rta_corner_index(geometry, triangle, k)))
			return RTA_PRIMITIVE_INACTIVE;
	rta_triangle(geometry, triangle, corners);
	while (bad < 2 && !vany3(vout_of_range(corners[bad])))
		bad++;
	return rta_fail(error, -EINVAL,
			"geometries[%u].triangles.vertices[%u] has %s%s, in the active triangle %u",
			range->index, rta_corner_index(geometry, triangle, bad),
			what_is_wrong(corners[bad]),
			geometry->transform ? " after the transform" : "", triangle);
}

/* This and validate_aabb() return the primitive's state, or a negative errno. */
static inline int validate_triangle(const struct rta_primitive_range *range,
				    const struct rta_geometry *geometry, uint32_t triangle,
				    struct rta_chunk_extent *extent, struct rta_error *error)
{
	enum rta_primitive_state state;
	uint32_t indices[3];
	vfloat corners[3];

#pragma GCC unroll 3
	for (unsigned int k = 0; k < 3; k++) {
		indices[k] = rta_corner_index(geometry, triangle, k);
		if (unlikely(indices[k] >= geometry->record.vertex_count))
			return rta_fail(
				error, -EINVAL,
				"geometries[%u].triangles.indices[%u] is %u, but vertex_count is %u",
				range->index, 3 * triangle + k, indices[k],
				geometry->record.vertex_count);
		corners[k] = rta_vertex(geometry, indices[k]);
	}
	if (unlikely(vany3(vout_of_range(corners[0]) | vout_of_range(corners[1]) |
			   vout_of_range(corners[2]))))
		return validate_unusual_triangle(range, triangle, error);
	if (unlikely(rta_any_two_equal(indices[0], indices[1], indices[2])))
		return RTA_PRIMITIVE_DROPPED;
	extent->all = box_union(extent->all, box_of_triangle(corners));
	if (likely(rta_surely_has_area(corners)))
		return RTA_PRIMITIVE_ENABLED;
	state = rta_classify_triangle(corners);
	if (state == RTA_PRIMITIVE_COLLINEAR)
		extent->collinear = box_union(extent->collinear, box_of_triangle(corners));
	return state;
}

static int validate_aabb(const struct rta_primitive_range *range, uint32_t index,
			 struct rta_error *error)
{
	struct rta_box box = rta_raw_aabb(range->geometry, index);

	if (isnan(box.low[0]))
		return RTA_PRIMITIVE_INACTIVE;
	if (vany3(visnan(box.low) | visnan(box.high)))
		return rta_fail(error, -EINVAL, "geometries[%u].aabbs.aabbs[%u].%s has a NaN",
				range->index, index, vany3(visnan(box.low)) ? "min" : "max");
	return RTA_PRIMITIVE_ENABLED;
}

static int validate_chunk(void *context, const struct rta_chunk *chunk)
{
	const struct validation validation = *(struct validation *)context;
	struct rta_chunk_extent extent = { box_empty(), box_empty() };
	bool aabbs = validation.primitives->aabbs;
	struct rta_primitive_range range = { 0 };

	while (rta_next_range(validation.primitives, chunk, &range)) {
		const struct rta_geometry geometry = *range.geometry;

		for (uint32_t i = range.begin; i < range.end; i++) {
			int state = aabbs ? validate_aabb(&range, i, chunk->error) :
					    validate_triangle(&range, &geometry, i, &extent,
							      chunk->error);
			bool active = state != RTA_PRIMITIVE_INACTIVE;

			if (state < 0)
				return state;
			if (validation.activity &&
			    active != rta_test_bit(validation.activity, geometry.record.first + i))
				return rta_fail(chunk->error, -EINVAL,
						"geometries[%u]: an update cannot make %s %u %s",
						range.index, aabbs ? "AABB" : "triangle", i,
						active ? "active" : "inactive");
			range.states[i] = state;
		}
	}
	validation.extents[chunk->index] = extent;
	return 0;
}

int rta_primitives_validate(struct rta_primitives *primitives, struct rta_job *job,
			    const uint8_t *activity)
{
	uint32_t grain = rta_fine_grain(primitives->count);
	size_t chunks = DIV_ROUND_UP(primitives->count, grain);
	struct validation validation = { primitives, activity,
					 rta_work_array(chunks, sizeof(*validation.extents)) };
	int ret;

	if (!validation.extents)
		return rta_fail_memory(job->error);
	ret = rta_job_for_chunks(job, primitives->count, grain, validate_chunk, &validation);
	primitives->bounds = box_empty();
	for (size_t i = 0; !ret && i < chunks; i++)
		primitives->bounds = box_union(primitives->bounds, validation.extents[i].all);
	if (!ret)
		ret = rta_resolve_collinear(primitives, job, validation.extents);
	free(validation.extents);
	return ret;
}
