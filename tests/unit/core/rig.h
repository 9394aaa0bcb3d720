/* SPDX-License-Identifier: MIT */
/* What the tests of the driver core share: an open device, and a triangle to trace. */
#ifndef TESTS_CORE_RIG_H
#define TESTS_CORE_RIG_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <rtaccel/rtaccel.h>

#include "base/util.h"

struct rig {
	const char *name;
	struct rta_device *device;
	struct rta_error error;
};

/* A bottom level of one triangle under a top level of one instance, all of it rebuildable. */
struct scene {
	struct rta_buffer *vertices, *instance, *bottom, *top;
	struct rta_geometry_desc geometry;
	struct rta_build_desc bottom_desc, top_desc;
};

/* Meets the triangle of scene_create() at t = 3. */
extern const struct rta_ray rig_ray;

/* Runs @tests on each kind of device, which each test has to itself, in *state. */
int rig_run(const struct CMUnitTest *tests, size_t count);
int rig_run_on(const char *name, const struct CMUnitTest *tests, size_t count);
int rig_open(void **state);
int rig_close(void **state);
#define rig_test(function) cmocka_unit_test_setup_teardown(function, rig_open, rig_close)

void rig_check(struct rig *rig, int ret, int code, const char *words, const char *file, int line);
#define assert_done(rig, call) rig_check(rig, call, 0, NULL, __FILE__, __LINE__)
#define assert_refused(rig, call, code, words) rig_check(rig, call, code, words, __FILE__, __LINE__)

struct rta_buffer *rig_buffer(struct rig *rig, enum rta_heap heap, uint64_t size);
int rig_build(struct rig *rig, const struct rta_build_desc *desc);
int rig_copy_structure(struct rig *rig, rta_address dest, rta_address source, uint32_t mode);
uint64_t rig_postbuild(struct rig *rig, rta_address structure, uint32_t type);

/* Traces rig_ray, and checks that it hits at @t. */
void assert_hit_at(struct rig *rig, rta_address top, float t);
int rig_trace(struct rig *rig, rta_address top);

/* Keeps the default queue busy until it is cancelled: a thousand traces of 2^24 rays. */
uint64_t rig_submit_endless_work(struct rig *rig, rta_address top);

/* The inputs are in @heap, and not yet built. */
void scene_describe(struct rig *rig, struct scene *scene, enum rta_heap heap, uint32_t flags);
void scene_create(struct rig *rig, struct scene *scene, uint32_t flags);
void scene_move_triangle(struct rig *rig, struct scene *scene, float z);
void scene_point_instance(struct rig *rig, struct scene *scene, rta_address bottom);

#endif
