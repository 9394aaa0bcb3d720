// SPDX-License-Identifier: MIT
#include "soft/single/candidates.h"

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

/* Searching all of a long list for each hit would take quadratic time. */
#define MAX_SEARCHED 32

static bool seen_before(const struct rta_candidates *list, const struct rta_hit *hit)
{
	for (uint32_t i = 0; i < MIN(list->count, MAX_SEARCHED); i++)
		if (same_key(&list->hits[i], hit))
			return true;
	return false;
}

const struct rta_hit *rta_candidates_add(struct rta_candidates *list, const struct rta_hit *hit)
{
	if (seen_before(list, hit))
		return NULL;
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

bool rta_candidates_finish(struct rta_candidates *list, bool end_at_opaque)
{
	bool complete = list->count < list->room, ended = false;
	uint32_t kept = 0;

	sort(list);
	for (uint32_t i = 0; i < list->count && !ended; i++) {
		if (!kept || !same_key(&list->hits[kept - 1], &list->hits[i]))
			list->hits[kept++] = list->hits[i];
		ended = end_at_opaque && list->hits[i].status == RTA_HIT_TRIANGLE;
	}
	list->count = kept;
	memset(&list->hits[kept], 0, (list->room - kept) * sizeof(*list->hits));
	return complete || ended || kept == list->room;
}
