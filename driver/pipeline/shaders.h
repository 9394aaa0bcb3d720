/* SPDX-License-Identifier: MIT */
/* DXR's TraceRay control flow for one ray: which shader runs when, and what it may do. */
#ifndef RTA_PIPELINE_SHADERS_H
#define RTA_PIPELINE_SHADERS_H

#include "pipeline/backlog.h"
#include "pipeline/search.h"
#include "pipeline/space.h"

struct rta_attributes {
	_Alignas(8) uint8_t bytes[RTA_MAX_ATTRIBUTE_BYTES];
};

/* A ray that is being traced. */
struct rta_flight {
	struct rta_search search;
	struct rta_launch launch;
	struct rta_attributes attributes; /* of a committed procedural hit */
};

/* What the shaders of one dispatch share. */
struct rta_pipeline {
	struct rta_device *device;
	struct rta_dispatch_desc desc;
	bool has_intersection, has_any_hit; /* in some record */
	rta_address scene;		    /* of the rays in flight */
	struct rta_backlog backlog;
	struct rta_space_cache spaces;
	int failure;		  /* once set, no shader runs */
	struct rta_error *error;  /* the caller's */
	struct rta_error unheard; /* the first bad table index that no outcome reported */
};

/* Checks @desc, and fills in a pipeline that is zeros. */
int rta_pipeline_init(struct rta_pipeline *pipeline, struct rta_device *device,
		      const struct rta_dispatch_desc *desc, struct rta_error *error);

/* Whether an intersection or any-hit shader might run for a ray with these flags. */
bool rta_pipeline_decides(const struct rta_pipeline *pipeline, uint32_t flags);

/* Puts each candidate that the ray has fetched to its intersection or any-hit shader. */
void rta_shade_candidates(struct rta_pipeline *pipeline, struct rta_flight *flight);

/* Once the search is over, runs the closest-hit or miss shader and stores the outcome. */
void rta_shade_outcome(struct rta_pipeline *pipeline, struct rta_flight *flight);

#endif
