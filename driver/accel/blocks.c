// SPDX-License-Identifier: MIT
/* The links between a tree's blocks: writing them from a shape, and reading the shape back. */
#include "accel/pairs.h"
#include "accel/shape.h"
#include "base/formats.h"

#define LOOK_AHEAD 24

struct layout {
	const struct rta_fork *fork;
	const uint32_t *id, *last_id;
	const struct rta_seed *seeds;
	struct rta_node *next; /* the first free block */
};

static void place_leaf(struct layout *layout)
{
	const uint32_t *id = layout->id++;

	if (!layout->seeds) {
		((struct rta_instance_leaf *)layout->next)->index = *id;
		layout->next += 2;
		return;
	}
	if (layout->last_id - id > LOOK_AHEAD)
		__builtin_prefetch(&layout->seeds[id[LOOK_AHEAD]]);
	memcpy((char *)++layout->next - sizeof(struct rta_seed), &layout->seeds[*id],
	       sizeof(struct rta_seed));
}

/* Depth first, so that a subtree is one stretch of memory. */
static void place_children(struct layout *layout, struct rta_node *node)
{
	struct rta_fork fork = *layout->fork++;
	struct rta_node *children = layout->next;

	*node = (struct rta_node){
		.link = children - node,
		.first_leaf = fork.leaves ? fork.inner : fork.inner - 1,
		.last_leaf = fork.leaves ? fork.inner + fork.leaves - 1 : 0,
	};
	layout->next += fork.inner;
	for (unsigned int i = 0; i < fork.leaves; i++)
		place_leaf(layout);
	for (unsigned int i = 0; i < fork.inner; i++)
		place_children(layout, &children[i]);
}

struct rta_image *rta_shape_lay_out(const struct rta_shape *shape, const struct rta_job *job,
				    const struct rta_seed *seeds)
{
	struct rta_image header = job->header, *image;
	struct layout layout = {
		.fork = shape->forks,
		.id = shape->leaves,
		.last_id = shape->leaves + shape->leaf_count,
		.seeds = seeds,
	};

	header.node_count = shape->node_count;
	header.leaf_count = shape->leaf_count;
	rta_prefault(job->dest, rta_image_settle_size(&header));
	image = rta_image_start(job->dest, &header);
	layout.next = rta_image_root(image);

	if (shape->node_count) {
		place_children(&layout, layout.next++);
	} else if (shape->leaf_count) {
		place_leaf(&layout);
	} else if (image->type == RTA_BOTTOM_LEVEL) {
		memset(layout.next, 0, 2 * sizeof(*layout.next));
		layout.next->link = 1;
	}
	return image;
}

static void walk_node(const struct rta_node *node, size_t leaf_blocks, struct rta_walker *walker)
{
	const struct rta_node *children = node + node->link;
	unsigned int inner = rta_node_inner(node), leaves = rta_node_children(node) - inner;

	if (walker->node)
		walker->node(walker, (struct rta_fork){ inner, leaves });
	for (unsigned int i = 0; i < leaves; i++)
		walker->leaf(walker, children + inner + i * leaf_blocks);
	for (unsigned int i = 0; i < inner; i++)
		walk_node(&children[i], leaf_blocks, walker);
}

void rta_walk(const struct rta_image *image, struct rta_walker *walker)
{
	if (image->node_count)
		walk_node(rta_image_root(image), rta_leaf_blocks(image), walker);
	else if (image->leaf_count)
		walker->leaf(walker, rta_image_root(image));
}
