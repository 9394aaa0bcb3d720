/* SPDX-License-Identifier: MIT */
/* Building and updating a TLAS. */
#ifndef RTA_ACCEL_TLAS_H
#define RTA_ACCEL_TLAS_H

#include "accel/instances.h"
#include "accel/topology.h"

/* @source is NULL for a build. */
int rta_tlas_build(struct rta_job *job, const struct rta_build_inputs *inputs,
		   const struct rta_image *source);

/* Writes the job's output. The topology's ids are the indices of instances. */
int rta_tlas_write(struct rta_job *job, const struct rta_instances *instances,
		   const struct rta_topology *topology);

/* An image's instance as the caller gave it. */
struct rta_instance_desc rta_tlas_instance(const struct rta_image *tlas, uint32_t index);

#endif
