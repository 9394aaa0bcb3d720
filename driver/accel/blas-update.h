/* SPDX-License-Identifier: MIT */
/* Updating a BLAS. */
#ifndef RTA_ACCEL_BLAS_UPDATE_H
#define RTA_ACCEL_BLAS_UPDATE_H

#include "accel/job.h"

int rta_blas_update(struct rta_job *job, const struct rta_build_inputs *inputs,
		    const struct rta_image *source);

#endif
