/* SPDX-License-Identifier: MIT */
/* An instance's inverse and world box, as docs/arithmetic.md defines them. */
#ifndef RTA_ACCEL_INSTANCE_TRANSFORM_H
#define RTA_ACCEL_INSTANCE_TRANSFORM_H

#include "accel/image.h"

enum rta_placement {
	RTA_PLACED,
	RTA_PLACED_NOWHERE, /* it has no inverse or no bounds, and so cannot be hit */
	RTA_PLACED_TOO_FAR, /* it takes triangles beyond RTA_MAX_COORDINATE */
};

/* Returns false, with @inverse all zero, if the transform has no inverse. */
bool rta_instance_inverse(const struct rta_instance_desc *desc, float inverse[3][3]);

/*
 * Fills in all of @leaf but its index and root. The transform must be finite. Unless the
 * result is RTA_PLACED, the leaf is left zero.
 */
enum rta_placement rta_instance_place(const struct rta_instance_desc *desc,
				      const struct rta_blas_summary *blas,
				      struct rta_instance_leaf *leaf);

#endif
