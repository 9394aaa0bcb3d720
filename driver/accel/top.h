/* SPDX-License-Identifier: MIT */
/* Building and updating top levels. */
#ifndef RTA_ACCEL_TOP_H
#define RTA_ACCEL_TOP_H

#include "accel/shape.h"

/* Instances, as an image holds them. */
struct rta_instances {
	struct rta_instance_desc *descs; /* an address is 0, or 1 + an index into the next two */
	rta_address *uses;
	struct rta_summary *summaries;
	uint32_t count, use_count;
	struct rta_box *items; /* after rta_instances_check(): those that need a leaf */
	uint32_t item_count;
};

/* Release @instances whether or not this fails. */
int rta_instances_init(struct rta_instances *instances, const struct rta_job *job,
		       uint32_t use_room);
void rta_instances_release(struct rta_instances *instances);

/* Reads the caller's instances and finds their bottom levels. */
int rta_instances_read(struct rta_instances *instances, const struct rta_job *job,
		       const struct rta_build_inputs *inputs);

int rta_instances_check(struct rta_instances *instances, const struct rta_job *job);

/* The shape's ids are the indices of instances. */
void rta_top_write(struct rta_job *job, const struct rta_instances *instances,
		   const struct rta_shape *shape);

/* @source is NULL for a build. */
int rta_top_build(struct rta_job *job, const struct rta_build_inputs *inputs,
		  const struct rta_image *source);

/* An image's instance as the caller gave it. */
struct rta_instance_desc rta_top_instance(const struct rta_image *top, uint32_t index);

#endif
