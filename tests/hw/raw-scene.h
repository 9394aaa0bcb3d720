/* SPDX-License-Identifier: MIT */
/* A small scene as the bytes of device memory, and rays for it. */
#ifndef TESTS_HW_RAW_SCENE_H
#define TESTS_HW_RAW_SCENE_H

#include <rtaccel/dxr.h>

#include "raw.h"

/* The scene takes the lower half of memory. Rays and hits may go in the upper half. */
#define RAW_SCENE_ROOM 0x8000
#define RAW_RAYS RAW_SCENE_ROOM
#define RAW_HITS 0xb000
#define RAW_MAX_RAYS 160
#define RAW_MAX_CANDIDATES 3

struct raw_scene {
	_Alignas(RTA_STRUCTURE_ALIGNMENT) uint8_t bytes[RAW_SCENE_ROOM];
	size_t size;
	struct rta_cmd_trace trace; /* with its root, flags, step limit and options set */
};

/* Random triangles, opaque and not, and from two instances on, AABBs too. */
void raw_scene_build(struct raw_scene *scene, unsigned int instances);

struct raw_packet raw_scene_upload(const struct raw_scene *scene);

/*
 * A trace of @scene with rays and hits in the streams. Its rays, which point at the scene, stay
 * until the next call.
 */
struct raw_packet raw_scene_trace(const struct raw_scene *scene, uint8_t ray_format,
				  uint8_t hit_format, uint32_t count);

#endif
