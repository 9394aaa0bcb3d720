/* SPDX-License-Identifier: MIT */
/* Inputs and assertions that the builder's tests share. A test's state is a struct host. */
#ifndef TESTS_UNIT_ACCEL_SAMPLES_H
#define TESTS_UNIT_ACCEL_SAMPLES_H

#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

#include <cmocka.h>

int sample_set_up(void **state);
int sample_tear_down(void **state);
#define HOST_TEST(test) cmocka_unit_test_setup_teardown(test, sample_set_up, sample_tear_down)

/* Every combination of the flags that choose how a BVH is built. */
static const uint32_t preferences[] = { 0, RTA_BUILD_PREFER_FAST_BUILD, RTA_BUILD_PREFER_FAST_TRACE,
					RTA_BUILD_MINIMIZE_MEMORY,
					RTA_BUILD_MINIMIZE_MEMORY | RTA_BUILD_PREFER_FAST_BUILD };

/* A BLAS's inputs. It points into itself, so it must not move. */
struct sample {
	struct rta_build_inputs inputs;
	struct rta_geometry_desc geometries[2];
	float (*vertices)[3]; /* these two of the last geometry */
	uint32_t *indices;
};

/* One geometry without indices, whose vertices the caller fills in. */
void sample_soup(struct host *host, struct sample *sample, uint32_t flags, uint32_t triangles);

/* Two geometries, each an indexed, bumpy grid with @side squares along each edge. */
void sample_grids(struct host *host, struct sample *sample, uint32_t flags, uint32_t side);

/* Ways to place triangles, each hard on a builder. */
enum spread {
	COINCIDENT,
	ON_A_LINE,
	NESTED,
	OCTAVES,
	CLUMPS,
	ANY_SCALE,
	AT_THE_LIMIT,
	LAST_PLACES,
	SPREADS
};

void sample_spread(struct host *host, struct sample *sample, enum spread spread, uint32_t count);

/* One geometry without indices, of long, thin quads that slant in all directions. */
void sample_planks(struct host *host, struct sample *sample, uint32_t flags, uint32_t count);

/* One geometry of boxes in a row. Each is two of @vertices. */
void sample_aabbs(struct host *host, struct sample *sample, uint32_t flags, uint32_t count);

/* A row of instances of @blas. */
struct rta_instance_desc *sample_instances(struct host *host, struct rta_build_inputs *inputs,
					   uint32_t flags, uint32_t count, rta_address blas);

/* The serialized structure in saved/NAME.bin. */
rta_address sample_saved(struct host *host, const char *name);

rta_address must_build(struct host *host, const struct rta_build_inputs *inputs);

/* Whether two structures have the same bytes after their headers. */
bool same_contents(const struct host *host, rta_address a, rta_address b);

#define assert_refused(host, ret, code, words)                          \
	do {                                                            \
		assert_int_equal(ret, code);                            \
		if (!strstr((host)->error.message, words))              \
			fail_msg("it said: %s", (host)->error.message); \
	} while (0)

#endif
