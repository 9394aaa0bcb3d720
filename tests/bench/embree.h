/* SPDX-License-Identifier: MIT */
/* Embree's builds and traces, as runners, on one thread and in its default mode. */
#ifndef TESTS_BENCH_EMBREE_H
#define TESTS_BENCH_EMBREE_H

#include "embree-one.h"
#include "race.h"
#include "scene/model.h"

/* Each width of packet gets code of its own, so that its loops are a few instructions. */
#define specialized static inline __attribute__((always_inline))

struct embree_scene {
	const struct rta_model *model;
	enum RTCBuildQuality quality;
	RTCDevice device;
	RTCGeometry *meshes;
	RTCScene top;
};

/* A run builds the scene again. @isa is one of ours, or NULL for Embree's best. */
struct runner embree_scene_create(struct embree_scene *embree, const struct rta_model *model,
				  enum RTCBuildQuality quality, const char *isa);
void embree_scene_destroy(struct embree_scene *embree);

/* One way to call Embree. */
struct embree_call {
	unsigned int width;   /* of a packet, or 1 */
	unsigned int packets; /* more than one makes a stream, which only Embree 3 has */
	bool coherent;
};

#define EMBREE_MAX_CALL_RAYS 256

/* What an application would keep of a hit, in as many bytes as struct rta_hit. */
struct embree_hit {
	float t;
	uint32_t primitive, geometry, instance;
	float u, v;
	uint32_t unused[2];
};

/*
 * Like ours, a run starts from an array of struct rta_ray and ends with an array of
 * results. Both arrays are padded to a multiple of EMBREE_MAX_CALL_RAYS.
 */
struct embree_trace {
	RTCScene top;
	struct embree_call call;
	const struct rta_ray *rays;
	uint32_t count;
	uint32_t sampling; /* only one in so many runs of EMBREE_MAX_CALL_RAYS is traced */
	bool occlusion;
	struct embree_hit *hits;
	bool *occluded;
};

struct runner embree_trace_runner(struct embree_trace *trace);

/* False if this Embree lacks the trace's call, or does not return from it. */
bool embree_trace_works(struct embree_trace *trace);

/* The status, and but for occlusion the key, of ray @index in the last run. */
struct rta_hit embree_trace_hit(const struct embree_trace *trace, uint32_t index);

#endif
