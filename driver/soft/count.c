// SPDX-License-Identifier: MIT
/* Counting the hits of one ray, a list at a time, for the rays that leave a packet or a stream. */
#include "soft/soft.h"

void rta_soft_count_singly(const struct rta_soft_job *job, uint32_t index,
			   struct rta_trace_report *report)
{
	struct rta_cursor_ray ray = { .options = job->options };
	struct rta_hit list[RTA_SOFT_COUNTED_LIST];
	struct rta_soft_job pass = *job;
	uint32_t *total = (uint32_t *)job->hits + index, count;

	memcpy(&ray, ray_at(job, index), rta_ray_bytes(job->ray_format, 1));
	pass.ray_format = RTA_RAYS_CURSOR;
	pass.rays = &ray;
	pass.hits = list;
	*total = 0;
	do {
		job->list_for_counts(&pass, 0, report);
		if (report->fault || list->status == RTA_INVALID_RAY)
			return;
		for (count = 0; count < ARRAY_SIZE(list) && list[count].status != RTA_MISS;)
			count++;
		*total += MIN(count, UINT32_MAX - *total);
		memcpy(&ray.cursor, &list[ARRAY_SIZE(list) - 1], sizeof(ray.cursor));
	} while (count == ARRAY_SIZE(list));
}
