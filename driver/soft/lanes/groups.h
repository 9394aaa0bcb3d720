/* SPDX-License-Identifier: MIT */
/* Cutting a thread's chunks into groups of LANES rays: tiles, neighbours, or else strips. */
#ifndef RTA_SOFT_LANES_GROUPS_H
#define RTA_SOFT_LANES_GROUPS_H

#include "soft/lanes/neighbours.h"

#define PREFETCH_RAYS 32

struct groups {
	struct rta_soft_chunks *chunks;
	uint32_t first, size, taken; /* of the current chunk */
	uint32_t row_length;
	uint32_t sorted, numbers[RTA_SOFT_MAX_SORTED], scratch[MAX_PAIRS];
};

/* The numbers of the rays that come @from places into the chunk, or after. */
static always_inline vint group_numbers(const struct groups *groups, uint32_t from)
{
	const int side_bits = __builtin_ctz(RTA_SOFT_TILE_SIDE);
	vint place = vi_min(vi_lane_numbers() + (int32_t)from, vi_all((int32_t)groups->size - 1));

	if (from < groups->sorted)
		return vi_load(&groups->numbers[from]);
	if (groups->row_length)
		place = (place >> 2 * side_bits << side_bits) + vi_field(place, 0, side_bits) +
			vi_field(place, side_bits, side_bits) * (int32_t)groups->row_length;
	return place + (int32_t)groups->first;
}

/* Rays and hits seldom fit in a cache. Two of either fill a line. */
static always_inline void prefetch_records(const struct rta_soft_job *job, vint numbers)
{
	uint32_t number[LANES];

	vi_store(number, numbers);
	keep_in_memory(number);
	if (job->ray_format == RTA_RAYS_PLAIN)
		unrolled_for(int lane = 0; lane < LANES; lane += 2)
			__builtin_prefetch((const struct rta_ray *)job->rays + number[lane]);
	if (job->hit_format == RTA_HITS_FULL)
		unrolled_for(int lane = 0; lane < LANES; lane += 2)
			__builtin_prefetch((struct rta_hit *)job->hits + number[lane], 1);
}

/* Returns how many rays the next group has, or 0 at the end. The last fills any other lanes. */
static always_inline uint32_t next_group(const struct rta_soft_job *job, struct groups *groups,
					 vint *numbers, struct rta_soft_report *report)
{
	uint32_t count, end;

	if (groups->taken == groups->size) {
		if (!take_chunk(job, groups->chunks, &groups->first, &end, report))
			return 0;
		groups->size = end - groups->first;
		groups->taken = 0;
		groups->row_length =
			groups->size == groups->chunks->size ? groups->chunks->row_length : 0;
		groups->sorted = groups->chunks->row_length ?
					 0 :
					 sort_neighbours(job, groups->first, groups->size,
							 groups->numbers, groups->scratch);
	}
	count = MIN(groups->size - groups->taken, LANES);
	*numbers = group_numbers(groups, groups->taken);
	prefetch_records(job, group_numbers(groups, groups->taken + PREFETCH_RAYS));
	groups->taken += count;
	return count;
}

#endif
