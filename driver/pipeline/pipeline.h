/* SPDX-License-Identifier: MIT */
/* The tables of a dispatch, and what its shaders share in one thread. */
#ifndef RTA_PIPELINE_PIPELINE_H
#define RTA_PIPELINE_PIPELINE_H

#include "pipeline/backlog.h"
#include "pipeline/space.h"

/* What both kinds of dispatch describe alike. */
struct rta_pipeline_desc {
	struct rta_shader_table hit_groups, misses, callables;
	struct rta_extent size;
	void *context;
	uint32_t recursion_limit, flags;
};

struct rta_pipeline {
	struct rta_device *device;
	struct rta_pipeline_desc desc;
	bool has_intersection, has_any_hit; /* in some record */
	int failure;			    /* once set, no shader starts */
	struct rta_error *error;	    /* for the failure */
	struct rta_backlog backlog;	    /* of rta_dispatch() */

	/* The first bad table index that no outcome reported, and the index of its ray. */
	struct rta_error unreported;
	uint32_t unreported_index;

	struct rta_space_cache spaces;
};

int rta_pipeline_check(const struct rta_pipeline_desc *desc, struct rta_error *error);

/* Fills in a pipeline that is zeros. */
void rta_pipeline_init(struct rta_pipeline *pipeline, struct rta_device *device,
		       const struct rta_pipeline_desc *desc, struct rta_error *error);

/* Whether an intersection or any-hit shader might run for a ray with these flags. */
static inline bool rta_pipeline_decides(const struct rta_pipeline *pipeline, uint32_t flags)
{
	const uint32_t no_any_hit =
		RTA_RAY_FORCE_OPAQUE | RTA_RAY_CULL_NON_OPAQUE | RTA_RAY_SKIP_TRIANGLES;

	return (pipeline->has_intersection && !(flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES)) ||
	       (pipeline->has_any_hit && !(flags & no_any_hit));
}

/* NULL if the table has no record @index. */
static inline const void *rta_table_record(const struct rta_shader_table *table, uint32_t index)
{
	if (index >= table->count && (table->stride || !table->count))
		return NULL;
	return (const char *)table->records + (size_t)index * table->stride;
}

#endif
