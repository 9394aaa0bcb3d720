/* SPDX-License-Identifier: MIT */
/* One ray with a filter function: what becomes of each of its candidates. */
#ifndef RTA_CORE_FILTER_H
#define RTA_CORE_FILTER_H

#include <rtaccel/queue.h>

#include "base/backend.h"
#include "base/fpenv.h"

struct rta_filtered_ray {
	struct rta_candidate_sink sink; /* to be called in the mode of rta_fpenv_enter() */
	struct rta_long_ray ray;
	rta_ray_filter *filter;
	void *context;
	rta_fpenv caller_mode; /* in which the filter runs */
	struct rta_hit committed;
};

/* Sets all but @caller_mode. */
void rta_filtered_ray_init(struct rta_filtered_ray *filtered, const struct rta_ray *ray,
			   const struct rta_ray_options *options, rta_ray_filter *filter,
			   void *context);

/* Feeds the sink from passes of candidates, which any device can run. */
int rta_filter_in_passes(struct rta_filtered_ray *filtered, struct rta_device *device,
			 rta_address scene, struct rta_error *error);

#endif
