// SPDX-License-Identifier: MIT
#include "soft/candidates.h"

/* Puts @hit in the place of heap[@at], or as far below it as it belongs. */
static void sift_down(struct rta_hit *heap, uint32_t count, uint32_t at, struct rta_hit hit)
{
	for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && key_before(&heap[child], &heap[child + 1]))
			child++;
		if (!key_before(&hit, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = hit;
}

static void make_heap(struct rta_candidates *list)
{
	for (uint32_t at = list->count / 2; at--;)
		sift_down(list->hits, list->count, at, list->hits[at]);
}

const struct rta_hit *rta_candidates_add(struct rta_candidates *list, const struct rta_hit *hit)
{
	if (list->count < list->room) {
		list->hits[list->count++] = *hit;
		if (list->count < list->room)
			return NULL;
		make_heap(list);
	} else if (key_before(hit, &list->hits[0])) {
		sift_down(list->hits, list->count, 0, *hit);
	}
	return &list->hits[0];
}

static void sort(struct rta_candidates *list)
{
	if (list->count < list->room)
		make_heap(list);
	for (uint32_t end = list->count; end-- > 1;) {
		struct rta_hit displaced = list->hits[end];

		list->hits[end] = list->hits[0];
		sift_down(list->hits, end, 0, displaced);
	}
}

void rta_candidates_finish(struct rta_candidates *list, bool end_at_opaque)
{
	sort(list);
	for (uint32_t i = 0; end_at_opaque && i < list->count; i++)
		if (list->hits[i].status == RTA_HIT_TRIANGLE)
			list->count = i + 1;
	memset(&list->hits[list->count], 0, (list->room - list->count) * sizeof(*list->hits));
}
