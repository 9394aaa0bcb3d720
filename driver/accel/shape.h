/* SPDX-License-Identifier: MIT */
/* The shape of an 8-wide tree: from boxes to a shape, and from a shape to blocks. */
#ifndef RTA_ACCEL_SHAPE_H
#define RTA_ACCEL_SHAPE_H

#include "accel/inputs.h"

struct rta_fork {
	uint8_t inner, leaves; /* a node's children of each kind */
};

/* Nodes come depth first, each before its children. Leaves come in the order of their nodes. */
struct rta_shape {
	struct rta_fork *forks;
	uint32_t *leaves; /* their ids */
	uint32_t node_count, leaf_count;
};

/* A leaf to be is its box, with its id in the low corner's last lane and its size in the high's. */
static inline struct rta_box rta_make_item(struct rta_box box, uint32_t id)
{
	vuint low = (vuint)box.low;

	low[3] = id;
	box.high[3] = vsum3(box.high - box.low);
	return (struct rta_box){ (vfloat)low, box.high };
}

static inline uint32_t rta_item_id(const struct rta_box *item)
{
	return ((vuint)item->low)[3];
}

/*
 * Finds a shape within the depth and node budget of the job's header. It may
 * reorder @items. Release @shape whether or not this fails.
 */
int rta_shape_build(struct rta_shape *shape, const struct rta_job *job, struct rta_box *items,
		    uint32_t count);
void rta_shape_release(struct rta_shape *shape);

/* What the last bytes of a bottom level's leaf start as. The rest follows from them. */
struct rta_seed;

/*
 * Starts the job's image and writes its links. A leaf gets only the seed that its
 * id selects or, in a top level, that id as its index.
 */
struct rta_image *rta_shape_lay_out(const struct rta_shape *shape, const struct rta_job *job,
				    const struct rta_seed *seeds);

/* Both functions take @count leaves that lie side by side. */
struct rta_filler {
	/* Prefetches what they will need. It may be NULL. */
	void (*announce)(const void *context, const void *leaves, unsigned int count);

	/* Writes them and gives their boxes, which may be empty. */
	void (*fill)(const void *context, void *leaves, unsigned int count, struct rta_box *boxes);
	const void *context;
};

/* Fills every leaf, fits the nodes around them and sets the image's bounds. */
void rta_fit(struct rta_image *image, struct rta_pool *pool, struct rta_filler filler);

struct rta_walker {
	void (*node)(struct rta_walker *walker, struct rta_fork fork); /* may be NULL */
	void (*leaf)(struct rta_walker *walker, const void *leaf);
};

/* Visits an image's nodes and leaves in the order of its shape. */
void rta_walk(const struct rta_image *image, struct rta_walker *walker);

#endif
