/* SPDX-License-Identifier: MIT */
/* One build, update or deserialization: its inputs, its cancellation and its output. */
#ifndef RTA_ACCEL_JOB_H
#define RTA_ACCEL_JOB_H

#include "accel/image.h"
#include "accel/work.h"

struct rta_job {
	const struct rta_accel_env *env;
	struct rta_image header; /* of the result, as far as it is known */
	void *dest;
	uint64_t room;
	struct rta_error *error;

	struct rta_image *output; /* where the image is being written: @dest, or a temporary */
	atomic_bool cancelled;	  /* stays true, even if the caller clears its own flag */
};

/* Finds the bytes of an input. The caller puts the field's name before any message. */
int rta_fetch_input(struct rta_job *job, rta_address address, uint64_t size, unsigned int alignment,
		    const void **bytes);

/* For any thread. A job that has begun to write its destination can no longer be cancelled. */
static inline bool rta_job_cancelled(struct rta_job *job)
{
	const atomic_bool *flag = job->env->cancelled;

	if (unlikely(flag && *flag) && job->output != job->dest)
		job->cancelled = true;
	return job->cancelled;
}

/* For the calling thread: 0, or -ECANCELED with a message. */
int rta_job_poll(struct rta_job *job);

/* rta_for_chunks() on the job's pool. It polls before each chunk. */
int rta_job_for_chunks(struct rta_job *job, uint32_t count, uint32_t grain, rta_chunk_job *run,
		       void *context);

/* memcpy() on the job's pool, for copies that are long enough to delay a cancellation. */
int rta_job_copy(struct rta_job *job, void *to, const void *from, size_t size);

/* Makes the destination the job's output, for @size bytes. Nothing may fail after this. */
int rta_job_open_dest(struct rta_job *job, uint64_t size);

/*
 * The same, but a large image is written to a temporary, so that the job can still be
 * cancelled meanwhile. Nothing else may fail after this.
 */
int rta_job_open_output(struct rta_job *job, uint64_t size);

/* Ends a job whose work returned @ret, and returns its result. A temporary is copied and freed. */
int rta_job_finish(struct rta_job *job, int ret);

#endif
