/* SPDX-License-Identifier: MIT */
/*
 * How many candidates to fetch ahead, on a device that traces on the host. A longer list costs a
 * longer traversal, and one that is too short costs another from the root. The rays of earlier
 * waves tell which is cheaper. No shader can notice the choice.
 */
#ifndef RTA_PIPELINE_FORECAST_H
#define RTA_PIPELINE_FORECAST_H

#include <stdint.h>

#include "base/util.h"

/* The candidates of a wave's first two rounds. */
#define RTA_FORECAST_RECORDS (1 + 8)

/* Start with zeros. */
struct rta_forecast {
	uint32_t rays;
	uint32_t needed[RTA_FORECAST_RECORDS + 1]; /* by number of records: the rays with shaders */
};

/* The records for each ray in the first pass of a wave, and in the next. */
struct rta_fetch_plan {
	uint32_t first, second;
};

/* Notes a ray whose search looked at @records records. */
static inline void rta_forecast_add(struct rta_forecast *forecast, uint32_t records)
{
	forecast->needed[MIN(records, RTA_FORECAST_RECORDS)]++;
}

/* The cheapest plan for a wave of @rays rays. Older waves then count for less. */
struct rta_fetch_plan rta_forecast_plan(struct rta_forecast *forecast, uint32_t rays);

#endif
