/* SPDX-License-Identifier: MIT */
/* Builds and traces on the software device, as runners. */
#ifndef TESTS_BENCH_OURS_H
#define TESTS_BENCH_OURS_H

#include <rtaccel/scene.h>

#include "race.h"

struct workload;

/* The cores of a shared or hybrid machine differ in speed, so rivals must have the same one. */
void keep_to_one_core(bool keep);

/* Zero @threads and a NULL @isa ask for the defaults. The caller is then kept to one core. */
struct rta_device *open_soft(unsigned int threads, const char *isa);

/* Builds @model on a device of its own. */
void open_scene(struct rta_scene *scene, const struct rta_model *model, uint32_t build_flags,
		unsigned int threads, const char *isa);
void close_scene(struct rta_scene *scene);

/* A run starts from the workload's array of rays, and ends with an array of results. */
struct our_trace {
	const struct rta_scene *scene;
	const struct workload *workload;
	struct rta_hit *hits;
};

struct runner our_trace_create(struct our_trace *trace, const struct rta_scene *scene,
			       const struct workload *workload);

/* The status, and but for occlusion the whole hit, of ray @index in the last run. */
struct rta_hit our_trace_hit(const struct our_trace *trace, uint32_t index);

void our_trace_destroy(struct our_trace *trace);

/* Every structure of a scene: each BLAS, then the TLAS. */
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
