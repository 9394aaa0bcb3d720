/* SPDX-License-Identifier: MIT */
/* Embree's builds and traces, as runners, on one thread and in its default mode. */
#ifndef TESTS_BENCH_EMBREE_H
#define TESTS_BENCH_EMBREE_H

#include <embree3/rtcore.h>

#include "race.h"
#include "render/ray-sets.h"

struct embree_scene {
	const struct rta_model *model;
	RTCDevice device;
	RTCGeometry *meshes;
	RTCScene top;
};

/* A run builds the scene at medium quality. @isa is one of ours, or NULL for Embree's best. */
struct runner embree_scene_create(struct embree_scene *embree, const struct rta_model *model,
				  const char *isa);
void embree_scene_destroy(struct embree_scene *embree);

/* One way to call Embree. */
struct embree_call {
	unsigned int width; /* of a packet, or 1 */
	bool coherent;	    /* the context's flag */
};

/* The rays are put in Embree's own layout before the clock starts, and its hits stay there. */
struct embree_trace {
	RTCScene top;
	const struct ray_set *set;
	bool occlusion;
	struct embree_call call;
	uint32_t *words;
};

/* Starts with one ray a call. */
struct runner embree_trace_create(struct embree_trace *trace, const struct embree_scene *embree,
				  const struct ray_set *set, bool occlusion);

/* Times every call on the trace's rays, and keeps to the fastest. */
void embree_trace_tune(struct embree_trace *trace, const struct race_options *options);

/* The status, and but for occlusion the key, of ray @index in the last run. */
struct rta_hit embree_trace_hit(const struct embree_trace *trace, uint32_t index);

void embree_trace_destroy(struct embree_trace *trace);

#endif
