/* SPDX-License-Identifier: MIT */
/* The rays of a struct rta_camera, as docs/arithmetic.md defines them. */
#ifndef RTA_BASE_CAMERA_H
#define RTA_BASE_CAMERA_H

#include <rtaccel/abi.h>

#include "base/flush.h"

/*
 * One axis of the direction of pixel (@x, @y). It is a macro so that the kernels
 * can pass vectors of pixels, with the vector forms of the two flush rules.
 */
#define RTA_CAMERA_DIRECTION(camera, axis, x, y, flush, flush_product)                     \
	({                                                                                 \
		__auto_type across_ = flush_product((x)*rta_flush((camera)->right[axis])); \
		__auto_type down_ = flush_product((y)*rta_flush((camera)->down[axis]));    \
		__auto_type in_row_ = flush(rta_flush((camera)->corner[axis]) + across_);  \
		flush(in_row_ + down_);                                                    \
	})

/* Ray @index of a trace. It has a device's bits if the rounding mode is the default one. */
static inline struct rta_ray rta_camera_ray(const struct rta_camera *camera, uint32_t index)
{
	uint32_t x = index % camera->width, y = camera->first_row + index / camera->width;
	struct rta_ray ray = { .tmin = camera->tmin, .tmax = camera->tmax };

	for (int axis = 0; axis < 3; axis++) {
		ray.origin[axis] = camera->eye[axis];
		ray.direction[axis] = RTA_CAMERA_DIRECTION(camera, axis, (float)x, (float)y,
							   rta_flush, rta_flush_product);
	}
	return ray;
}

#endif
