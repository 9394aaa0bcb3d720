// SPDX-License-Identifier: MIT
/* The public point queries: their checks, and sharing a batch among the pool's threads. */
#include "points/queries.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/fpenv.h"
#include "points/order.h"
#include "points/search.h"

#define MIN_CHUNK 128
#define MIN_ORDERED_POINTS 1024
#define CHUNKS_PER_THREAD 4

struct job {
	enum rta_point_query query;
	const struct rta_point_batch *batch;
	void *results;
	rta_find_closest *find_closest;
	rta_is_inside *is_inside;
	struct rta_host_scene scene;
	uint32_t chunk_size;
	atomic_int failure;
	_Atomic uint64_t next; /* the first point that no thread has taken */
};

/* Flushes point @index and its radius, and returns whether they are valid. */
static bool read_point(const struct job *job, uint64_t index, float point[3], float *radius)
{
	const struct rta_point_batch *batch = job->batch;
	vfloat given = vload3(&batch->points[3 * index]);

	vstore3(point, rta_flush_vector(given));
	if (job->query == RTA_QUERY_SIDE)
		*radius = 0;
	else if (batch->radius_count)
		*radius = rta_flush(batch->radii[batch->radius_count > 1 ? index : 0]);
	else
		*radius = INFINITY;
	return !vany3(vout_of_range(given)) && *radius >= 0;
}

/* A radius around @point that holds the point that was found before, but for rounding. */
static float reach_of(const struct rta_closest_point *previous, const float point[3])
{
	vfloat position = vload3(previous->position), offset = position - vload3(point);

	if (previous->status != RTA_POINT_FOUND)
		return INFINITY;
	return sqrtf(vsum3(offset * offset)) * 1.001f + vsum3(vabs(position)) * FLT_EPSILON;
}

/* @result starts as that of the point before. */
static void answer(const struct job *job, struct rta_point_scene *scene, uint64_t index,
		   struct rta_closest_point *result)
{
	float point[3], radius, reach;

	if (!read_point(job, index, point, &radius)) {
		*result = (struct rta_closest_point){ .distance = INFINITY,
						      .status = RTA_POINT_INVALID };
		return;
	}
	reach = reach_of(result, point);
	if (reach < radius)
		job->find_closest(scene, point, reach, result);
	if (reach >= radius || result->status != RTA_POINT_FOUND)
		job->find_closest(scene, point, radius, result);
	if (job->query == RTA_QUERY_CLOSEST)
		return;
	if (result->distance == 0) {
		result->side = RTA_SIDE_SURFACE;
	} else if (job->is_inside(scene, point)) {
		result->side = RTA_SIDE_INSIDE;
		result->distance = -result->distance;
	} else {
		result->side = RTA_SIDE_OUTSIDE;
	}
}

/* Returns false if a cancellation has ended the chunk, and may have spoilt its last result. */
static bool answer_chunk(const struct job *job, struct rta_point_scene *scene, uint64_t first,
			 uint32_t count, const struct rta_point_order *order)
{
	struct rta_closest_point result = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		uint64_t index = first + (order ? order->indices[i] : i);

		if (order && i + 1 < count)
			__builtin_prefetch(
				&job->batch->points[3 * (first + order->indices[i + 1])]);
		answer(job, scene, index, &result);
		if (is_cancelled(scene))
			return false;
		if (job->query == RTA_QUERY_SIDE)
			((uint8_t *)job->results)[index] = result.side;
		else
			((struct rta_closest_point *)job->results)[index] = result;
	}
	return true;
}

__attribute__((noinline)) static void work(void *context, unsigned int thread)
{
	struct job *job = context;
	const struct rta_point_batch *batch = job->batch;
	struct rta_point_scene scene = { &job->scene, .mask = batch->mask ? batch->mask : 0xff };
	struct rta_point_order *order = NULL;
	uint64_t first;

	(void)thread;
	if (job->chunk_size >= MIN_ORDERED_POINTS) {
		order = malloc(sizeof(*order));
		if (!order)
			job->failure = -ENOMEM;
	}
	while (!job->failure &&
	       (first = atomic_fetch_add(&job->next, job->chunk_size)) < batch->count) {
		uint32_t count = MIN(job->chunk_size, batch->count - first);

		if (order)
			rta_order_points(order, (const float(*)[3])batch->points + first, count);
		if (!answer_chunk(job, &scene, first, count, order))
			job->failure = -ECANCELED;
	}
	free(order);
}

/* Large chunks are ordered better, and small ones keep every thread busy to the end. */
static uint32_t choose_chunk_size(uint32_t count, unsigned int threads)
{
	uint32_t size = threads > 1 ? count / (threads * CHUNKS_PER_THREAD) + 1 : count;

	return MIN(MAX(size, MIN_CHUNK), RTA_MAX_ORDERED_POINTS);
}

static int check_batch(const struct job *job, struct rta_error *error)
{
	const struct rta_point_batch *batch = job->batch;
	const bool sides = job->query == RTA_QUERY_SIDE;
	const char *name = sides ? "sides" : "results";
	uint64_t size = batch->count * (uint64_t)(sides ? 1 : sizeof(struct rta_closest_point));
	uint64_t radius_count = sides ? 0 : batch->radius_count;

	for (size_t i = 0; i < ARRAY_SIZE(batch->reserved); i++) {
		if (batch->reserved[i])
			return rta_fail(error, -EINVAL, "reserved is not zero");
	}
	if (radius_count > 1 && radius_count != batch->count)
		return rta_fail(error, -EINVAL,
				"radius_count is %u, not 0, 1 or count, which is %u",
				batch->radius_count, batch->count);
	if (radius_count && !batch->radii)
		return rta_fail(error, -EINVAL, "radii is NULL");
	if (batch->count && !batch->points)
		return rta_fail(error, -EINVAL, "points is NULL");
	if (batch->count && !job->results)
		return rta_fail(error, -EINVAL, "%s is NULL", name);
	if (ranges_overlap((uintptr_t)job->results, size, (uintptr_t)batch->points,
			   batch->count * (uint64_t)sizeof(float[3])))
		return rta_fail(error, -EINVAL, "%s overlaps points", name);
	if (ranges_overlap((uintptr_t)job->results, size, (uintptr_t)batch->radii,
			   radius_count * sizeof(float)))
		return rta_fail(error, -EINVAL, "%s overlaps radii", name);
	return 0;
}

static void use_best_kernel(struct job *job)
{
#ifdef __x86_64__
	__builtin_cpu_init();
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
	    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
		job->find_closest = rta_find_closest_avx2;
		job->is_inside = rta_is_inside_avx2;
	}
#else
	(void)job;
#endif
}

int rta_query_points(struct rta_device *device, enum rta_point_query query, bool portable,
		     const struct rta_point_batch *batch, void *results, struct rta_error *error)
{
	struct job job = { .query = query,
			   .batch = batch,
			   .results = results,
			   .find_closest = rta_find_closest_portable,
			   .is_inside = rta_is_inside_portable };
	rta_fpenv saved;
	int ret = check_batch(&job, error);

	if (!ret)
		ret = rta_host_scene_open(&job.scene, device, batch->scene, error);
	if (ret)
		return ret;
	if (!portable)
		use_best_kernel(&job);
	job.chunk_size = choose_chunk_size(batch->count, rta_pool_threads(job.scene.pool));
	saved = rta_fpenv_enter();
	if (batch->count <= job.chunk_size)
		work(&job, 0);
	else
		rta_pool_offer(job.scene.pool, work, &job);
	rta_fpenv_leave(saved);
	rta_host_scene_close(&job.scene);
	if (job.failure == -ENOMEM)
		return rta_fail_memory(error);
	return job.failure ? rta_fail(error, -ECANCELED, "the query was cancelled") : 0;
}

int rta_closest_points(struct rta_device *device, const struct rta_point_batch *batch,
		       struct rta_closest_point *results, struct rta_error *error)
{
	return rta_query_points(device, RTA_QUERY_CLOSEST, false, batch, results, error);
}

int rta_classify_points(struct rta_device *device, const struct rta_point_batch *batch,
			uint8_t *sides, struct rta_error *error)
{
	return rta_query_points(device, RTA_QUERY_SIDE, false, batch, sides, error);
}

int rta_signed_distances(struct rta_device *device, const struct rta_point_batch *batch,
			 struct rta_closest_point *results, struct rta_error *error)
{
	return rta_query_points(device, RTA_QUERY_SIGNED_DISTANCE, false, batch, results, error);
}
