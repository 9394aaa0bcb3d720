/* SPDX-License-Identifier: MIT */
/* From a hit to its triangle, and on to a point and a normal in the world. */
#ifndef RTA_ACCEL_SURFACE_H
#define RTA_ACCEL_SURFACE_H

#include <rtaccel/dxr.h>
#include <rtaccel/query.h>

/* NULL if there is none. Its @structure is 0, or 1 + its BLAS's place among the TLAS's uses. */
const struct rta_instance_desc *rta_accel_stored_instance(const void *tlas, uint32_t index);

/* A new array that says which leaf holds each primitive of @blas, or NULL without memory. */
uint32_t *rta_accel_index_leaves(const void *blas);

/* False if @blas has no such triangle as @hit names. */
bool rta_accel_get_triangle(const void *blas, const uint32_t *leaf_index, const struct rta_hit *hit,
			    float vertices[3][3]);

/* Computes the rest of a @surface that has its vertices, as docs/arithmetic.md defines it. */
void rta_place_surface(const float transform[3][4], const struct rta_hit *hit,
		       struct rta_surface *surface);

#endif
