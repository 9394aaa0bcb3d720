/* SPDX-License-Identifier: MIT */
/*
 * Shaders that make arbitrary but repeatable choices, and keep a digest of all
 * that they see. They use no floating-point operation.
 */
#ifndef TESTS_EQUIVALENCE_SCRIPT_H
#define TESTS_EQUIVALENCE_SCRIPT_H

#include <rtaccel/rtaccel.h>

/* What an intersection shader passes to rta_report_hit(). */
struct script_report {
	float t;
	uint32_t kind;
	uint64_t attribute;
};

#define SCRIPT_MOST_REPORTS 3

/* Folds bytes into @digest, by FNV-1a. */
void note(uint64_t *digest, const void *bytes, size_t size);

/* The shaders, apart from how they are called. @tmax is RayTCurrent(). */
unsigned int script_intersect(uint64_t *digest, const struct rta_hit *aabb,
			      const struct rta_ray *object_ray,
			      struct script_report reports[SCRIPT_MOST_REPORTS]);
enum rta_verdict script_any_hit(uint64_t *digest, const struct rta_hit *hit, float tmax,
				uint64_t attribute);

/*
 * Dispatches @batch with those shaders. Each ray gets a digest and an outcome.
 * Returns a digest of all calls in their order, with every matrix and attribute.
 */
uint64_t script_dispatch(struct rta_device *device, const struct rta_ray_batch *batch,
			 uint64_t *digests, struct rta_hit *hits);

/* The same through ray generation, with an invocation for each ray of a batch of long rays. */
uint64_t script_launch(struct rta_device *device, const struct rta_ray_batch *batch,
		       uint64_t *digests, struct rta_hit *hits);

#endif
