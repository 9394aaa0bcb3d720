// SPDX-License-Identifier: MIT
/* Tracing an array of rays with Embree, and copying as little as its calls allow. */
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fpenv.h"
#include "embree.h"

#define MAX_WIDTH 16
#define PATIENCE_US 100000
#define PATIENCE_US_PER_RAY 3

/* A packet has the words of one ray and hit, each repeated for its lanes. */
#define WORD(member) (offsetof(struct RTCRayHit, member) / sizeof(uint32_t))

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

static const quad all_ones = { ~0u, ~0u, ~0u, ~0u };

specialized void transpose(quad *out, size_t step, quad a, quad b, quad c, quad d)
{
	quad ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
	quad ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
	quad cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
	quad cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);

	out[0] = __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5);
	out[step] = __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7);
	out[2 * step] = __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5);
	out[3 * step] = __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7);
}

specialized void fill_packet(quad *packet, const struct rta_ray *rays, size_t width, bool occlusion)
{
	const size_t step = width / 4;

	if (width == 1) {
		const quad *in = (const quad *)rays;

		packet[0] = in[0];
		packet[1] = in[1] & (quad){ ~0u, ~0u, ~0u, 0 };
		packet[2] = (quad){ in[1][3], ~0u, 0, 0 };
		if (!occlusion)
			packet[WORD(hit.geomID) / 4] = all_ones;
	}
	for (size_t i = 0; i < step; i++) {
		const quad *in = (const quad *)&rays[4 * i];
		quad *out = packet + i;

		transpose(out, step, in[0], in[2], in[4], in[6]);
		transpose(out + WORD(ray.dir_x) * step, step, in[1], in[3], in[5], in[7]);
		out[WORD(ray.tfar) * step] = out[WORD(ray.time) * step];
		out[WORD(ray.time) * step] = out[WORD(ray.flags) * step] = (quad){ 0 };
		out[WORD(ray.mask) * step] = all_ones;
		if (!occlusion)
			out[WORD(hit.geomID) * step] = all_ones;
	}
}

specialized void keep_hits(struct embree_hit *hits, const quad *packet, size_t width)
{
	const size_t step = width / 4;

	if (width == 1) {
		const struct RTCRayHit *one = (const void *)packet;

		*hits = (struct embree_hit){ .t = one->ray.tfar,
					     .primitive = one->hit.primID,
					     .geometry = one->hit.geomID,
					     .instance = one->hit.instID[0],
					     .u = one->hit.u,
					     .v = one->hit.v };
	}
	for (size_t i = 0; i < step; i++) {
		quad *out = (quad *)&hits[4 * i];
		const quad *in = packet + i;

		transpose(out, 2, in[WORD(ray.tfar) * step], in[WORD(hit.primID) * step],
			  in[WORD(hit.geomID) * step], in[WORD(hit.instID) * step]);
		transpose(out + 1, 2, in[WORD(hit.u) * step], in[WORD(hit.v) * step], (quad){ 0 },
			  (quad){ 0 });
	}
}

specialized void keep_occlusion(bool *occluded, const quad *packet, size_t width)
{
	const float *tfar = (const float *)packet + WORD(ray.tfar) * width;

	for (size_t lane = 0; lane < width; lane++)
		occluded[lane] = tfar[lane] < 0;
}

#if RTC_VERSION_MAJOR >= 4

struct arguments {
	struct RTCIntersectArguments Intersect;
	struct RTCOccludedArguments Occluded;
};

static void set_arguments(struct arguments *arguments, bool coherent)
{
	rtcInitIntersectArguments(&arguments->Intersect);
	rtcInitOccludedArguments(&arguments->Occluded);
	arguments->Intersect.flags = arguments->Occluded.flags =
		coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
}

#define CALL_ONE(query) rtc##query##1(trace->top, packets, &arguments->query)
#define CALL_PACKET(query, width) rtc##query##width(valid, trace->top, packets, &arguments->query)
#define CALL_STREAM(query) abort()

#else

struct arguments {
	struct RTCIntersectContext context;
};

static void set_arguments(struct arguments *arguments, bool coherent)
{
	rtcInitIntersectContext(&arguments->context);
	if (coherent)
		arguments->context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
}

#define CALL_ONE(query) rtc##query##1(trace->top, &arguments->context, packets)
#define CALL_PACKET(query, width) rtc##query##width(valid, trace->top, &arguments->context, packets)
#define CALL_STREAM(query)                                                                   \
	rtc##query##NM(trace->top, &arguments->context, packets, width, trace->call.packets, \
		       width * sizeof(struct RTCRayHit))

#endif

specialized void call_embree(const struct embree_trace *trace, struct arguments *arguments,
			     void *packets, size_t width, bool occlusion)
{
	static const _Alignas(64) int valid[MAX_WIDTH] = { [0 ... MAX_WIDTH - 1] = -1 };

	if (trace->call.packets > 1)
		occlusion ? CALL_STREAM(Occluded) : CALL_STREAM(Intersect);
	else if (width == 1)
		occlusion ? CALL_ONE(Occluded) : CALL_ONE(Intersect);
	else if (width == 4)
		occlusion ? CALL_PACKET(Occluded, 4) : CALL_PACKET(Intersect, 4);
	else if (width == 8)
		occlusion ? CALL_PACKET(Occluded, 8) : CALL_PACKET(Intersect, 8);
	else
		occlusion ? CALL_PACKET(Occluded, 16) : CALL_PACKET(Intersect, 16);
}

specialized void trace_run(const struct embree_trace *trace, struct arguments *arguments,
			   size_t first, size_t width, bool occlusion)
{
	_Alignas(64) struct RTCRayHit records[EMBREE_MAX_CALL_RAYS];
	size_t count = width * trace->call.packets;

	for (size_t at = first; at < first + EMBREE_MAX_CALL_RAYS; at += count) {
		for (size_t i = 0; i < count; i += width)
			fill_packet((quad *)&records[i], &trace->rays[at + i], width, occlusion);
		call_embree(trace, arguments, records, width, occlusion);
		for (size_t i = 0; i < count; i += width) {
			if (occlusion)
				keep_occlusion(&trace->occluded[at + i], (quad *)&records[i],
					       width);
			else
				keep_hits(&trace->hits[at + i], (quad *)&records[i], width);
		}
	}
}

static void trace_rays(void *context)
{
	const struct embree_trace *trace = context;
	rta_fpenv saved = rta_fpenv_enter(); /* Embree asks for subnormals to be flushed */
	struct arguments arguments;

	set_arguments(&arguments, trace->call.coherent);
	for (size_t first = 0; first < trace->count;
	     first += (size_t)trace->sampling * EMBREE_MAX_CALL_RAYS) {
		if (trace->call.width == 1)
			trace_run(trace, &arguments, first, 1, trace->occlusion);
		else if (trace->call.width == 4)
			trace_run(trace, &arguments, first, 4, trace->occlusion);
		else if (trace->call.width == 8)
			trace_run(trace, &arguments, first, 8, trace->occlusion);
		else
			trace_run(trace, &arguments, first, 16, trace->occlusion);
	}
	rta_fpenv_leave(saved);
}

struct runner embree_trace_runner(struct embree_trace *trace)
{
	return (struct runner){ .run = trace_rays, .context = trace };
}

/*
 * In Embree 3.13.5, coherent occlusion packets can loop for ever in an instanced
 * scene. So a child process tries such a call first, with a limit on its time.
 */
bool embree_trace_works(struct embree_trace *trace)
{
	const uint64_t limit_us = PATIENCE_US + (uint64_t)trace->count * PATIENCE_US_PER_RAY;
	const struct itimerval timer = { .it_value = { limit_us / 1000000, limit_us % 1000000 } };
	int status;
	pid_t child;

	if (trace->call.packets > 1 && RTC_VERSION_MAJOR >= 4)
		return false;
	if (!trace->occlusion || !trace->call.coherent)
		return true;
	child = fork();
	if (!child) {
		setitimer(ITIMER_VIRTUAL, &timer, NULL);
		trace_rays(trace);
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "trying a call of Embree");
	return WIFEXITED(status);
}

struct rta_hit embree_trace_hit(const struct embree_trace *trace, uint32_t index)
{
	const struct embree_hit *hit = &trace->hits[index];

	if (trace->occlusion)
		return (struct rta_hit){ .status = trace->occluded[index] ? RTA_HIT_TRIANGLE :
									    RTA_MISS };
	if (hit->geometry == RTC_INVALID_GEOMETRY_ID)
		return (struct rta_hit){ .status = RTA_MISS };
	return (struct rta_hit){
		.t = hit->t,
		.primitive = hit->primitive,
		.geometry = hit->geometry,
		.instance = hit->instance == RTC_INVALID_GEOMETRY_ID ? 0 : hit->instance,
		.status = RTA_HIT_TRIANGLE,
	};
}
