/* SPDX-License-Identifier: MIT */
/* docs/points.md as brute-force loops, which share no code with the driver. */
#ifndef TESTS_POINTS_REFERENCE_H
#define TESTS_POINTS_REFERENCE_H

#include <rtaccel/points.h>

#include "../support/reference.h"

/* rta_closest_points() for one point. */
struct rta_closest_point ref_closest_point(const struct ref_scene *scene, const float point[3],
					   float radius, uint32_t mask);

/* rta_signed_distances() for one point. */
struct rta_closest_point ref_signed_distance(const struct ref_scene *scene, const float point[3],
					     float radius, uint32_t mask);

#endif
