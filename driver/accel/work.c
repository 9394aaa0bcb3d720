// SPDX-License-Identifier: MIT
/* Parallel loops and working memory for the builder. */
#include "accel/work.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define CACHE_LINE 64

struct loop {
	rta_chunk_job *job;
	void *context;
	uint32_t count, grain;
	unsigned int threads;
	atomic_uint next;
	atomic_uint end; /* the first chunk that failed, or the number of chunks */
};

static int run_chunk(const struct loop *loop, uint32_t index, unsigned int thread,
		     struct rta_error *error)
{
	uint32_t begin = index * loop->grain;
	struct rta_chunk chunk = {
		.index = index,
		.begin = begin,
		.end = begin + MIN(loop->grain, loop->count - begin),
		.thread = thread,
		.error = error,
	};

	return loop->job(loop->context, &chunk);
}

static void run_chunks(void *context, unsigned int thread)
{
	struct loop *loop = context;

	while (thread < loop->threads) {
		unsigned int index = loop->next++, end = loop->end;

		if (index >= end)
			return;
		if (!run_chunk(loop, index, thread, NULL))
			continue;
		while (index < end && !atomic_compare_exchange_weak(&loop->end, &end, index))
			;
	}
}

unsigned int rta_chunk_threads(const struct rta_pool *pool, uint32_t count, uint32_t grain)
{
	return MIN(rta_pool_threads(pool), DIV_ROUND_UP(count, grain));
}

int rta_for_chunks(struct rta_pool *pool, uint32_t count, uint32_t grain, rta_chunk_job *job,
		   void *context, struct rta_error *error)
{
	uint32_t chunks = DIV_ROUND_UP(count, grain);
	struct loop loop = {
		.job = job,
		.context = context,
		.count = count,
		.grain = grain,
		.threads = rta_chunk_threads(pool, count, grain),
		.end = chunks,
	};
	int ret;

	if (loop.threads > 1)
		rta_pool_run(pool, run_chunks, &loop);
	else
		run_chunks(&loop, 0);
	if (loop.end == chunks)
		return 0;
	ret = run_chunk(&loop, loop.end, 0, error);
	return ret ? ret : rta_fail(error, -EINVAL, "the inputs changed during the build");
}

void *rta_work_array(size_t count, size_t size)
{
	size_t bytes;
	void *array;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
		return NULL;
	if (bytes < HUGE_PAGE)
		return aligned_alloc(CACHE_LINE, ROUND_UP(bytes + 1, CACHE_LINE));

	/* With small pages, a fast build would spend a third of its time on faults. */
	bytes = ROUND_UP(bytes, HUGE_PAGE);
	array = aligned_alloc(HUGE_PAGE, bytes);
	if (array)
		madvise(array, bytes, MADV_HUGEPAGE);
	return array;
}
