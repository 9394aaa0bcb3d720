// SPDX-License-Identifier: MIT
/* Parallel loops and working memory for the builder. */
#include "accel/work.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define CACHE_LINE 64
#define MAX_QUEUES 16

/*
 * Each thread starts on its own queue of consecutive chunks, whose data is likely to be in its
 * cache from the last loop. Then it steals from the other queues.
 */
struct queue {
	_Alignas(CACHE_LINE) atomic_uint next;
	unsigned int end;
};

struct loop {
	rta_chunk_job *job;
	void *context;
	uint32_t count, grain;
	unsigned int threads, queue_count;
	atomic_uint end; /* the first chunk that failed, or the number of chunks */
	struct queue *queues;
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

static void drain_queue(struct loop *loop, struct queue *queue, unsigned int thread)
{
	while (queue->next < queue->end) {
		unsigned int index = queue->next++, end = loop->end;

		if (index >= MIN(end, queue->end))
			return;
		if (!run_chunk(loop, index, thread, NULL))
			continue;
		while (index < end && !atomic_compare_exchange_weak(&loop->end, &end, index))
			;
	}
}

static void run_chunks(void *context, unsigned int thread)
{
	struct loop *loop = context;

	for (unsigned int i = 0; i < loop->queue_count && thread < loop->threads; i++)
		drain_queue(loop, &loop->queues[(thread + i) % loop->queue_count], thread);
}

unsigned int rta_chunk_threads(const struct rta_pool *pool, uint32_t count, uint32_t grain)
{
	return MIN(rta_pool_threads(pool), DIV_ROUND_UP(count, grain));
}

int rta_for_chunks(struct rta_pool *pool, uint32_t count, uint32_t grain, rta_chunk_job *job,
		   void *context, struct rta_error *error)
{
	uint32_t chunks = DIV_ROUND_UP(count, grain);
	struct queue queues[MAX_QUEUES];
	struct loop loop = {
		.job = job,
		.context = context,
		.count = count,
		.grain = grain,
		.threads = rta_chunk_threads(pool, count, grain),
		.end = chunks,
		.queues = queues,
	};
	int ret;

	loop.queue_count = MIN(loop.threads, MAX_QUEUES);
	for (uint64_t i = 0; i < loop.queue_count; i++) {
		atomic_init(&queues[i].next, chunks * i / loop.queue_count);
		queues[i].end = chunks * (i + 1) / loop.queue_count;
	}
	if (loop.threads > 1)
		rta_pool_offer(pool, run_chunks, &loop);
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

void rta_prefault(void *bytes, size_t size)
{
#ifdef MADV_POPULATE_WRITE
	size_t page = sysconf(_SC_PAGESIZE), head = -(uintptr_t)bytes % page;

	if (size >= head + 2 * page)
		madvise((char *)bytes + head, ROUND_DOWN(size - head, page), MADV_POPULATE_WRITE);
#else
	(void)bytes;
	(void)size;
#endif
}
