/* SPDX-License-Identifier: MIT */
/* The blocks that a packet of occlusion rays has yet to visit, in any order. */
#ifndef RTA_SOFT_LANES_WORKLIST_H
#define RTA_SOFT_LANES_WORKLIST_H

#include "soft/lanes/subpacket.h"

#define WORKLIST_ROOM 96

/* Each block comes with the two halves of the set of rays that hit its box. */
struct worklist {
	uint32_t blocks[WORKLIST_ROOM + 2 * CHILD_ROOM], halves[2][WORKLIST_ROOM + 2 * CHILD_ROOM];
	size_t count;
};

static always_inline void add_work(struct worklist *list, vint blocks, vint low, vint high,
				   vmask children)
{
	vi_store(&list->blocks[list->count], vi_compress(blocks, mask_bits(children)));
	vi_store(&list->halves[0][list->count], vi_compress(low, mask_bits(children)));
	vi_store(&list->halves[1][list->count], vi_compress(high, mask_bits(children)));
	list->count += __builtin_popcount(mask_bits(children));
}

static always_inline ray_set rays_of_work(const struct worklist *list, size_t at)
{
	return (ray_set)list->halves[1][at] << 32 | list->halves[0][at];
}

static always_inline void list_children(const struct rta_node *node, uint32_t block,
					const struct child_rays *hits, bool in_tlas,
					struct worklist *nodes, struct worklist *leaves)
{
	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vint low = vi_load(&hits->halves[0][i]), high = vi_load(&hits->halves[1][i]);
		vint child = vi_lane_numbers() + i, blocks = child + (int32_t)(block + node->link);
		vint leaf_number = child - (int32_t)rta_node_inner(node);
		vmask hit = ~vi_equal(low | high, vi_all(0)) &
			    vi_less(child, vi_all((int32_t)rta_node_children(node)));
		vmask is_node = vi_less(leaf_number, vi_all(0));

		add_work(nodes, blocks, low, high, hit & is_node);
		add_work(leaves, in_tlas ? blocks + leaf_number : blocks, low, high,
			 hit & ~is_node);
	}
}

#endif
