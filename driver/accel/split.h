/* SPDX-License-Identifier: MIT */
/* Making the primrefs of a BLAS, with spatial splits where they pay. */
#ifndef RTA_ACCEL_SPLIT_H
#define RTA_ACCEL_SPLIT_H

#include "accel/pairs.h"
#include "accel/primref.h"

/*
 * Makes a primref for each leaf, whose id is the leaf's index. A leaf that is split becomes
 * several, so this may add to @leaves. It and @primrefs have room for one for each primitive,
 * which is what prebuild sizes allow for, and that limits the splits.
 */
int rta_make_primrefs(struct rta_job *job, const struct rta_primitives *primitives,
		      struct rta_leaf_list *leaves, struct rta_box *primrefs);

#endif
