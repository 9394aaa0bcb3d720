// SPDX-License-Identifier: MIT
/* The public point queries: their checks, and sharing a batch among the pool's threads. */
#include "points/queries.h"

#include "base/error.h"
#include "base/fpenv.h"
#include "points/search.h"

#define POINTS_PER_CHUNK 128

struct job {
	enum rta_point_query query;
	const struct rta_point_batch *batch;
	void *results;
	rta_find_closest *find_closest;
	rta_is_inside *is_inside;
	struct rta_host_scene scene;
	atomic_bool was_cancelled;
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

static void answer(const struct job *job, struct rta_point_scene *scene, uint64_t index,
		   struct rta_closest_point *result)
{
	float point[3], radius;

	if (!read_point(job, index, point, &radius)) {
		*result = (struct rta_closest_point){ .distance = INFINITY,
						      .status = RTA_POINT_INVALID };
		return;
	}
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

/* The flag is read after each chunk, since a cancellation may have spoilt its results. */
__attribute__((noinline)) static void work(void *context, unsigned int thread)
{
	struct job *job = context;
	const uint32_t count = job->batch->count, mask = job->batch->mask;
	struct rta_point_scene scene = { .host = &job->scene, .mask = mask ? mask : 0xff };
	uint64_t first;

	(void)thread;
	while (!job->was_cancelled &&
	       (first = atomic_fetch_add(&job->next, POINTS_PER_CHUNK)) < count) {
		for (uint64_t i = first; i < MIN(first + POINTS_PER_CHUNK, count); i++) {
			struct rta_closest_point result;

			answer(job, &scene, i, &result);
			if (job->query == RTA_QUERY_SIDE)
				((uint8_t *)job->results)[i] = result.side;
			else
				((struct rta_closest_point *)job->results)[i] = result;
		}
		if (is_cancelled(&scene))
			job->was_cancelled = true;
	}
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
	saved = rta_fpenv_enter();
	if (batch->count <= POINTS_PER_CHUNK)
		work(&job, 0);
	else
		rta_pool_offer(job.scene.pool, work, &job);
	rta_fpenv_leave(saved);
	rta_host_scene_close(&job.scene);
	return job.was_cancelled ? rta_fail(error, -ECANCELED, "the query was cancelled") : 0;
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
