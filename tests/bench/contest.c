// SPDX-License-Identifier: MIT
#include "contest.h"

#include <stdio.h>

/* Every call is tried on a sample of the rays, and the fastest few then meet us on all. */
#define SAMPLING 7
#define SAMPLE_ROUNDS 2
#define FINALISTS 2

/* Embree is not watertight and rounds otherwise, so a few rays at edges may differ. */
#define MAX_DIFFERING_SHARE 0.001
#define SAME_T_TOLERANCE 1e-4

static const struct embree_call calls[] = {
	{ 1, 1, false },  { 4, 1, false },  { 4, 1, true },  { 8, 1, false },
	{ 8, 1, true },	  { 16, 1, false }, { 16, 1, true }, { 1, 16, false },
	{ 8, 32, false }, { 8, 8, true },   { 16, 4, true },
};

/* The rays in one of the orders that Embree may have them in. */
struct layout {
	struct rta_ray *rays;
	uint32_t *numbers; /* of each ray, in the workload */
};

struct entrant {
	struct embree_trace trace;
	const struct layout *layout;
	bool tiled;
	double seconds;
};

void rivals_create(struct rivals *rivals, const struct rta_model *model, uint32_t build_flags,
		   const char *isa)
{
	open_scene(&rivals->ours, model, build_flags, 1, isa);
	rivals->embree_build = embree_scene_create(&rivals->embree, model,
						   build_flags & RTA_BUILD_PREFER_FAST_TRACE ?
							   RTC_BUILD_QUALITY_HIGH :
							   RTC_BUILD_QUALITY_MEDIUM,
						   isa ? isa : getenv("RTACCEL_ISA"));
}

void rivals_destroy(struct rivals *rivals)
{
	embree_scene_destroy(&rivals->embree);
	close_scene(&rivals->ours);
}

/* In this order every 4, 8, 16 or 64 rays in a row are a tile of 2x2, 4x2, 4x4 or 8x8 pixels. */
static uint32_t morton_code(struct pixel pixel)
{
	uint32_t code = 0;

	for (int bit = 0; bit < 16; bit++)
		code |= (pixel.x >> bit & 1u) << 2 * bit | (pixel.y >> bit & 1u) << (2 * bit + 1);
	return code;
}

static int compare_keys(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static struct layout lay_out(const struct workload *workload, bool tiled)
{
	size_t count = workload->set.count, padded = roundup(count, EMBREE_MAX_CALL_RAYS);
	struct layout layout = { must_allocate(padded, sizeof(*layout.rays)),
				 must_allocate(padded, sizeof(*layout.numbers)) };
	uint64_t *keys = must_allocate(count, sizeof(*keys));

	for (size_t i = 0; i < count; i++)
		keys[i] = (tiled ? (uint64_t)morton_code(workload->pixels[i]) << 32 : 0) | i;
	if (tiled)
		qsort(keys, count, sizeof(*keys), compare_keys);
	for (size_t i = 0; i < padded; i++) {
		layout.numbers[i] = (uint32_t)keys[MIN(i, count - 1)];
		layout.rays[i] = workload->set.rays[layout.numbers[i]];
	}
	free(keys);
	return layout;
}

static int compare_entrants(const void *a, const void *b)
{
	const struct entrant *first = a, *second = b;

	return (first->seconds > second->seconds) - (first->seconds < second->seconds);
}

/* Puts the fastest entrants that work first, and returns how many those are. */
static size_t choose_finalists(const struct race_options *options, struct entrant *entrants,
			       size_t count)
{
	const struct race_options heats = { .rounds = SAMPLE_ROUNDS,
					    .cpu_time = options->cpu_time };
	struct runner runners[2 * ARRAY_SIZE(calls)];
	size_t working = 0, finalists = 0;

	for (size_t i = 0; i < count; i++)
		if (embree_trace_works(&entrants[i].trace))
			entrants[working++] = entrants[i];
	for (size_t i = 0; i < working; i++)
		runners[i] = embree_trace_runner(&entrants[i].trace);
	race(&heats, runners, working);
	for (size_t i = 0; i < working; i++)
		entrants[i].seconds = runners[i].seconds;
	qsort(entrants, working, sizeof(*entrants), compare_entrants);
	for (size_t i = 0; i < working && finalists < FINALISTS; i++) {
		entrants[i].trace.sampling = 1;
		if (embree_trace_works(&entrants[i].trace))
			entrants[finalists++] = entrants[i];
	}
	return finalists;
}

static bool same_hit(const struct rta_hit *a, const struct rta_hit *b)
{
	return a->status == b->status &&
	       ((a->instance == b->instance && a->geometry == b->geometry &&
		 a->primitive == b->primitive) ||
		fabs((double)a->t - b->t) <= SAME_T_TOLERANCE * a->t);
}

static uint32_t count_differences(const struct our_trace *ours, struct entrant *theirs)
{
	struct runner again = embree_trace_runner(&theirs->trace);
	uint32_t differing = 0;

	again.run(again.context);
	for (uint32_t i = 0; i < theirs->trace.count; i++) {
		struct rta_hit hit = our_trace_hit(ours, theirs->layout->numbers[i]);
		struct rta_hit other = embree_trace_hit(&theirs->trace, i);

		differing += !same_hit(&hit, &other);
	}
	return differing;
}

static void run_final(struct race_options *options, const char *name, const struct rivals *rivals,
		      const struct workload *workload, struct entrant *finalists, size_t count)
{
	struct our_trace ours;
	struct runner runners[1 + FINALISTS] = { our_trace_create(&ours, &rivals->ours, workload) };
	uint32_t rays = workload->set.count, differing;
	struct embree_call call;
	size_t best = 0;
	char note[128];

	for (size_t i = 0; i < count; i++)
		runners[1 + i] = embree_trace_runner(&finalists[i].trace);
	race(options, runners, 1 + count);
	for (size_t i = 0; i < count; i++)
		if (runners[1 + i].seconds < runners[1 + best].seconds)
			best = i;
	differing = count_differences(&ours, &finalists[best]);
	if (!workload->on_edges && differing > ceil(MAX_DIFFERING_SHARE * rays))
		errx(EXIT_FAILURE, "%s: %u of %u hits differ from Embree's", name, differing, rays);
	call = finalists[best].trace.call;
	snprintf(note, sizeof(note), "Embree %s, %ux%u rays a call%s%s; %u of %u hits differ",
		 RTC_VERSION_STRING, call.packets, call.width, call.coherent ? ", coherent" : "",
		 finalists[best].tiled ? ", tiles" : "", differing, rays);
	report_rates(options, name, "Mrays/s", rays, &runners[0], &runners[1 + best], note);
	our_trace_destroy(&ours);
}

void run_contest(struct race_options *options, const char *name, const struct rivals *rivals,
		 const struct workload *workload)
{
	size_t padded = roundup(workload->set.count, EMBREE_MAX_CALL_RAYS), count = 0;
	size_t layout_count = workload->pixels && !workload->rays_per_call ? 2 : 1;
	struct embree_trace trace = { .top = rivals->embree.top,
				      .count = workload->set.count,
				      .sampling = SAMPLING,
				      .occlusion = workload->occlusion };
	struct entrant entrants[2 * ARRAY_SIZE(calls)];
	struct layout layouts[2];

	if (!row_is_wanted(options, name))
		return;
	trace.hits = must_allocate(padded, sizeof(*trace.hits));
	trace.occluded = must_allocate(padded, sizeof(*trace.occluded));
	for (size_t i = 0; i < layout_count; i++) {
		layouts[i] = lay_out(workload, i);
		trace.rays = layouts[i].rays;
		for (size_t j = 0; j < ARRAY_SIZE(calls); j++) {
			trace.call = calls[j];
			if (!workload->rays_per_call ||
			    calls[j].width * calls[j].packets <= workload->rays_per_call)
				entrants[count++] = (struct entrant){ trace, &layouts[i], i, 0 };
		}
	}
	count = choose_finalists(options, entrants, count);
	run_final(options, name, rivals, workload, entrants, count);

	for (size_t i = 0; i < layout_count; i++) {
		free(layouts[i].rays);
		free(layouts[i].numbers);
	}
	free(trace.hits);
	free(trace.occluded);
}
