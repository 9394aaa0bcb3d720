// SPDX-License-Identifier: MIT
/* The trace command: divides its rays among the threads, and sums up what they report. */
#include "base/error.h"
#include "soft/soft.h"

#define MIN_STREAM_CHUNK 256
#define STREAM_CHUNKS_PER_THREAD 8
#define RAYS_PER_SINGLE_CHUNK 32

/* Fewer rays than this would leave most lanes of a stream empty. */
#define MIN_STREAM_RAYS 16

/* It takes about as long as this many chunks to wake a thread. */
#define MAX_CHUNKS_ALONE 4

struct team {
	const struct rta_soft_job *job;
	rta_soft_stream *stream;
	pthread_mutex_t lock; /* for @total */
	struct rta_soft_report *total;
	_Alignas(64) struct rta_soft_chunks chunks; /* every thread writes to this cache line */
};

static void add_report(struct rta_soft_report *total, const struct rta_soft_report *report)
{
	total->nodes += report->nodes;
	total->triangle_leaves += report->triangle_leaves;
	total->aabbs += report->aabbs;
	total->instances += report->instances;
	if (report->fault) {
		total->fault = report->fault;
		total->fault_address = report->fault_address;
	}
}

static void work(void *context, unsigned int thread)
{
	struct team *team = context;
	const struct rta_soft_job *job = team->job;
	struct rta_soft_report report = { 0 };
	uint32_t first, end;

	(void)thread;
	if (team->stream)
		team->stream(job, &team->chunks, &report);
	else
		while (take_chunk(job, &team->chunks, &first, &end, &report))
			job->single(job, first, end - first, &report);
	if (report.fault)
		atomic_store(&team->chunks.next, job->count);
	pthread_mutex_lock(&team->lock);
	add_report(team->total, &report);
	pthread_mutex_unlock(&team->lock);
}

/* Large chunks sort better, and small ones keep every thread busy to the end. */
static uint32_t stream_chunk(uint32_t count, unsigned int threads)
{
	uint32_t size = threads > 1 ? count / (threads * STREAM_CHUNKS_PER_THREAD) : count;

	return MIN(ROUND_UP(size + 1, MIN_STREAM_CHUNK), RTA_SOFT_MAX_SORTED);
}

static void trace_in_chunks(const struct rta_soft *soft, const struct rta_soft_job *job,
			    struct rta_soft_report *report)
{
	bool streams = job->root && job->hit_format != RTA_HITS_COST &&
		       job->candidates <= RTA_SOFT_MAX_STREAM_LIST;
	unsigned int threads = rta_pool_threads(soft->host.pool);
	struct team team = {
		.job = job,
		.stream = streams ? soft->kernel->stream : NULL,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.total = report,
	};

	team.chunks.size = team.stream ? stream_chunk(job->count, threads) : RAYS_PER_SINGLE_CHUNK;
	team.chunks.row_length = team.stream ? rta_soft_row_length(job) : 0;
	if (team.chunks.row_length)
		team.chunks.size = RTA_SOFT_TILE_SIDE * team.chunks.row_length;
	if (job->count <= MAX_CHUNKS_ALONE * team.chunks.size)
		work(&team, 0);
	else
		rta_pool_offer(soft->host.pool, work, &team);
	pthread_mutex_destroy(&team.lock);
}

int rta_soft_trace(const struct rta_backend *backend, const struct rta_cmd_trace *trace,
		   const void *rays, void *hits, struct rta_trace_report *report)
{
	const struct rta_soft *soft = container_of(backend, const struct rta_soft, backend);
	const struct rta_soft_job job = {
		.single = soft->kernel->single,
		.memory = backend->memory,
		.block_count = soft->arena.size / RTA_BLOCK_SIZE,
		.root = trace->root / RTA_BLOCK_SIZE,
		.root_is_instance = trace->header.flags & RTA_TRACE_ROOT_IS_INSTANCE,
		.ray_format = trace->ray_format,
		.hit_format = trace->hit_format,
		.candidates = trace->candidates,
		.count = trace->count,
		.step_limit = trace->step_limit,
		.options = trace->options,
		.rays = rays,
		.hits = hits,
		.cancelled = soft->host.cancelled,
	};
	struct rta_soft_report total = { 0 };

	if (job.hit_format == RTA_HITS_OCCLUSION && job.count)
		memset(hits, 0, rta_hit_bytes(RTA_HITS_OCCLUSION, job.count, 0));
	if (job.count < MIN_STREAM_RAYS)
		job.single(&job, 0, job.count, &total);
	else
		trace_in_chunks(soft, &job, &total);
	*report = (struct rta_trace_report){ total.nodes, total.triangle_leaves,
					     total.aabbs, total.instances,
					     total.fault, total.fault_address };
	return total.fault == RTA_SOFT_CANCELLED ? -ECANCELED : 0;
}
