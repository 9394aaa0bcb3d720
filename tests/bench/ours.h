/* SPDX-License-Identifier: MIT */
/* Builds and traces on the software device, as runners: from submit to fence, in buffers. */
#ifndef TESTS_BENCH_OURS_H
#define TESTS_BENCH_OURS_H

#include "race.h"
#include "render/ray-sets.h"

/* @isa may be NULL, for the default. */
struct rta_device *open_soft(unsigned int threads, const char *isa);

struct our_trace {
	struct rta_device *device;
	const struct ray_set *set;
	struct rta_buffer *rays, *hits;
	struct rta_command command;
};

struct runner our_trace_create(struct our_trace *trace, const struct rta_scene *scene,
			       const struct ray_set *set, enum rta_hit_format format);

/* Traces the same rays to full hits, with a call of rta_trace_ray() for each. */
struct runner our_trace_singly(struct our_trace *trace);

void our_trace_destroy(struct our_trace *trace);

/* Every structure of a scene: one for each shape, then the top level. */
struct our_build {
	struct rta_device *device;
	const struct rta_model *model;
	struct rta_buffer *inputs;
	struct rta_instance_desc *instances;
	struct rta_geometry_desc *geometries;
	struct rta_build_desc *descs;
	struct rta_buffer **structures;
};

/* A run allocates the structures too, as Embree's must. */
struct runner our_build_create(struct our_build *build, struct rta_device *device,
			       const struct rta_model *model, uint32_t flags);

/* Builds once, with RTA_BUILD_ALLOW_UPDATE. A run then refits in place. */
struct runner our_refit_create(struct our_build *build, struct rta_device *device,
			       const struct rta_model *model);

void our_build_destroy(struct our_build *build);

#endif
