// SPDX-License-Identifier: MIT
/* The trace command: shares its rays among the threads, and sums up what they report. */
#include "base/error.h"
#include "soft/soft.h"

/* A multiple of eight, so that no two threads share a byte of occlusion bits. */
#define RAYS_PER_SHARE 256

struct team {
	struct rta_soft_job job;
	atomic_uint next_ray;
	struct rta_soft_report reports[RTA_MAX_THREADS];
};

static void work(void *context, unsigned int thread)
{
	struct team *team = context;
	const struct rta_soft_job *job = &team->job;
	struct rta_soft_report report = { 0 };
	uint32_t first;

	while (!report.fault &&
	       (first = atomic_fetch_add(&team->next_ray, RAYS_PER_SHARE)) < job->count) {
		if (atomic_load(job->cancelled))
			report.fault = RTA_SOFT_CANCELLED;
		else
			rta_soft_walk(job, first, MIN(job->count - first, RAYS_PER_SHARE), &report);
	}
	if (report.fault)
		atomic_store(&team->next_ray, job->count);
	team->reports[thread] = report;
}

static void make_job(const struct rta_soft *soft, const struct rta_soft_packet *packet, void *data,
		     struct rta_soft_job *job)
{
	const struct rta_cmd_trace *trace = &packet->command.trace;
	char *memory = soft->backend.memory;

	*job = (struct rta_soft_job){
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
		   struct rta_exchange *exchange, struct rta_error *error)
{
	unsigned int threads = 1;
	struct team team;
	int ret = 0;

	make_job(soft, packet, exchange->data, &team.job);
	atomic_init(&team.next_ray, 0);
	if (team.job.hit_format == RTA_HITS_OCCLUSION && team.job.count)
		memset(team.job.hits, 0, rta_hit_bytes(RTA_HITS_OCCLUSION, team.job.count, 0));
	if (team.job.count > RAYS_PER_SHARE) {
		threads = rta_pool_threads(soft->host.pool);
		rta_pool_run(soft->host.pool, work, &team);
	} else {
		work(&team, 0);
	}

	soft->counters.rays += team.job.count;
	for (unsigned int i = 0; i < threads; i++) {
		const struct rta_soft_report *report = &team.reports[i];

		count_work(&soft->counters, report);
		if (report->fault == RTA_SOFT_CANCELLED) {
			ret = rta_fail(error, -ECANCELED, "the trace was cancelled");
		} else if (report->fault) {
			exchange->completion.fault = report->fault;
			exchange->completion.address = report->fault_address;
		}
	}
	return ret;
}
