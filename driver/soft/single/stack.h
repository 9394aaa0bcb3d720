/* SPDX-License-Identifier: MIT */
/* The stack of one ray: the children that it has hit and not yet visited. */
#ifndef RTA_SOFT_SINGLE_STACK_H
#define RTA_SOFT_SINGLE_STACK_H

#include "soft/vector/vector.h"

/*
 * An entry is one number that sorts children by the depth at which the ray enters them.
 * Its high half, the key, is that depth as the bits of a float. The key's lowest bits are
 * replaced by how many more nodes the path may have before a leaf.
 */
typedef int64_t stack_entry;

#define KEY_LEVELS 0x1f
#define ENTRY_LEAF 0x80000000u /* below this is the child's block */

static always_inline int32_t entry_key(stack_entry entry)
{
	return (int32_t)(entry >> 32);
}

static always_inline uint32_t entry_block(stack_entry entry)
{
	return (uint32_t)entry & ~ENTRY_LEAF;
}

/* The greatest key of a child that the ray enters no later than @depth. */
static always_inline int32_t last_key(float depth)
{
	int32_t bits;

	memcpy(&bits, &depth, sizeof(bits));
	return MAX(bits, 0) | KEY_LEVELS;
}

/* What follows from a node's first_leaf and last_leaf, by the six bits that hold both. */
/* NOLINTBEGIN(misc-redundant-expression): the two are equal in some rows. */
#define SLOTS_OF(first, last)                                                            \
	{                                                                                \
		((2 << (first)) - 1) | ((2 << (last)) - 1), (first) + ((first) > (last)) \
	}
#define SLOTS_UP_TO(last)                                                           \
	SLOTS_OF(0, last), SLOTS_OF(1, last), SLOTS_OF(2, last), SLOTS_OF(3, last), \
		SLOTS_OF(4, last), SLOTS_OF(5, last), SLOTS_OF(6, last), SLOTS_OF(7, last)

static const struct node_slots {
	uint8_t used, inner; /* the set of children, and rta_node_inner() */
} rta_soft_node_slots[64] = { SLOTS_UP_TO(0), SLOTS_UP_TO(1), SLOTS_UP_TO(2), SLOTS_UP_TO(3),
			      SLOTS_UP_TO(4), SLOTS_UP_TO(5), SLOTS_UP_TO(6), SLOTS_UP_TO(7) };
/* NOLINTEND(misc-redundant-expression) */

static always_inline const struct node_slots *slots_of(const struct rta_node *node)
{
	return &rta_soft_node_slots[((const uint8_t *)node)[sizeof(*node) - 1] >> 2];
}

/* The children of a node, as far as their entries need them. */
struct children {
	uint32_t first, inner, levels;
	unsigned int hit;
};

/* The low half of a child's entry. An instance takes two blocks. */
static always_inline uint32_t child_link(const struct children *children, uint32_t child,
					 bool in_tlas)
{
	uint32_t leaf_number = child - children->inner;

	return (~leaf_number & ENTRY_LEAF) |
	       (children->first + child + (in_tlas && child > children->inner ? leaf_number : 0));
}

/* Takes the lowest child out of the set that was hit. */
static always_inline stack_entry next_entry(struct children *children, const vfloat *depths,
					    bool in_tlas)
{
	uint32_t child = __builtin_ctz(children->hit), key;

	children->hit &= children->hit - 1;
	memcpy(&key, (const float *)depths + child, sizeof(key));
	key = (key & ~KEY_LEVELS) | children->levels;
	return (stack_entry)((uint64_t)key << 32 | child_link(children, child, in_tlas));
}

/* Returns the nearest child that was hit, and pushes the others with the nearer ones on top. */
static always_inline stack_entry order_children(struct children *children, const vfloat *depths,
						bool in_tlas, stack_entry **top)
{
	stack_entry nearest, *start = *top;

	/* An only child needs no depth, so its block can be fetched sooner. */
	if (rta_at_most_one(children->hit))
		return (stack_entry)children->levels << 32 |
		       child_link(children, __builtin_ctz(children->hit), in_tlas);
	nearest = next_entry(children, depths, in_tlas);

	while (children->hit) {
		stack_entry other = next_entry(children, depths, in_tlas),
			    farther = MAX(nearest, other);
		stack_entry *place = (*top)++;

		nearest = MIN(nearest, other);
		for (; place > start; place--) {
			stack_entry below = place[-1];

			*place = MIN(below, farther);
			farther = MAX(below, farther);
		}
		*place = farther;
	}
	return nearest;
}

#endif
