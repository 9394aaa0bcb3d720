/* SPDX-License-Identifier: MIT */
/* Reading and checking the instances of a TLAS. */
#ifndef RTA_ACCEL_INSTANCES_H
#define RTA_ACCEL_INSTANCES_H

#include "accel/job.h"
#include "accel/primref.h"

/* Instances, as an image holds them. */
struct rta_instances {
	struct rta_instance_desc *descs; /* @structure is 0, or 1 + an index into the next two */
	rta_address *blas_addresses;
	struct rta_blas_summary *summaries;
	uint32_t count, blas_count;
	struct rta_box *primrefs; /* after rta_instances_check(): those that need a leaf */
	uint32_t primref_count;
};

/* Release @instances whether or not this fails. */
int rta_instances_init(struct rta_instances *instances, struct rta_job *job, uint32_t blas_room);
void rta_instances_release(struct rta_instances *instances);

/* Reads the caller's instances and finds their BLASes. */
int rta_instances_read(struct rta_instances *instances, struct rta_job *job,
		       const struct rta_build_inputs *inputs);

/* Checks each instance's flags and transform, and makes the primrefs. */
int rta_instances_check(struct rta_instances *instances, struct rta_job *job);

#endif
