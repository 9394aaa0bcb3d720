/* SPDX-License-Identifier: MIT */
/* Seeded scenes and awkward rays, the same on every host. */
#ifndef TESTS_SUPPORT_GENERATE_H
#define TESTS_SUPPORT_GENERATE_H

#include "random.h"
#include "scene.h"

/* Each level adds to those before it. Seeds 2n and 2n + 1 have level n; later ones have any. */
enum scene_level {
	LEVEL_TRIANGLE,	 /* one opaque triangle in one untransformed instance */
	LEVEL_MESH,	 /* a tree */
	LEVEL_INSTANCES, /* several BLASes, transformed */
	LEVEL_FLAGS,	 /* geometries, masks, every flag, invalid rays */
	LEVEL_AABBS,
	LEVEL_FORMATS,	/* vertex formats, inactive and degenerate elements */
	LEVEL_EXTREMES, /* the ends of float's range, ill-conditioned instances */
	LEVEL_UPDATES,	/* refits, copies and layouts */
};

enum scene_level scene_level(uint64_t seed);

/*
 * Makes a scene of up to about @size primitives, counted through its instances.
 * From LEVEL_UPDATES on, each @frame is a legal update of every other.
 */
void generate_scene(struct scene *scene, uint64_t seed, uint32_t frame, uint32_t size);

/* A trace with the rays that it reads. Its descriptor points into it, and has no scene. */
struct generated_trace {
	struct rta_trace_desc desc;
	struct rta_ray_options options;
	struct rta_camera camera;
	void *rays;
	size_t rays_size;
};

/* Pairs of a ray format and a hit format, simplest first. None has costs. */
#define TRACE_KINDS 21
#define RELEASE_1_TRACE_KINDS 17 /* the others have fans or short hits */
#define LONG_RAYS_TRACE 5	 /* with full hits */

/* Makes about @count rays, aimed at the awkward places of @scene. Free @trace->rays with free(). */
void generate_trace(struct generated_trace *trace, const struct ref_scene *scene,
		    enum scene_level level, unsigned int kind, uint32_t count,
		    struct random *random);

#endif
