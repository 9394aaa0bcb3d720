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
	struct rta_soft_job job;
	rta_soft_stream *stream;
	struct rta_soft_report reports[RTA_MAX_THREADS];
	struct rta_soft_chunks chunks; /* far from the job, which every thread reads */
};

static void work(void *context, unsigned int thread)
{
	struct team *team = context;
	const struct rta_soft_job *job = &team->job;
	struct rta_soft_report report = { 0 };
	uint32_t first, end;

	if (team->stream)
		team->stream(job, &team->chunks, &report);
	else
		while (take_chunk(job, &team->chunks, &first, &end, &report))
			job->single(job, first, end - first, &report);
	if (report.fault)
		atomic_store(&team->chunks.next, job->count);
	team->reports[thread] = report;
}

/* Large chunks sort better, and small ones keep every thread busy to the end. */
static uint32_t stream_chunk(uint32_t count, unsigned int threads)
{
	uint32_t size = threads > 1 ? count / (threads * STREAM_CHUNKS_PER_THREAD) : count;

	return MIN(ROUND_UP(size + 1, MIN_STREAM_CHUNK), RTA_SOFT_MAX_SORTED);
}

/* Returns how many threads have left a report. */
static unsigned int run_job(const struct rta_soft *soft, struct team *team)
{
	const struct rta_soft_job *job = &team->job;
	unsigned int threads;
	bool streams = job->root && job->hit_format <= RTA_HITS_OCCLUSION;

	if (job->count < MIN_STREAM_RAYS) {
		team->reports[0] = (struct rta_soft_report){ 0 };
		job->single(job, 0, job->count, &team->reports[0]);
		return 1;
	}
	team->stream = streams ? soft->kernel->stream : NULL;
	threads = rta_pool_threads(soft->host.pool);
	team->chunks.size =
		team->stream ? stream_chunk(job->count, threads) : RAYS_PER_SINGLE_CHUNK;
	team->chunks.row_length = team->stream ? rta_soft_row_length(job) : 0;
	if (team->chunks.row_length)
		team->chunks.size = RTA_SOFT_TILE_SIDE * team->chunks.row_length;
	atomic_init(&team->chunks.next, 0);
	if (job->count <= MAX_CHUNKS_ALONE * team->chunks.size) {
		work(team, 0);
		return 1;
	}
	rta_pool_run(soft->host.pool, work, team);
	return threads;
}

static void make_job(const struct rta_soft *soft, const struct rta_soft_packet *packet, void *data,
		     struct rta_soft_job *job)
{
	const struct rta_cmd_trace *trace = &packet->command->trace;
	char *memory = soft->backend.memory;

	*job = (struct rta_soft_job){
		.single = soft->kernel->single,
		.memory = memory,
		.block_count = soft->memory_size / RTA_BLOCK_SIZE,
		.root = trace->root / RTA_BLOCK_SIZE,
		.root_is_instance = trace->header.flags & RTA_TRACE_ROOT_IS_INSTANCE,
		.ray_format = trace->ray_format,
		.hit_format = trace->hit_format,
		.candidates = trace->candidates,
		.count = trace->count,
		.step_limit = trace->step_limit,
		.options = trace->options,
		.rays = trace->rays ? memory + trace->rays : packet->payload,
		.hits = trace->hits ? memory + trace->hits : data,
		.cancelled = soft->host.cancelled,
	};
}

static void count_work(struct rta_counters *counters, const struct rta_soft_report *report)
{
	counters->nodes += report->nodes;
	counters->triangle_leaves += report->triangle_leaves;
	counters->aabbs += report->aabbs;
	counters->instances += report->instances;
}

int rta_soft_trace(struct rta_soft *soft, const struct rta_soft_packet *packet,
		   struct rta_request *request, struct rta_error *error)
{
	unsigned int threads;
	struct team team;
	int ret = 0;

	make_job(soft, packet, request->data, &team.job);
	if (team.job.hit_format == RTA_HITS_OCCLUSION && team.job.count)
		memset(team.job.hits, 0, rta_hit_bytes(RTA_HITS_OCCLUSION, team.job.count, 0));
	threads = run_job(soft, &team);

	soft->counters.rays += team.job.count;
	for (unsigned int i = 0; i < threads; i++) {
		const struct rta_soft_report *report = &team.reports[i];

		count_work(&soft->counters, report);
		if (report->fault == RTA_SOFT_CANCELLED) {
			ret = rta_fail(error, -ECANCELED, "the trace was cancelled");
		} else if (report->fault) {
			request->completion.fault = report->fault;
			request->completion.address = report->fault_address;
		}
	}
	return ret;
}
