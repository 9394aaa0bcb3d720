/* SPDX-License-Identifier: MIT */
/* Checking the contents of geometry buffers, and giving each primitive its state. */
#ifndef RTA_ACCEL_VALIDATE_H
#define RTA_ACCEL_VALIDATE_H

#include "accel/geometry.h"

/* Also finds the bounds. An update gives the @activity bits that it must keep, and a build NULL. */
int rta_primitives_validate(struct rta_primitives *primitives, struct rta_job *job,
			    const uint8_t *activity);

#endif
