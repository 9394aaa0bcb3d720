/* SPDX-License-Identifier: MIT */
/*
 * The topology of an 8-wide BVH: which node has which children, without any box. It is what a
 * build decides and what the serialized form keeps.
 */
#ifndef RTA_ACCEL_TOPOLOGY_H
#define RTA_ACCEL_TOPOLOGY_H

#include "accel/job.h"
#include "accel/primref.h"

struct rta_child_counts {
	uint8_t inner, leaves;
};

/* Nodes come depth first, each before its children. Leaves come in the order of their nodes. */
struct rta_topology {
	struct rta_child_counts *nodes;
	uint32_t *leaves; /* their ids */
	uint32_t node_count, leaf_count;
};

/* Replaces each leaf, which so far is an index into @primrefs, by that primref's id. */
int rta_topology_take_ids(struct rta_topology *topology, struct rta_job *job,
			  const struct rta_box *primrefs);

/*
 * Opens the job's output, and writes the image's header and the links between its blocks. In a
 * TLAS a leaf's id is its instance's index. In a BLAS it selects one of @tails, which are 16 bytes
 * each and become the end of the leaf's block. rta_refit() then writes the rest.
 */
int rta_topology_lay_out(const struct rta_topology *topology, struct rta_job *job,
			 const void *tails);

struct rta_visitor {
	void (*node)(struct rta_visitor *visitor, struct rta_child_counts counts); /* may be NULL */
	void (*leaf)(struct rta_visitor *visitor, const void *leaf);
};

/* Visits an image's nodes and leaves in the order of its topology. */
void rta_topology_visit(const struct rta_image *image, struct rta_visitor *visitor);

#endif
