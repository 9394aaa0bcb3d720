/* SPDX-License-Identifier: MIT */
/* Cutting a thread's chunks into groups of LANES rays: tiles, neighbours, or else strips. */
#ifndef RTA_SOFT_LANES_GROUPS_H
#define RTA_SOFT_LANES_GROUPS_H

#include "soft/lanes/neighbours.h"

#define PREFETCH_RAYS 64

struct groups {
	struct rta_soft_chunks *chunks;
	uint32_t first, size, taken; /* of the current chunk; with rows, @size covers whole tiles */
	uint32_t row_length;
	uint32_t sorted, numbers[RTA_SOFT_MAX_SORTED], scratch[MAX_PAIRS];
};

/*
 * The numbers of the rays that come @from places into the chunk, or after. A tile of 8x8 rays is
 * four squares of 4x4. Places beyond the end of a row or of the chunk repeat its last ray.
 */
static always_inline vint group_numbers(const struct groups *groups, uint32_t from)
{
	vint place = vi_min(vi_lane_numbers() + (int32_t)from, vi_all((int32_t)groups->size - 1));
	int32_t row_length = (int32_t)groups->row_length;

	if (from < groups->sorted)
		return vi_load(&groups->numbers[from]);
	if (row_length) {
		vint x = place >> 6 << 3 | vi_field(place, 4, 1) << 2 | vi_field(place, 0, 2);
		vint y = vi_field(place, 5, 1) << 2 | vi_field(place, 2, 2);

		place = y * row_length + vi_min(x, vi_all(row_length - 1));
	}
	return place + (int32_t)groups->first;
}

/* The arrays of rays and hits are seldom cached. A cache line holds two records. */
static always_inline void prefetch_records(const struct rta_soft_job *job, vint numbers)
{
	uint32_t number[LANES];

	vi_store(number, numbers);
	keep_in_memory(number);
	if (job->ray_format == RTA_RAYS_PLAIN)
		unrolled_for(int lane = 0; lane < LANES; lane += 2)
			__builtin_prefetch((const struct rta_ray *)job->rays + number[lane]);
	if (has_full_hits(job))
		unrolled_for(int lane = 0; lane < LANES; lane += 2)
			__builtin_prefetch((struct rta_hit *)job->hits + number[lane], 1);
}

/* Returns how many rays the chunk has left, after taking a new one if need be. 0 is the end. */
static always_inline uint32_t rays_left(const struct rta_soft_job *job, struct groups *groups,
					struct rta_trace_report *report)
{
	const struct rta_soft_chunks *chunks = groups->chunks;
	uint32_t end;

	if (groups->taken < groups->size)
		return groups->size - groups->taken;
	if (!take_chunk(job, groups->chunks, &groups->first, &end, report))
		return 0;
	groups->size = end - groups->first;
	groups->taken = groups->sorted = 0;
	groups->row_length = groups->size == chunks->size ? chunks->row_length : 0;
	if (groups->row_length)
		groups->size = ROUND_UP(groups->size, RTA_SOFT_TILE_SIDE * RTA_SOFT_TILE_SIDE);
	else
		groups->sorted = sort_neighbours(job, groups->first, groups->size, groups->numbers,
						 groups->scratch);
	return groups->size;
}

/* The numbers of the group that comes @ahead groups after the next. */
static always_inline vint peek_group(const struct rta_soft_job *job, const struct groups *groups,
				     uint32_t ahead)
{
	uint32_t from = groups->taken + ahead * LANES;

	prefetch_records(job, group_numbers(groups, from + PREFETCH_RAYS));
	return group_numbers(groups, from);
}

#endif
