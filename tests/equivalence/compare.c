// SPDX-License-Identifier: MIT
/* Holds devices to the brute-force reference, byte for byte, on seeded scenes and rays. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../support/generate.h"
#include "../support/support.h"
#include "base/util.h"

#define MOST_DEVICES 16
#define FRAMES 3
#define GUARD_BYTES 64
#define GUARD 0xa5
#define ANY UINT64_MAX

static const char usage[] =
	"usage: compare [OPTION]... DEVICE...\n"
	"  -s SEED   the first scene (0); seeds 0 to 15 add one feature after another\n"
	"  -n COUNT  of scenes (16)\n"
	"  -p COUNT  of primitives in a scene, at most about (200)\n"
	"  -r COUNT  of rays in a trace, on average (64)\n"
	"  -t TRACE  run only this trace of each scene\n"
	"  -i RAY    and only this ray of it\n"
	"  -v        name each trace before it runs\n"
	"A device whose instruction set this host lacks is left out.\n";

/* How rays and hits reach the device. */
enum path {
	PATH_ARRAYS,
	PATH_HOST_HEAP,
	PATH_DEVICE_HEAP,
	PATH_ONE_BY_ONE,
};

struct subject {
	const char *name;
	struct rta_device *device;
	struct built_scene built;
};

struct run {
	uint64_t seed, scenes, primitives, rays, only_trace, only_ray;
	bool verbose;
	struct subject subjects[MOST_DEVICES];
	unsigned int subject_count;
	uint64_t rays_traced, rays_that_hit;
};

/* One trace, and what the reference makes of it. */
struct trial {
	struct generated_trace trace;
	unsigned int number;
	enum path path;
	uint8_t *expected;
};

static size_t record_size(const struct rta_trace_desc *desc)
{
	if (desc->hit_format == RTA_HITS_SHORT)
		return sizeof(struct rta_short_hit);
	return desc->hit_format == RTA_HITS_COMPACT ? sizeof(struct rta_compact_hit) :
						      sizeof(struct rta_hit);
}

/* Widens a record of any format but occlusion bits. The fields that it lacks are zero. */
static struct rta_hit get_record(const struct rta_trace_desc *desc, const void *hits, size_t index)
{
	const struct rta_short_hit *shorts = hits;
	struct rta_hit hit = { 0 };

	if (desc->hit_format == RTA_HITS_SHORT)
		return (struct rta_hit){ .t = shorts[index].t,
					 .primitive = shorts[index].primitive,
					 .kind = shorts[index].back_face ? RTA_KIND_BACK_FACE : 0,
					 .status = shorts[index].status };
	memcpy(&hit, (const char *)hits + index * record_size(desc), record_size(desc));
	return hit;
}

/* Tracing */

static void trace_in_buffers(struct rta_device *device, const struct rta_trace_desc *desc,
			     enum rta_heap heap, const void *rays, size_t rays_size, void *hits)
{
	uint64_t size = rta_hits_size(desc) + GUARD_BYTES;
	struct rta_buffer *in = must_create_buffer(device, heap, rays, rays_size);
	struct rta_buffer *out = must_create_buffer(device, heap, hits, size);
	struct rta_command command = {
		.type = RTA_COMMAND_TRACE,
		.trace = { *desc, rays ? rta_buffer_address(in) : 0, rta_buffer_address(out) },
	};
	uint64_t fence;

	MUST(rta_submit(device, &command, 1, &fence, &error));
	MUST(rta_wait(device, fence, RTA_FOREVER, &error));
	MUST(rta_read(device, command.trace.hits, hits, size, &error));
	rta_buffer_destroy(out);
	rta_buffer_destroy(in);
}

static void trace_one_by_one(struct rta_device *device, const struct rta_trace_desc *desc,
			     const void *rays, struct rta_hit *hits)
{
	for (uint32_t i = 0; i < desc->count; i++) {
		struct rta_cursor_ray ray = ref_get_ray(desc, rays, i);

		MUST(rta_trace_ray(device, desc->scene, &ray.ray, &ray.options, &hits[i], &error));
	}
}

static uint8_t *trace_on(const struct subject *subject, const struct trial *trial)
{
	struct rta_trace_desc desc = trial->trace.desc;
	size_t size = rta_hits_size(&desc) + GUARD_BYTES;
	void *hits = memset(must_calloc(size, 1), GUARD, size);
	const void *rays = trial->trace.rays;

	desc.scene = subject->built.address;
	if (trial->path == PATH_ARRAYS)
		MUST(rta_trace(subject->device, &desc, rays, hits, &error));
	else if (trial->path == PATH_ONE_BY_ONE)
		trace_one_by_one(subject->device, &desc, rays, hits);
	else
		trace_in_buffers(subject->device, &desc,
				 trial->path == PATH_HOST_HEAP ? RTA_HEAP_HOST : RTA_HEAP_DEVICE,
				 rays, trial->trace.rays_size, hits);
	return hits;
}

/* Reporting */

static void print_trial(const struct run *run, const struct trial *trial)
{
	static const char *const rays[] = { "plain", "long", "cursor", "camera", "fanned" };
	static const char *const hits[] = { "full",	  "compact",	    "occlusion", "cost",
					    "candidates", "all candidates", "short" };
	static const char *const paths[] = { "in arrays", "in the host heap", "in the device heap",
					     "one by one" };
	const struct rta_trace_desc *desc = &trial->trace.desc;

	printf("seed %" PRIu64 " (level %d, %u refits), trace %u: %u %s rays to %s hits (%u), %s\n",
	       run->seed, scene_level(run->seed), trial->number / TRACE_KINDS, trial->number,
	       desc->count, rays[desc->ray_format], hits[desc->hit_format], desc->candidates,
	       paths[trial->path]);
}

static void print_hit(const char *label, struct rta_hit hit)
{
	printf("  %-9s status %u t %a instance %u geometry %u primitive %u kind %u", label,
	       hit.status, hit.t, hit.instance, hit.geometry, hit.primitive, hit.kind);
	printf(" u %a v %a id %u group %u\n", hit.u, hit.v, hit.instance_id, hit.hit_group);
}

static void print_ray(const struct trial *trial, uint32_t index)
{
	static const struct rta_trace_desc compact = { .hit_format = RTA_HITS_COMPACT };
	struct rta_cursor_ray ray = ref_get_ray(&trial->trace.desc, trial->trace.rays, index);
	const float *o = ray.ray.origin, *d = ray.ray.direction;

	printf("  ray %u: o %a %a %a d %a %a %a t %a %a\n", index, o[0], o[1], o[2], d[0], d[1],
	       d[2], ray.ray.tmin, ray.ray.tmax);
	printf("  flags %#x mask %#x contribution %#x multiplier %#x\n", ray.options.flags,
	       ray.options.mask, ray.options.contribution, ray.options.multiplier);
	if (ray.cursor.status != RTA_MISS)
		print_hit("cursor", get_record(&compact, &ray.cursor, 0));
}

/* Explains the first byte that differs, and returns the ray that it belongs to. */
static uint64_t explain(const struct trial *trial, const uint8_t *got)
{
	const struct rta_trace_desc *desc = &trial->trace.desc;
	const uint8_t *expected = trial->expected;
	size_t at = 0, size = record_size(desc), records = MAX(desc->candidates, 1), ray;

	while (got[at] == expected[at])
		at++;
	ray = desc->hit_format == RTA_HITS_OCCLUSION ?
		      8 * at + __builtin_ctz(got[at] ^ expected[at]) :
		      at / size / records;
	if (ray >= desc->count) {
		printf("  byte %zu, after the last ray, is %#x and not %#x\n", at, got[at],
		       expected[at]);
		return ANY;
	}
	print_ray(trial, ray);
	if (desc->hit_format == RTA_HITS_OCCLUSION) {
		printf("  the reference's bit is %d\n", expected[at] >> ray % 8 & 1);
		return ray;
	}
	printf("  record %zu differs:\n", at / size % records);
	print_hit("reference", get_record(desc, expected, at / size));
	print_hit("device", get_record(desc, got, at / size));
	return ray;
}

static void fail(const struct run *run, const struct subject *subject, const struct trial *trial,
		 const uint8_t *got)
{
	uint64_t ray;

	printf("FAIL %s: ", subject->name);
	print_trial(run, trial);
	ray = explain(trial, got);
	printf("  again: compare -s %" PRIu64 " -n 1 -p %" PRIu64 " -r %" PRIu64 " -t %u",
	       run->seed, run->primitives, run->rays, trial->number);
	if (ray != ANY)
		printf(" [-i %" PRIu64 "]", run->only_ray == ANY ? ray : run->only_ray);
	printf(" %s\n", subject->name);
	exit(EXIT_FAILURE);
}

/* Trials */

static void keep_one_ray(struct generated_trace *trace, uint64_t index)
{
	struct rta_cursor_ray ray;

	if (index >= trace->desc.count)
		errx(2, "the trace has only %u rays", trace->desc.count);
	ray = ref_get_ray(&trace->desc, trace->rays, index);
	free(trace->rays);
	trace->rays = memcpy(must_calloc(1, sizeof(ray)), &ray, sizeof(ray));
	trace->rays_size = sizeof(ray);
	trace->desc.count = 1;
	if (trace->desc.camera || trace->desc.ray_format == RTA_RAYS_FANS)
		trace->desc.ray_format = RTA_RAYS_PLAIN;
	trace->desc.camera = NULL;
}

static void count_rays(struct run *run, const struct trial *trial)
{
	const struct rta_trace_desc *desc = &trial->trace.desc;

	run->rays_traced += desc->count;
	for (uint32_t i = 0; i < desc->count; i++) {
		struct rta_hit hit;

		if (desc->hit_format == RTA_HITS_OCCLUSION) {
			run->rays_that_hit += trial->expected[i / 8] >> i % 8 & 1;
			continue;
		}
		hit = get_record(desc, trial->expected, (size_t)i * MAX(desc->candidates, 1));
		run->rays_that_hit += hit.status != RTA_MISS && hit.status != RTA_INVALID_RAY;
	}
}

static void run_trial(struct run *run, const struct ref_scene *scene, unsigned int number)
{
	struct random random = random_stream(run->seed, 100 + number);
	struct trial trial = { .number = number };
	const struct rta_trace_desc *desc = &trial.trace.desc;
	size_t size;

	generate_trace(&trial.trace, scene, scene_level(run->seed), number % TRACE_KINDS, run->rays,
		       &random);
	if (run->seed)
		trial.path = random_below(&random, desc->hit_format == RTA_HITS_FULL ? 4 : 3);
	if (run->only_ray != ANY)
		keep_one_ray(&trial.trace, run->only_ray);
	if (run->verbose)
		print_trial(run, &trial);

	size = rta_hits_size(desc) + GUARD_BYTES;
	trial.expected = memset(must_calloc(size, 1), GUARD, size);
	ref_trace(scene, desc, trial.trace.rays, trial.expected);
	count_rays(run, &trial);
	for (unsigned int i = 0; i < run->subject_count; i++) {
		uint8_t *got = trace_on(&run->subjects[i], &trial);

		if (memcmp(got, trial.expected, size) != 0)
			fail(run, &run->subjects[i], &trial, got);
		free(got);
	}
	free(trial.expected);
	free(trial.trace.rays);
}

/* A scene that is refitted divides the kinds of trace among its frames. */
static void run_scene(struct run *run)
{
	struct random random = random_stream(run->seed, 99);
	unsigned int frames = scene_level(run->seed) == LEVEL_UPDATES ? FRAMES : 1;
	uint32_t route = frames > 1 ? random_bits(&random) & ROUTE_ALL : 0;

	for (unsigned int frame = 0; frame < frames; frame++) {
		struct scene_model model;
		struct scene scene;

		generate_scene(&scene, run->seed, frame, run->primitives);
		scene_model_init(&model, &scene);
		for (unsigned int i = 0; i < run->subject_count; i++) {
			struct subject *subject = &run->subjects[i];

			if (frame)
				scene_refit(&subject->built, &scene);
			else
				scene_build(&subject->built, subject->device, &scene, route);
		}
		for (unsigned int kind = 0; kind < TRACE_KINDS; kind++) {
			unsigned int number = frame * TRACE_KINDS + kind;

			if (run->only_trace == ANY ? (run->seed + kind) % frames == frame :
						     run->only_trace == number)
				run_trial(run, &model.scene, number);
		}
		scene_model_free(&model);
		scene_free(&scene);
	}
	for (unsigned int i = 0; i < run->subject_count; i++)
		built_scene_free(&run->subjects[i].built);
}

/* The command */

static void refuse_usage(void)
{
	fputs(usage, stderr);
	exit(2);
}

static uint64_t parse_number(uint64_t least, uint64_t most)
{
	char *end;
	uint64_t number = strtoull(optarg, &end, 10);

	if (*end || end == optarg || number < least || number > most)
		refuse_usage();
	return number;
}

static void parse_options(struct run *run, int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "s:n:p:r:t:i:v")) != -1;) {
		if (option == 's')
			run->seed = parse_number(0, INT64_MAX);
		else if (option == 'n')
			run->scenes = parse_number(1, INT64_MAX);
		else if (option == 'p')
			run->primitives = parse_number(1, 1 << 24);
		else if (option == 'r')
			run->rays = parse_number(1, 1 << 24);
		else if (option == 't')
			run->only_trace = parse_number(0, FRAMES * TRACE_KINDS - 1);
		else if (option == 'i')
			run->only_ray = parse_number(0, UINT32_MAX);
		else if (option == 'v')
			run->verbose = true;
		else
			refuse_usage();
	}
	if (optind == argc || argc - optind > MOST_DEVICES)
		refuse_usage();
}

static void add_subject(struct run *run, const char *name)
{
	struct subject *subject = &run->subjects[run->subject_count];

	subject->name = name;
	subject->device = open_if_supported(name);
	if (subject->device)
		run->subject_count++;
}

/* Names the seed when a helper ends the program, too. */
static void print_last_seed(int status, void *run)
{
	if (status == EXIT_FAILURE)
		printf("stopped at seed %" PRIu64 "\n", ((struct run *)run)->seed);
}

int main(int argc, char **argv)
{
	static struct run run = {
		.scenes = 16, .primitives = 200, .rays = 64, .only_trace = ANY, .only_ray = ANY
	};

	setvbuf(stdout, NULL, _IOLBF, 0);
	parse_options(&run, argc, argv);
	for (int i = optind; i < argc; i++)
		add_subject(&run, argv[i]);
	if (!run.subject_count)
		return EXIT_SKIPPED;

	on_exit(print_last_seed, &run);
	for (uint64_t i = 0; i < run.scenes; i++, run.seed++)
		run_scene(&run);
	for (unsigned int i = 0; i < run.subject_count; i++) {
		printf("%s: no difference in %" PRIu64 " scenes and %" PRIu64 " rays, %" PRIu64
		       " of which hit\n",
		       run.subjects[i].name, run.scenes, run.rays_traced, run.rays_that_hit);
		rta_device_close(run.subjects[i].device);
	}
	return EXIT_SUCCESS;
}
