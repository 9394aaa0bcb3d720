/* SPDX-License-Identifier: MIT */
/* A node for constructed BVHs. */
#ifndef TESTS_SUPPORT_CUBE_NODE_H
#define TESTS_SUPPORT_CUBE_NODE_H

#include <string.h>

#include <rtaccel/abi.h>

/* Each child fills the cube from 1 to 2. */
static inline struct rta_node cube_node(uint32_t link, uint32_t first_leaf, uint32_t last_leaf)
{
	const uint32_t one_with_shift = 0x3f800000 | 15;
	struct rta_node node = { .link = link, .first_leaf = first_leaf, .last_leaf = last_leaf };

	for (int axis = 0; axis < 3; axis++) {
		memcpy(&node.origin[axis], &one_with_shift, sizeof(float));
		memset(node.planes[axis][1], 255, RTA_NODE_WIDTH);
	}
	return node;
}

#endif
