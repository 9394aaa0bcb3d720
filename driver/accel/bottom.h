/* SPDX-License-Identifier: MIT */
/* Building and updating bottom levels. */
#ifndef RTA_ACCEL_BOTTOM_H
#define RTA_ACCEL_BOTTOM_H

#include "accel/pairs.h"
#include "accel/shape.h"

int rta_bottom_build(const struct rta_job *job, const struct rta_build_inputs *inputs);
int rta_bottom_update(const struct rta_job *job, const struct rta_build_inputs *inputs,
		      const struct rta_image *source);

/* Writes the job's image, but for what only updates need. The shape's ids index @seeds. */
struct rta_image *rta_bottom_write(const struct rta_job *job,
				   const struct rta_primitives *primitives,
				   const struct rta_shape *shape, const struct rta_seed *seeds);

struct rta_seed rta_seed_of_leaf(const void *leaf, bool aabbs);

#endif
