/* SPDX-License-Identifier: MIT */
/*
 * Bringing together rays that start near one another. A picture's shadow rays
 * form no rows, since some pixels send none, and runs of them make poor packets.
 */
#ifndef RTA_SOFT_LANES_NEIGHBOURS_H
#define RTA_SOFT_LANES_NEIGHBOURS_H

#include "soft/lanes/rays.h"

/* Rays are sorted in pairs, by a Morton code that lies above the pair's number. */
#define MAX_PAIRS (RTA_SOFT_MAX_SORTED / 2)
#define PAIR_BITS __builtin_ctz(MAX_PAIRS)
#define CELL_BITS 6
#define DIGIT_BITS (3 * CELL_BITS / 2)

#define RAYS_PER_SAMPLE 62

/* A cube that is cut into cells. */
struct grid {
	float low[3], cells_per_unit;
};

/* False if sorting would not pay: the rays start in one place, or have unlike directions. */
static inline bool fit_grid(const struct rta_soft_job *job, uint32_t first, uint32_t count,
			    struct grid *grid)
{
	float high[3], side = 0;
	int alike = 0;

	for_each_axis(a)
		grid->low[a] = high[a] = ray_at(job, first)->origin[a];
	for (uint32_t i = first; i < first + count; i += RAYS_PER_SAMPLE) {
		const struct rta_ray *ray = ray_at(job, i), *next = ray_at(job, i + 1);
		float size = 0, difference = 0;

		for_each_axis(a) {
			grid->low[a] = lesser(ray->origin[a], grid->low[a]);
			high[a] = greater(ray->origin[a], high[a]);
			size += fabsf(ray->direction[a]);
			difference += fabsf(ray->direction[a] - next->direction[a]);
		}
		alike += 4 * difference < size ? 1 : -1;
	}
	for_each_axis(a)
		side = greater(high[a] - grid->low[a], side);
	if (alike <= 0 || side == 0)
		return false;
	grid->cells_per_unit = (1 << CELL_BITS) / side;
	return true;
}

static always_inline vint morton_codes(const struct grid *grid, const vfloat origin[3])
{
	vint codes = vi_all(0);

	for_each_axis(a) {
		vfloat place = (origin[a] - grid->low[a]) * grid->cells_per_unit;
		vfloat inside = v_select(v_less(v_all(0), place), place, v_all(0));
		vint bits =
			__builtin_convertvector(v_min(inside, v_all((1 << CELL_BITS) - 1)), vint);

		bits = (bits | bits << 8) & 0xf00f;
		bits = (bits | bits << 4) & 0x30c3;
		codes |= ((bits | bits << 2) & 0x9249) << a;
	}
	return codes;
}

static always_inline void make_keys(const struct rta_soft_job *job, const struct grid *grid,
				    uint32_t first, uint32_t pairs, uint32_t *keys)
{
	for (uint32_t i = 0; i < pairs; i += LANES) {
		vint pair = vi_lane_numbers() + (int32_t)i;
		struct rays rays;

		vi_store(rays.numbers, pair + pair);
		keep_in_memory(rays.numbers);
		load_rows(rays.row, (const char *)ray_at(job, first), rays.numbers,
			  rta_ray_bytes(job->ray_format, 1));
		vi_store(&keys[i], morton_codes(grid, rays.origin) << PAIR_BITS | pair);
	}
}

static always_inline uint32_t digit_of(uint32_t key, int digit)
{
	return (key >> (PAIR_BITS + digit * DIGIT_BITS)) % (1 << DIGIT_BITS);
}

/* Puts the numbers of the first rays in @numbers, neighbours together, and returns how many. */
static noinline uint32_t sort_neighbours(const struct rta_soft_job *job, uint32_t first,
					 uint32_t count, uint32_t numbers[RTA_SOFT_MAX_SORTED],
					 uint32_t half_sorted[MAX_PAIRS])
{
	uint32_t pairs = ROUND_DOWN(count / 2, LANES), *keys = numbers;
	uint32_t places[2][1 << DIGIT_BITS], ends[2] = { 0 };
	struct grid grid;

	if (job->ray_format == RTA_RAYS_CAMERA || count <= RTA_SOFT_MIN_SORTED ||
	    !fit_grid(job, first, 2 * pairs, &grid))
		return 0;
	make_keys(job, &grid, first, pairs, keys);

	memset(places, 0, sizeof(places));
	for (uint32_t i = 0; i < pairs; i++)
		unrolled_for(int digit = 0; digit < 2; digit++)
			places[digit][digit_of(keys[i], digit)]++;
	for (int value = 0; value < 1 << DIGIT_BITS; value++) {
		unrolled_for(int digit = 0; digit < 2; digit++) {
			ends[digit] += places[digit][value];
			places[digit][value] = ends[digit] - places[digit][value];
		}
	}
	for (uint32_t i = 0; i < pairs; i++)
		half_sorted[places[0][digit_of(keys[i], 0)]++] = keys[i];
	for (uint32_t i = 0; i < pairs; i++) {
		uint32_t key = half_sorted[i], number = first + key % MAX_PAIRS * 2;
		uint32_t *pair = &numbers[(size_t)2 * places[1][digit_of(key, 1)]++];

		pair[0] = number;
		pair[1] = number + 1;
	}
	return 2 * pairs;
}

#endif
