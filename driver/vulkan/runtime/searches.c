/* SPDX-License-Identifier: MIT */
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
	struct rta_trace_desc desc;
	GArray *rays, *waiters;
};

void free_batch(void *item)
{
	struct ray_batch *batch = item;

	g_array_unref(batch->rays);
	g_array_unref(batch->waiters);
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
		.rays = g_array_new(false, false,
				    candidates ? sizeof(struct rta_cursor_ray) :
						 sizeof(struct rta_long_ray)),
		.waiters = g_array_new(false, false, sizeof(struct waiter)),
	};
	g_ptr_array_add(runtime->batches, added);
	return added;
}

static bool is_trace_call(const struct frame *frame)
{
	return (frame->request & ((1 << REQUEST_BITS) - 1)) == REQUEST_TRACE;
}

static struct rta_ray_options trace_options(const struct pipeline *pipeline,
					    const struct search *search)
{
	struct rta_ray_options options = {
		.flags = search->flags | pipeline->ray_flags,
		.mask = search->mask,
		.contribution = search->record_offset,
		.multiplier = search->record_stride,
	};

	/* A ray with both would be invalid, though its shader did nothing wrong. */
	if (pipeline->ray_flags & RTA_RAY_SKIP_TRIANGLES)
		options.flags &= ~CULL_FACING_TRIANGLES;
	return options;
}

void queue_search(struct runtime *runtime, struct frame *frame, struct search *search,
		  enum rta_hit_format format)
{
	struct ray_batch *batch = find_batch(runtime, search->tlas, format);
	/* A long ray is the start of a cursor ray. */
	struct rta_cursor_ray ray = { .ray = search->ray,
				      .options = { .flags = search->flags, .mask = search->mask } };
	const struct waiter waiter = { frame, search };

	if (is_trace_call(frame))
		ray.options = trace_options(runtime->launch->pipeline, search);
	if (search->state != SEARCH_NEW)
		ray.cursor = search->cursor;
	search->state = SEARCH_UNDER_WAY;
	g_array_append_vals(batch->rays, &ray, 1);
	g_array_append_vals(batch->waiters, &waiter, 1);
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
	/* Rays may come back to this batch while its hits are handed out. */
	g_autofree struct waiter *waiters =
		g_memdup2(batch->waiters->data, batch->waiters->len * sizeof(*waiters));
	struct rta_trace_desc desc = batch->desc;
	g_autofree void *hits = NULL;
	struct rta_error error;

	desc.count = batch->rays->len;
	hits = g_malloc(rta_hits_size(&desc));
	if (rta_trace(runtime->device->rta, &desc, batch->rays->data, hits, &error))
		runtime_fail(runtime, "tracing the TLAS at 0x%" PRIx64 ": %s", desc.scene,
			     error.message);
	g_array_set_size(batch->rays, 0);
	g_array_set_size(batch->waiters, 0);

	for (uint32_t i = 0; i < desc.count && !runtime->device->lost; i++) {
		const struct waiter *ahead = &waiters[MIN(i + PREFETCH_DISTANCE, desc.count - 1)];
		const struct waiter *nearer =
			&waiters[MIN(i + PREFETCH_DISTANCE / 2, desc.count - 1)];
		const struct rta_hit hit = hit_at(&desc, hits, i);

		__builtin_prefetch(ahead->frame);
		__builtin_prefetch(ahead->search);
		__builtin_prefetch(&ahead->search->committed.type);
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
		while (batch->rays->len && !runtime->device->lost)
			trace_batch(runtime, batch);
}
