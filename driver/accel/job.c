// SPDX-License-Identifier: MIT
/* One build, update or deserialization: its inputs, its cancellation and its output. */
#include "accel/job.h"

#include <inttypes.h>

/* A smaller image is written so soon that its copy would cost more than the wait for it. */
#ifndef LEAST_TEMPORARY
#define LEAST_TEMPORARY (64 << 20)
#endif

#define COPY_STEP ((size_t)1 << 20)

int rta_fetch_input(struct rta_job *job, rta_address address, uint64_t size, unsigned int alignment,
		    const void **bytes)
{
	int ret;

	*bytes = NULL;
	if (address % alignment)
		return rta_fail(job->error, -EINVAL,
				"address %#" PRIx64 " is not aligned to %u bytes", address,
				alignment);
	if (!size)
		return 0;
	if (!address)
		return rta_fail(job->error, -EINVAL, "the address is null");
	ret = job->env->fetch(job->env, address, size, bytes, job->error);
	if (!ret && ranges_overlap((uintptr_t)*bytes, size, (uintptr_t)job->dest, job->room))
		return rta_fail(job->error, -EINVAL,
				"address %#" PRIx64 " overlaps the destination", address);
	return ret;
}

static int fail_cancelled(struct rta_error *error)
{
	return rta_fail(error, -ECANCELED, "the build was cancelled");
}

int rta_job_poll(struct rta_job *job)
{
	return rta_job_cancelled(job) ? fail_cancelled(job->error) : 0;
}

struct polled_loop {
	struct rta_job *job;
	rta_chunk_job *run;
	void *context;
};

static int poll_and_run(void *context, const struct rta_chunk *chunk)
{
	const struct polled_loop *loop = context;

	if (rta_job_cancelled(loop->job))
		return fail_cancelled(chunk->error);
	return loop->run(loop->context, chunk);
}

int rta_job_for_chunks(struct rta_job *job, uint32_t count, uint32_t grain, rta_chunk_job *run,
		       void *context)
{
	struct polled_loop loop = { job, run, context };
	int ret = rta_for_chunks(job->env->pool, count, grain, poll_and_run, &loop, job->error);

	/* The last chunks may have seen the flag themselves, and left their work undone. */
	return ret ? ret : rta_job_poll(job);
}

int rta_job_open_dest(struct rta_job *job, uint64_t size)
{
	int ret = rta_job_poll(job);

	if (!ret && job->env->begin_write)
		ret = job->env->begin_write(job->env, size, job->error);
	if (!ret)
		job->output = job->dest;
	return ret;
}

int rta_job_open_output(struct rta_job *job, uint64_t size)
{
	if (!job->env->cancelled || size < LEAST_TEMPORARY) {
		rta_prefault(job->dest, size);
		return rta_job_open_dest(job, size);
	}
	job->output = rta_work_array(size, 1);
	return job->output ? 0 : rta_fail_memory(job->error);
}

/* Its loops count steps of COPY_STEP bytes. */
struct copy {
	char *to;
	const char *from;
	size_t size;
};

static int prefault_step(void *context, const struct rta_chunk *chunk)
{
	const struct copy *copy = context;
	size_t at = chunk->index * COPY_STEP;

	rta_prefault(copy->to + at, MIN(COPY_STEP, copy->size - at));
	return 0;
}

static int copy_step(void *context, const struct rta_chunk *chunk)
{
	const struct copy *copy = context;
	size_t at = chunk->index * COPY_STEP;

	memcpy(copy->to + at, copy->from + at, MIN(COPY_STEP, copy->size - at));
	return 0;
}

int rta_job_copy(struct rta_job *job, void *to, const void *from, size_t size)
{
	struct copy copy = { to, from, size };

	return rta_job_for_chunks(job, DIV_ROUND_UP(size, COPY_STEP), 1, copy_step, &copy);
}

/* Page faults would take most of the copy's time, so they come while it can be cancelled. */
static int copy_to_dest(struct rta_job *job, const struct rta_image *image)
{
	struct copy copy = { .to = job->dest, .size = image->size };
	int ret = rta_job_for_chunks(job, DIV_ROUND_UP(copy.size, COPY_STEP), 1, prefault_step,
				     &copy);

	if (!ret)
		ret = rta_job_open_dest(job, image->size);
	return ret ? ret : rta_job_copy(job, job->dest, image, image->size);
}

int rta_job_finish(struct rta_job *job, int ret)
{
	struct rta_image *temporary = job->output == job->dest ? NULL : job->output;

	if (temporary && !ret)
		ret = copy_to_dest(job, temporary);
	free(temporary);
	return ret;
}
