// SPDX-License-Identifier: MIT
#include "points/order.h"

#include "accel/vector.h"

static vfloat load_point(const float point[3])
{
	vfloat loaded = vload3(point);

	return vselect(vout_of_range(loaded), vsplat(0), loaded);
}

/* A counting sort, on a grid over the points with about as many cells. */
void rta_order_points(struct rta_point_order *order, const float (*points)[3], uint32_t count)
{
	struct rta_box box = box_empty();
	uint32_t side = 2, cells, start = 0;
	float scale;

	while (4 * side * side * side <= count)
		side *= 2;
	cells = side * side * side;
	for (uint32_t i = 0; i < count; i++)
		box = box_around(box, load_point(points[i]));
	scale = ((float)side - 0.5f) / MAX(box_longest_side(box), 0x1p-100f);

	memset(order->starts, 0, cells * sizeof(*order->starts));
	for (uint32_t i = 0; i < count; i++) {
		order->cells[i] = vmorton((load_point(points[i]) - box.low) * scale);
		order->starts[order->cells[i]]++;
	}
	for (uint32_t cell = 0; cell < cells; cell++) {
		uint32_t size = order->starts[cell];

		order->starts[cell] = start;
		start += size;
	}
	for (uint32_t i = 0; i < count; i++)
		order->indices[order->starts[order->cells[i]]++] = i;
}
