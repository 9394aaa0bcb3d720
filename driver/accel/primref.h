/* SPDX-License-Identifier: MIT */
/* A primitive reference: the box of a future leaf, which is all that a BVH build looks at. */
#ifndef RTA_ACCEL_PRIMREF_H
#define RTA_ACCEL_PRIMREF_H

#include "accel/vector.h"

/* The last lane of the low corner holds the leaf's id, and that of the high corner its size. */
static inline struct rta_box rta_make_primref(struct rta_box box, uint32_t id)
{
	vuint low = (vuint)box.low;

	low[3] = id;
	box.high[3] = vsum3(box.high - box.low);
	return (struct rta_box){ (vfloat)low, box.high };
}

static inline uint32_t rta_primref_id(const struct rta_box *primref)
{
	return ((vuint)primref->low)[3];
}

/* What references are sorted by: twice the centre, and the size. */
static inline vfloat rta_primref_key(const struct rta_box *primref)
{
	return vxyz(primref->low) + primref->high;
}

#endif
