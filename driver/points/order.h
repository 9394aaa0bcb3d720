/* SPDX-License-Identifier: MIT */
/* Ordering points along a Morton curve, so that each search finds its nodes in the cache. */
#ifndef RTA_POINTS_ORDER_H
#define RTA_POINTS_ORDER_H

#include <stdint.h>

#define RTA_MAX_ORDERED_POINTS (1 << 15)

struct rta_point_order {
	uint16_t indices[RTA_MAX_ORDERED_POINTS];
	uint16_t cells[RTA_MAX_ORDERED_POINTS], starts[RTA_MAX_ORDERED_POINTS]; /* scratch */
};

/* Fills in @order->indices. The points need not be valid. */
void rta_order_points(struct rta_point_order *order, const float (*points)[3], uint32_t count);

#endif
