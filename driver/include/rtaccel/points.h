/* SPDX-License-Identifier: MIT */
/*
 * Questions about points: the closest point of a scene, inside tests and signed
 * distances. They run on the host for every device, in the caller's thread and the
 * device's pool, and give the same bits on every host. docs/points.md defines them.
 */
#ifndef RTACCEL_POINTS_H
#define RTACCEL_POINTS_H

#include <rtaccel/structure.h>

/* Points in the caller's memory, and the scene that they search. Only triangles count. */
struct rta_point_batch {
	rta_address scene;   /* a top-level structure, or null */
	const float *points; /* three for each, in world space */
	const float *radii;  /* nothing farther from a point than its radius is found */
	uint32_t count;
	uint32_t radius_count; /* 0 for no limit, 1 for a radius that all share, or @count */
	uint32_t mask;	       /* 8 bits, ANDed with each instance's mask; 0 stands for 0xff */
	uint32_t reserved[7];  /* must be zero */
};

/* A point is invalid with a coordinate that is NaN or beyond 2^125, or a radius below 0 or NaN. */
enum rta_point_status {
	RTA_POINT_NOT_FOUND = 0, /* no triangle lies within the radius */
	RTA_POINT_FOUND = 1,
	RTA_POINT_INVALID = 2,
};

enum rta_point_side {
	RTA_SIDE_UNKNOWN = 0, /* the point is invalid, or its side was not asked for */
	RTA_SIDE_OUTSIDE = 1,
	RTA_SIDE_INSIDE = 2,
	RTA_SIDE_SURFACE = 3, /* its distance is zero */
};

/* Unless a triangle was found, the distance is infinite and the fields that describe it are 0. */
struct rta_closest_point {
	float distance;
	uint32_t primitive;
	uint32_t geometry : 24;
	uint32_t side : 8; /* enum rta_point_side */
	uint32_t instance : 24;
	uint32_t status : 8; /* enum rta_point_status */
	float u, v;	     /* weights of the second and third vertex */
	uint32_t instance_id;
	float position[3]; /* in world space */
	uint32_t reserved[2];
};

/*
 * rta_closest_points() - After earlier work, find the closest point of the scene to each
 * point of @batch. Of equally close triangles, the least (instance, geometry, primitive) wins.
 * @results: has room for one for each point. It must not overlap the points or the radii.
 */
RTA_API int rta_closest_points(struct rta_device *device, const struct rta_point_batch *batch,
			       struct rta_closest_point *results, struct rta_error *error);

/*
 * rta_classify_points() - Give each point of @batch its enum rta_point_side. The radii are ignored.
 *
 * A point that is not on the surface is inside if, for some instance, a ray from it crosses
 * that instance an odd number of times. So each BLAS should be closed, but its triangles may
 * face either way, and instances may overlap.
 */
RTA_API int rta_classify_points(struct rta_device *device, const struct rta_point_batch *batch,
				uint8_t *sides, struct rta_error *error);

/*
 * rta_signed_distances() - rta_closest_points(), with each valid point's side, and with the
 * distance negated inside. Beyond the radius that gives -infinity inside and +infinity outside.
 */
RTA_API int rta_signed_distances(struct rta_device *device, const struct rta_point_batch *batch,
				 struct rta_closest_point *results, struct rta_error *error);

/*
 * rta_count_open_edges() - Count the edges that an odd number of the triangles of @meshes
 * share. Vertices are compared by position. With no such edge, a BLAS of these meshes is closed.
 */
RTA_API int rta_count_open_edges(const struct rta_mesh *meshes, uint32_t count,
				 uint64_t *open_edges, struct rta_error *error);

#endif
