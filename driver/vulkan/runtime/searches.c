// SPDX-License-Identifier: MIT
/* Gathers rays into a batch for each TLAS and hit format, and has the rtaccel device trace them. */
#include <inttypes.h>

#include "vulkan/runtime/runtime.h"

#define CULL_FACING_TRIANGLES \
	(RTA_RAY_CULL_BACK_FACING_TRIANGLES | RTA_RAY_CULL_FRONT_FACING_TRIANGLES)

struct waiter {
	struct frame *frame;
	struct search *search;
};

struct ray_batch {
	struct rta_trace_desc desc; /* whose count is that of the rays so far */
	uint32_t capacity;
	void *rays; /* long ones, or those with a cursor if it asks for candidates */
	struct waiter *waiters;
};

void free_batch(void *item)
{
	struct ray_batch *batch = item;

	g_free(batch->rays);
	g_free(batch->waiters);
	g_free(batch);
}

bool can_meet_candidates(const struct device *device, uint32_t flags, bool triangles, bool aabbs)
{
	if (aabbs && device->has_aabbs && !(flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES))
		return true;
	if (!triangles || flags & (RTA_RAY_FORCE_OPAQUE | RTA_RAY_CULL_NON_OPAQUE))
		return false;
	return device->has_non_opaque || flags & RTA_RAY_FORCE_NON_OPAQUE;
}

static struct ray_batch *find_batch(struct runtime *runtime, rta_address tlas,
				    enum rta_hit_format format)
{
	bool candidates = format == RTA_HITS_CANDIDATES;
	struct ray_batch *added;

	for_each(struct ray_batch, batch, runtime->batches)
		if (batch->desc.scene == tlas && batch->desc.hit_format == format)
			return batch;
	added = g_new(struct ray_batch, 1);
	*added = (struct ray_batch){
		.desc = { .scene = tlas,
			  .ray_format = candidates ? RTA_RAYS_CURSOR : RTA_RAYS_LONG,
			  .hit_format = format,
			  .candidates = candidates },
	};
	g_ptr_array_add(runtime->batches, added);
	return added;
}

static bool is_trace_call(const struct frame *frame)
{
	return frame_request(frame) == REQUEST_TRACE;
}

static struct rta_ray_options trace_options(const struct pipeline *pipeline,
					    const struct search *search)
{
	struct rta_ray_options options = {
		.flags = search->flags | pipeline->ray_flags,
		.mask = search->options.mask,
		.contribution = search->options.record_offset,
		.multiplier = search->options.record_stride,
	};

	/* A ray with both would be invalid, though its shader did nothing wrong. */
	if (pipeline->ray_flags & RTA_RAY_SKIP_TRIANGLES)
		options.flags &= ~CULL_FACING_TRIANGLES;
	return options;
}

static void grow_batch(struct ray_batch *batch)
{
	batch->capacity = MAX(2 * batch->capacity, 16);
	batch->rays = g_realloc_n(batch->rays, batch->capacity, sizeof(struct rta_cursor_ray));
	batch->waiters = g_renew(struct waiter, batch->waiters, batch->capacity);
}

void queue_search(struct runtime *runtime, struct frame *frame, struct search *search,
		  enum rta_hit_format format)
{
	struct ray_batch *batch = find_batch(runtime, search->tlas, format);
	struct rta_ray_options options = { .flags = search->flags, .mask = search->options.mask };
	uint32_t index = batch->desc.count++;

	if (index == batch->capacity)
		grow_batch(batch);
	if (is_trace_call(frame))
		options = trace_options(runtime->launch->pipeline, search);
	if (format != RTA_HITS_CANDIDATES) {
		((struct rta_long_ray *)batch->rays)[index] =
			(struct rta_long_ray){ search->ray, options };
	} else {
		struct rta_cursor_ray *ray = (struct rta_cursor_ray *)batch->rays + index;

		*ray = (struct rta_cursor_ray){ .ray = search->ray, .options = options };
		if (search->state != SEARCH_NEW)
			ray->cursor = search->cursor;
	}
	search->state = SEARCH_UNDER_WAY;
	batch->waiters[index] = (struct waiter){ frame, search };
}

static struct rta_hit hit_at(const struct rta_trace_desc *desc, const void *hits, uint32_t index)
{
	if (desc->hit_format != RTA_HITS_OCCLUSION)
		return ((const struct rta_hit *)hits)[index];
	if (((const uint8_t *)hits)[index / 8] >> index % 8 & 1)
		return (struct rta_hit){ .status = RTA_HIT_TRIANGLE };
	return (struct rta_hit){ .status = RTA_MISS };
}

static void trace_batch(struct runtime *runtime, struct ray_batch *batch)
{
	const struct rta_trace_desc desc = batch->desc;
	const struct waiter *waiters = batch->waiters;
	g_autofree void *hits = g_malloc(rta_hits_size(&desc));
	struct rta_error error;

	if (rta_trace(runtime->device->rta, &desc, batch->rays, hits, &error))
		runtime_fail(runtime, "tracing the TLAS at 0x%" PRIx64 ": %s", desc.scene,
			     error.message);

	/*
	 * A ray may come back to this batch, where it takes the place of one that has been
	 * answered.
	 */
	batch->desc.count = 0;
	for (uint32_t i = 0; i < desc.count && !runtime->device->lost; i++) {
		const struct waiter *ahead = &waiters[MIN(i + PREFETCH_DISTANCE, desc.count - 1)];
		const struct waiter *nearer =
			&waiters[MIN(i + PREFETCH_DISTANCE / 2, desc.count - 1)];
		const struct rta_hit hit = hit_at(&desc, hits, i);

		__builtin_prefetch(ahead->frame);
		__builtin_prefetch(ahead->search);
		__builtin_prefetch(&ahead->search->committed.kind);
		if (desc.candidates) {
			__builtin_prefetch(&ahead->search->cursor);
			__builtin_prefetch(&ahead->search->candidate.kind);
		}
		__builtin_prefetch(
			at_offset(runtime, ROUND_UP(nearer->frame->outgoing + 1, CACHE_LINE)));
		if (is_trace_call(waiters[i].frame))
			continue_trace(runtime, waiters[i].frame, &hit);
		else
			continue_query(runtime, waiters[i].frame, waiters[i].search, &hit);
	}
}

void trace_batches(struct runtime *runtime)
{
	for_each(struct ray_batch, batch, runtime->batches)
		while (batch->desc.count && !runtime->device->lost)
			trace_batch(runtime, batch);
}
