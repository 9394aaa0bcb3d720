// SPDX-License-Identifier: MIT
/* The links between a BVH's blocks: writing them from a topology, and reading the topology back. */
#include "accel/topology.h"

#include "base/formats.h"

#define LOOK_AHEAD 24
#define ID_GRAIN 16384
#define TAIL_SIZE 16

struct id_lookup {
	uint32_t *leaves;
	const struct rta_box *primrefs;
};

static int look_up_ids(void *context, const struct rta_chunk *chunk)
{
	const struct id_lookup lookup = *(struct id_lookup *)context;

	for (uint32_t i = chunk->begin; i < chunk->end; i++)
		lookup.leaves[i] = rta_primref_id(&lookup.primrefs[lookup.leaves[i]]);
	return 0;
}

int rta_topology_take_ids(struct rta_topology *topology, struct rta_job *job,
			  const struct rta_box *primrefs)
{
	struct id_lookup lookup = { topology->leaves, primrefs };

	return rta_job_for_chunks(job, topology->leaf_count, ID_GRAIN, look_up_ids, &lookup);
}

struct layout {
	struct rta_job *job;
	const struct rta_child_counts *counts;
	const uint32_t *id, *last_id;
	const char *tails;
	struct rta_node *next; /* the first free block */
};

static void place_leaf(struct layout *layout)
{
	const uint32_t *id = layout->id++;

	if (!layout->tails) {
		((struct rta_instance_leaf *)layout->next)->index = *id;
		layout->next += 2;
		return;
	}
	if (layout->last_id - id > LOOK_AHEAD)
		__builtin_prefetch(layout->tails + (size_t)id[LOOK_AHEAD] * TAIL_SIZE);
	memcpy((char *)++layout->next - TAIL_SIZE, layout->tails + (size_t)*id * TAIL_SIZE,
	       TAIL_SIZE);
}

/* Blocks are placed depth first, so that each subtree is contiguous in memory. */
static void place_children(struct layout *layout, struct rta_node *node)
{
	struct rta_child_counts counts = *layout->counts++;
	struct rta_node *children = layout->next;

	*node = (struct rta_node){
		.link = children - node,
		.first_leaf = counts.leaves ? counts.inner : counts.inner - 1,
		.last_leaf = counts.leaves ? counts.inner + counts.leaves - 1 : 0,
	};
	layout->next += counts.inner;
	for (unsigned int i = 0; i < counts.leaves; i++)
		place_leaf(layout);
	for (unsigned int i = 0; i < counts.inner && !rta_job_cancelled(layout->job); i++)
		place_children(layout, &children[i]);
}

int rta_topology_lay_out(const struct rta_topology *topology, struct rta_job *job,
			 const void *tails)
{
	struct rta_image header = job->header, *image;
	struct layout layout = {
		.job = job,
		.counts = topology->nodes,
		.id = topology->leaves,
		.last_id = topology->leaves + topology->leaf_count,
		.tails = tails,
	};
	int ret;

	header.node_count = topology->node_count;
	header.leaf_count = topology->leaf_count;
	ret = rta_job_open_output(job, rta_image_compute_size(&header));
	if (ret)
		return ret;
	image = rta_image_start(job->output, &header);
	layout.next = rta_image_root(image);

	if (topology->node_count) {
		place_children(&layout, layout.next++);
	} else if (topology->leaf_count) {
		place_leaf(&layout);
	} else if (image->type == RTA_BOTTOM_LEVEL) {
		memset(layout.next, 0, 2 * sizeof(*layout.next));
		layout.next->link = 1;
	}
	return rta_job_poll(job);
}

static void visit_node(const struct rta_node *node, size_t leaf_blocks, struct rta_visitor *visitor)
{
	const struct rta_node *children = node + node->link;
	unsigned int inner = rta_node_inner(node), leaves = rta_node_children(node) - inner;

	if (visitor->node)
		visitor->node(visitor, (struct rta_child_counts){ inner, leaves });
	for (unsigned int i = 0; i < leaves; i++)
		visitor->leaf(visitor, children + inner + i * leaf_blocks);
	for (unsigned int i = 0; i < inner; i++)
		visit_node(&children[i], leaf_blocks, visitor);
}

void rta_topology_visit(const struct rta_image *image, struct rta_visitor *visitor)
{
	if (image->node_count)
		visit_node(rta_image_root(image), rta_leaf_blocks(image), visitor);
	else if (image->leaf_count)
		visitor->leaf(visitor, rta_image_root(image));
}
