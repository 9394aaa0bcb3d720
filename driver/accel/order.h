/* SPDX-License-Identifier: MIT */
/* Sorting triangles by position, so that neighbours can be paired within one chunk. */
#ifndef RTA_ACCEL_ORDER_H
#define RTA_ACCEL_ORDER_H

#include "accel/geometry.h"

/*
 * Lists the triangles of each geometry, from its first primitive's number on, in an order that
 * keeps neighbours in one chunk of @grain. The caller frees @result, whether or not this fails.
 */
int rta_order_triangles(const struct rta_primitives *primitives, struct rta_job *job,
			uint32_t grain, uint32_t **result);

#endif
