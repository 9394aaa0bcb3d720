/* SPDX-License-Identifier: MIT */
/* Building a BLAS. */
#ifndef RTA_ACCEL_BLAS_H
#define RTA_ACCEL_BLAS_H

#include "accel/leaves.h"
#include "accel/topology.h"

int rta_blas_build(struct rta_job *job, const struct rta_build_inputs *inputs);

/* Writes the job's output, but for what only updates need. The topology's ids index @descs. */
int rta_blas_write(struct rta_job *job, const struct rta_primitives *primitives,
		   const struct rta_topology *topology, const struct rta_leaf_desc *descs);

#endif
