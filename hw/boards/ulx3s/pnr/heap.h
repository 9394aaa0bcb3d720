/* SPDX-License-Identifier: MIT */
/* A binary heap of numbered items, with the cheapest on top. */
#ifndef PNR_HEAP_H
#define PNR_HEAP_H

#include "util.h"

struct heap_entry {
	float cost;
	int item;
};

struct heap {
	struct heap_entry *entries;
	int count, room;
};

static inline void heap_push(struct heap *heap, float cost, int item)
{
	int i = heap->count++;

	if (heap->count > heap->room) {
		heap->room = 2 * heap->count;
		heap->entries =
			or_exit(realloc(heap->entries, heap->room * sizeof(*heap->entries)));
	}
	for (; i && heap->entries[(i - 1) / 2].cost > cost; i = (i - 1) / 2)
		heap->entries[i] = heap->entries[(i - 1) / 2];
	heap->entries[i] = (struct heap_entry){ cost, item };
}

static inline struct heap_entry heap_pop(struct heap *heap)
{
	struct heap_entry *entries = heap->entries, top = entries[0], last = entries[--heap->count];
	int i = 0;

	for (int child = 1; child < heap->count; child = 2 * i + 1) {
		child += entries[child + 1].cost < entries[child].cost;
		if (entries[child].cost >= last.cost)
			break;
		entries[i] = entries[child];
		i = child;
	}
	entries[i] = last;
	return top;
}

#endif
