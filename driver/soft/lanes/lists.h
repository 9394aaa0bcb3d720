/* SPDX-License-Identifier: MIT */
/*
 * Lists of candidates in a stream. A ray keeps the first K that it has found, in key order. Once
 * no later one could join them, the last becomes its far limit, as a closest hit would.
 */
#ifndef RTA_SOFT_LANES_LISTS_H
#define RTA_SOFT_LANES_LISTS_H

#include "soft/lanes/slots.h"
#include "soft/lanes/triangles.h"
#include "soft/single/candidates.h"

/*
 * Gives ray @index its cursor. A tmin just before that culls what earlier passes have listed, and
 * changes the keys of only those AABBs that are before the cursor anyway. False if it is invalid.
 */
static always_inline bool start_at_cursor(const struct rta_soft_job *job, uint32_t index,
					  struct list *list, float *tmin)
{
	const struct rta_cursor_ray *ray = (const struct rta_cursor_ray *)job->rays + index;
	int32_t bits;
	float before;

	list->cursor = ray->cursor;
	if (ray->cursor.status == RTA_MISS)
		return true;
	list->cursor.t = rta_flush(ray->cursor.t);
	memcpy(&bits, &list->cursor.t, sizeof(bits));
	bits = MAX(bits, 1) - 1;
	memcpy(&before, &bits, sizeof(before));
	*tmin = greater(before, *tmin);
	return list->cursor.t >= 0 && *tmin <= ray->ray.tmax;
}

/* Empties the lists of new rays. Returns those that can stay in the stream. */
static always_inline vmask start_lists(struct stream *stream, const struct batch *batch,
				       struct rays *rays)
{
	const struct rta_soft_job *job = stream->job;
	unsigned int valid = ALL_LANES;
	float tmin[LANES];

	memcpy(tmin, &rays->tmin, sizeof(tmin));
	for_each_bit(lane, batch->live) {
		struct slot *slot = slot_at(stream, batch->slots[lane]);

		slot->list = (struct list){
			.hits = &stream->listed[(slot - stream->slots) * job->candidates],
			.tmax = rays->tmax[lane],
		};
		if (job->ray_format == RTA_RAYS_CURSOR &&
		    !start_at_cursor(job, slot->ray, &slot->list, &tmin[lane]))
			valid &= ~(1u << lane);
	}
	memcpy(&rays->tmin, tmin, sizeof(tmin));
	return mask_from_bits(valid);
}

static always_inline bool is_after_cursor(const struct list *list, const struct rta_hit *hit)
{
	struct rta_hit cursor;

	if (likely(hit->t > list->cursor.t) || list->cursor.status == RTA_MISS)
		return true;
	memcpy(&cursor, &list->cursor, sizeof(list->cursor));
	return key_before(&cursor, hit);
}

/* Returns whether the list has a new far limit. A triangle in several leaves is listed once. */
static always_inline bool insert_hit(const struct rta_soft_job *job, struct list *list,
				     const struct rta_hit *hit)
{
	const bool opaque_ends = job->hit_format == RTA_HITS_CANDIDATES;
	struct rta_hit *hits = list->hits, carried = *hit;
	uint32_t at = list->count;

	while (at && key_before(hit, &hits[at - 1]))
		at--;
	if ((at == list->count && list->closed) || (at && same_key(&hits[at - 1], hit)))
		return false;
	if (opaque_ends && hit->status == RTA_HIT_TRIANGLE)
		list->count = at;
	for (; at < list->count; at++) {
		const struct rta_hit displaced = hits[at];

		hits[at] = carried;
		carried = displaced;
	}
	if (at < job->candidates)
		hits[list->count++] = carried;
	list->closed = list->count == job->candidates ||
		       (opaque_ends && carried.status == RTA_HIT_TRIANGLE);
	return list->closed;
}

/* Adds @hits to the lists of the rays in @lanes. Returns those with a new limit in @fars. */
static always_inline unsigned int list_hits(struct stream *stream, const struct batch *batch,
					    const union hits *hits, vmask lanes, bool triangles,
					    float fars[LANES])
{
	unsigned int shortened = 0;
	struct rta_hit rows[LANES];
	uint32_t numbers[LANES];

	vi_store(numbers, vi_lane_numbers());
	store_rows(hits->row, (char *)rows, numbers, sizeof(*rows));
	for_each_bit(lane, mask_bits(lanes) & batch->live) {
		struct list *list = &slot_at(stream, batch->slots[lane])->list;

		if ((triangles && rows[lane].t >= list->tmax) ||
		    !is_after_cursor(list, &rows[lane]) ||
		    !insert_hit(stream->job, list, &rows[lane]))
			continue;
		fars[lane] = list->hits[list->count - 1].t;
		shortened |= 1u << lane;
	}
	return shortened;
}

/* Tests the triangle leaf of each ray, and adds to @fallback. It returns as list_hits() does. */
static always_inline unsigned int list_triangles(struct stream *stream, const struct batch *batch,
						 const union leaf_rays *leaf_rays,
						 const union triangle_leaves *leaves,
						 float fars[LANES], vmask *fallback)
{
	const struct leaf_ids *ids = &leaves->ids;
	struct maybe_hits maybe_hits;
	unsigned int shortened = 0;
	struct vertices vertex[4];

	shear_leaves(leaf_rays, leaves, vertex);
	maybe_hits = filter_leaves(vertex, ids);
	do {
		struct intersections intersections;
		struct vertices corner[3];
		union hits hits;
		vmask lanes, front;

		lanes = maybe_hits.first | maybe_hits.second;
		order_corners(vertex, ids->corners, maybe_hits.second, corner);
		intersections = intersect_triangles(leaf_rays, corner, lanes);
		*fallback |= lanes & ~intersections.in_range;
		front = faces_front(leaf_rays, &intersections);
		hits = make_hits(leaf_rays, &intersections, front,
				 vi_select(maybe_hits.second, ids->primitive[1], ids->primitive[0]),
				 ids->geometry_and_flags);
		mark_candidates(&hits, leaf_rays->rules, ids->geometry_and_flags);
		lanes &= intersections.in_range & intersections.inside &
			 v_less(leaf_rays->tmin, hits.t);
		if (unlikely(mask_bits(has_flag(leaf_rays->rules, CULLING_FLAGS))))
			lanes &= ~culled_by_rules(leaf_rays->rules, ids->geometry_and_flags, front);
		shortened |= list_hits(stream, batch, &hits, lanes, true, fars);
		maybe_hits = (struct maybe_hits){ maybe_hits.first & maybe_hits.second, NO_LANES };
	} while (unlikely(mask_bits(maybe_hits.first)));
	return shortened;
}

/* Writes the records of a ray that is done: its list, and then misses. */
static always_inline void store_list(const struct rta_soft_job *job, const struct slot *slot)
{
	struct rta_hit *records = (struct rta_hit *)job->hits + (size_t)slot->ray * job->candidates;

	for (uint32_t i = 0; i < job->candidates; i++) {
		const int32_t kept = -(i < slot->list.count);
		row_of_words record;

		memcpy(&record, &slot->list.hits[i], sizeof(record));
		record &= kept;
		memcpy(&records[i], &record, sizeof(record));
	}
}

/* The same in a job that counts. A full list may have left hits out. */
static always_inline void store_count(struct stream *stream, const struct slot *slot)
{
	if (unlikely(slot->list.closed))
		trace_singly(stream->job, slot->ray, slot->ray + 1, stream->report);
	else
		((uint32_t *)stream->job->hits)[slot->ray] = slot->list.count;
}

#endif
