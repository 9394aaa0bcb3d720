/* SPDX-License-Identifier: MIT */
/* The point queries with a choice of kernel, so that tests can run each on one host. */
#ifndef RTA_POINTS_QUERIES_H
#define RTA_POINTS_QUERIES_H

#include <rtaccel/points.h>

enum rta_point_query {
	RTA_QUERY_CLOSEST,
	RTA_QUERY_SIDE,
	RTA_QUERY_SIGNED_DISTANCE,
};

/* Without @portable, this uses the best kernel that the processor can run. */
int rta_query_points(struct rta_device *device, enum rta_point_query query, bool portable,
		     const struct rta_point_batch *batch, void *results, struct rta_error *error);

#endif
