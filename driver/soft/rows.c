// SPDX-License-Identifier: MIT
/* Noticing that rays come in rows, as a picture's do, so that packets can be tiles and not strips.
 */
#include "soft/soft.h"

#define MIN_ROW 16
#define MAX_ROW 16384

/* Positive if ray @to lies from ray @from as the first rays of the job lie from one another. */
static float progress(const struct rta_soft_job *job, uint32_t from, uint32_t to)
{
	const struct rta_ray *ray[] = { ray_at(job, 0), ray_at(job, RTA_SOFT_TILE_SIDE),
					ray_at(job, from), ray_at(job, to) };
	float sum = 0;

	for (int a = 0; a < 3; a++)
		sum += (ray[1]->origin[a] - ray[0]->origin[a]) *
			       (ray[3]->origin[a] - ray[2]->origin[a]) +
		       (ray[1]->direction[a] - ray[0]->direction[a]) *
			       (ray[3]->direction[a] - ray[2]->direction[a]);
	return sum;
}

/* Where the rays that begin at @first turn back, or @most. */
static uint32_t measure_row(const struct rta_soft_job *job, uint32_t first, uint32_t most)
{
	uint32_t length = RTA_SOFT_TILE_SIDE;

	while (length < most &&
	       progress(job, first + length - RTA_SOFT_TILE_SIDE, first + length) > 0)
		length += RTA_SOFT_TILE_SIDE;
	return length;
}

uint32_t rta_soft_row_length(const struct rta_soft_job *job)
{
	uint32_t most = MIN(job->count / RTA_SOFT_TILE_SIDE, MAX_ROW), length;

	if (job->ray_format == RTA_RAYS_CAMERA) {
		length = ((const struct rta_camera *)job->rays)->width;
	} else {
		length = measure_row(job, 0, most);
		if (length > most || measure_row(job, length, most) != length)
			return 0;
	}
	return length >= MIN_ROW && length <= most && length % RTA_SOFT_TILE_SIDE == 0 ? length : 0;
}
