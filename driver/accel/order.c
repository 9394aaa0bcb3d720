// SPDX-License-Identifier: MIT
/*
 * Bringing neighbouring triangles close together, whatever order they came in, so
 * that chunks of them can be paired alone. It is a counting sort on a coarse grid.
 */
#include "accel/order.h"

#define SAMPLES 256
#define MAX_SIDE 32
#define MAX_CELLS (MAX_SIDE * MAX_SIDE * MAX_SIDE)

struct sorter {
	const struct rta_geometry *geometry;
	const uint8_t *states;
	struct rta_box extent;
	float per_length;
	uint16_t *cells; /* by triangle */
	uint32_t starts[MAX_CELLS];
};

/*
 * A triangle is sorted by the low corner of its box, which the other half of a quad is likely
 * to share.
 */
static vfloat anchor(const struct rta_geometry *geometry, uint32_t triangle)
{
	vfloat corners[3];

	rta_triangle(geometry, triangle, corners);
	return box_of_triangle(corners).low;
}

static int find_cells(void *context, const struct rta_chunk *chunk)
{
	const struct sorter *sorter = context;
	const struct rta_geometry geometry = *sorter->geometry;
	struct rta_box extent = sorter->extent;

	for (uint32_t i = chunk->begin; i < chunk->end; i++) {
		vfloat at = sorter->states[i] == RTA_PRIMITIVE_INACTIVE ? extent.low :
									  anchor(&geometry, i);

		at = vmin(vmax(at, extent.low), extent.high);
		sorter->cells[i] = vmorton((at - extent.low) * sorter->per_length);
	}
	return 0;
}

/* A sample is cheap, and most likely leaves out a floor that would crowd the rest into one cell. */
static struct rta_box sample_extent(const struct sorter *sorter)
{
	uint32_t count = sorter->geometry->record.count;
	struct rta_box extent = box_empty();

	for (uint32_t i = count / SAMPLES / 2; i < count; i += DIV_ROUND_UP(count, SAMPLES))
		if (sorter->states[i] != RTA_PRIMITIVE_INACTIVE)
			extent = box_around(extent, anchor(sorter->geometry, i));
	return box_is_empty(extent) ? (struct rta_box){ 0 } : extent;
}

static int sort(struct sorter *sorter, struct rta_job *job, uint32_t *order)
{
	uint32_t count = sorter->geometry->record.count, sum = 0;
	uint32_t side = count < MAX_CELLS ? MAX_SIDE / 4 : MAX_SIDE, cells = side * side * side;
	float length;
	int ret;

	sorter->extent = sample_extent(sorter);
	length = box_longest_side(sorter->extent);
	sorter->per_length = 0.999f * (float)side / MAX(length, 0x1p-100f);
	ret = rta_job_for_chunks(job, count, rta_fine_grain(count), find_cells, sorter);
	if (ret)
		return ret;
	memset(sorter->starts, 0, cells * sizeof(*sorter->starts));
	for (uint32_t i = 0; i < count; i++)
		sorter->starts[sorter->cells[i]]++;
	for (uint32_t cell = 0; cell < cells; cell++) {
		sum += sorter->starts[cell];
		sorter->starts[cell] = sum - sorter->starts[cell];
	}
	for (uint32_t i = 0; i < count; i++)
		order[sorter->starts[sorter->cells[i]]++] = i;
	return 0;
}

int rta_order_triangles(const struct rta_primitives *primitives, struct rta_job *job,
			uint32_t grain, uint32_t **result)
{
	uint32_t *order = rta_work_array(primitives->count, sizeof(*order));
	struct sorter *sorter =
		rta_work_array(sizeof(*sorter) + primitives->count * sizeof(uint16_t), 1);
	int ret = 0;

	*result = order;
	if (!order || !sorter) {
		free(sorter);
		return rta_fail_memory(job->error);
	}
	sorter->cells = (uint16_t *)(sorter + 1);
	for (uint32_t g = 0; !ret && g < primitives->geometry_count; g++) {
		const struct rta_geometry_record *record = &primitives->geometries[g].record;

		sorter->geometry = &primitives->geometries[g];
		sorter->states = primitives->states + record->first;
		if (record->first % grain + record->count > grain) {
			ret = sort(sorter, job, order + record->first);
			continue;
		}
		for (uint32_t i = 0; i < record->count; i++)
			order[record->first + i] = i;
	}
	free(sorter);
	return ret;
}
