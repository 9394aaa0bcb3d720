// SPDX-License-Identifier: MIT
#include "embree.h"

#include <err.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fpenv.h"

#define MAX_WIDTH 16
#define TUNING_ROUNDS 3
#define PATIENCE_US 100000
#define PATIENCE_US_PER_RAY 5

/* A packet has the fields of one ray and hit, each repeated for its lanes. */
#define WORD(member) (offsetof(struct RTCRayHit, member) / sizeof(uint32_t))

static void on_error(void *context, enum RTCError code, const char *message)
{
	(void)context;
	errx(EXIT_FAILURE, "Embree: error %d: %s", code, message);
}

static RTCGeometry make_mesh(RTCDevice device, const struct rta_model_mesh *mesh)
{
	RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);

	if (mesh->triangle_count) {
		memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
					       RTC_FORMAT_FLOAT3, sizeof(float[3]),
					       mesh->vertex_count),
		       mesh->positions, mesh->vertex_count * sizeof(float[3]));
		memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
					       sizeof(uint32_t[3]), mesh->triangle_count),
		       mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
	}
	rtcCommitGeometry(geometry);
	return geometry;
}

static RTCScene build_blas(const struct embree_scene *embree, const struct rta_model_blas *blas)
{
	RTCScene built = rtcNewScene(embree->device);

	for (uint32_t i = 0; i < blas->mesh_count; i++)
		rtcAttachGeometryByID(built, embree->meshes[blas->meshes[i]], i);
	rtcCommitScene(built);
	return built;
}

static bool is_instanced(const struct rta_model *model)
{
	bool moved = false;

	if (model->instance_count != 1)
		return true;
	for (int row = 0; row < 3; row++)
		for (int column = 0; column < 4; column++)
			moved |= model->instances[0].transform[row][column] !=
				 (float)(row == column);
	return moved;
}

static void build_scene(void *context)
{
	struct embree_scene *embree = context;
	const struct rta_model *model = embree->model;
	RTCScene *blases;

	if (!is_instanced(model)) {
		embree->top = build_blas(embree, &model->blases[model->instances[0].blas]);
		return;
	}
	blases = must_allocate(model->blas_count, sizeof(*blases));
	for (uint32_t i = 0; i < model->blas_count; i++)
		blases[i] = build_blas(embree, &model->blases[i]);
	embree->top = rtcNewScene(embree->device);
	for (uint32_t i = 0; i < model->instance_count; i++) {
		RTCGeometry instance = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_INSTANCE);

		rtcSetGeometryInstancedScene(instance, blases[model->instances[i].blas]);
		rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR,
					model->instances[i].transform);
		rtcCommitGeometry(instance);
		rtcAttachGeometryByID(embree->top, instance, i);
		rtcReleaseGeometry(instance);
	}
	rtcCommitScene(embree->top);
	for (uint32_t i = 0; i < model->blas_count; i++)
		rtcReleaseScene(blases[i]);
	free(blases);
}

static void release_scene(void *context)
{
	struct embree_scene *embree = context;

	if (embree->top)
		rtcReleaseScene(embree->top);
	embree->top = NULL;
}

struct runner embree_scene_create(struct embree_scene *embree, const struct rta_model *model,
				  const char *isa)
{
	bool held = isa && !strcmp(isa, "avx2");

	*embree = (struct embree_scene){
		.model = model,
		.device = rtcNewDevice(held ? "threads=1,max_isa=avx2" : "threads=1"),
		.meshes = must_allocate(model->mesh_count, sizeof(*embree->meshes)),
	};
	if (!embree->device)
		on_error(NULL, rtcGetDeviceError(NULL), "no device");
	rtcSetDeviceErrorFunction(embree->device, on_error, NULL);
	for (uint32_t i = 0; i < model->mesh_count; i++)
		embree->meshes[i] = make_mesh(embree->device, &model->meshes[i]);
	build_scene(embree);
	return (struct runner){ .prepare = release_scene, .run = build_scene, .context = embree };
}

void embree_scene_destroy(struct embree_scene *embree)
{
	release_scene(embree);
	for (uint32_t i = 0; i < embree->model->mesh_count; i++)
		rtcReleaseGeometry(embree->meshes[i]);
	free(embree->meshes);
	rtcReleaseDevice(embree->device);
}

static size_t words_per_ray(const struct embree_trace *trace)
{
	return (trace->occlusion ? sizeof(struct RTCRay) : sizeof(struct RTCRayHit)) /
	       sizeof(uint32_t);
}

static uint32_t *word_of(const struct embree_trace *trace, uint32_t index, size_t word)
{
	size_t width = trace->call.width, lane = index % width;

	return &trace->words[(index - lane) * words_per_ray(trace) + word * width + lane];
}

static void lay_out_rays(void *context)
{
	struct embree_trace *trace = context;

	/* The last ray fills the last packet, so that every lane is valid. */
	for (uint32_t i = 0; i < roundup(trace->set->count, trace->call.width); i++) {
		const struct rta_ray *ray = &trace->set->rays[MIN(i, trace->set->count - 1)];
		const union {
			struct RTCRayHit record;
			uint32_t words[sizeof(struct RTCRayHit) / sizeof(uint32_t)];
		} one = { .record = {
				  .ray = { ray->origin[0], ray->origin[1], ray->origin[2],
					   ray->tmin, ray->direction[0], ray->direction[1],
					   ray->direction[2], 0, ray->tmax, ~0u, 0, 0 },
				  .hit = { .geomID = RTC_INVALID_GEOMETRY_ID,
					   .instID = { RTC_INVALID_GEOMETRY_ID } },
			  } };

		for (size_t word = 0; word < words_per_ray(trace); word++)
			*word_of(trace, i, word) = one.words[word];
	}
}

static void call_embree(const struct embree_trace *trace, struct RTCIntersectContext *context,
			const int *valid, void *packet)
{
	if (trace->occlusion) {
		if (trace->call.width == 1)
			rtcOccluded1(trace->top, context, packet);
		else if (trace->call.width == 4)
			rtcOccluded4(valid, trace->top, context, packet);
		else if (trace->call.width == 8)
			rtcOccluded8(valid, trace->top, context, packet);
		else
			rtcOccluded16(valid, trace->top, context, packet);
	} else {
		if (trace->call.width == 1)
			rtcIntersect1(trace->top, context, packet);
		else if (trace->call.width == 4)
			rtcIntersect4(valid, trace->top, context, packet);
		else if (trace->call.width == 8)
			rtcIntersect8(valid, trace->top, context, packet);
		else
			rtcIntersect16(valid, trace->top, context, packet);
	}
}

static void trace_rays(void *argument)
{
	const struct embree_trace *trace = argument;
	uint32_t count = trace->set->count, width = trace->call.width;
	size_t stride = words_per_ray(trace);
	_Alignas(64) int valid[MAX_WIDTH];
	struct RTCIntersectContext context;
	rta_fpenv saved = rta_fpenv_enter(); /* Embree asks for subnormals to be flushed */

	rtcInitIntersectContext(&context);
	if (trace->call.coherent)
		context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
	memset(valid, -1, sizeof(valid));
	for (uint32_t first = 0; first < count; first += width)
		call_embree(trace, &context, valid, &trace->words[first * stride]);
	rta_fpenv_leave(saved);
}

static struct runner runner_of(struct embree_trace *trace)
{
	return (struct runner){ .prepare = lay_out_rays, .run = trace_rays, .context = trace };
}

struct runner embree_trace_create(struct embree_trace *trace, const struct embree_scene *embree,
				  const struct ray_set *set, bool occlusion)
{
	*trace = (struct embree_trace){
		.top = embree->top,
		.set = set,
		.occlusion = occlusion,
		.call = { .width = 1 },
		.words = must_allocate(set->count + MAX_WIDTH, sizeof(struct RTCRayHit)),
	};
	return runner_of(trace);
}

/*
 * In Embree 3.13.5, coherent occlusion packets can loop for ever in an instanced
 * scene. So a child process tries such a call first, with a limit on its time.
 */
static bool call_returns(struct embree_trace *trace)
{
	const uint64_t limit_us = PATIENCE_US + (uint64_t)trace->set->count * PATIENCE_US_PER_RAY;
	const struct itimerval timer = { .it_value = { limit_us / 1000000, limit_us % 1000000 } };
	int status;
	pid_t child;

	if (!trace->occlusion || !trace->call.coherent)
		return true;
	child = fork();
	if (!child) {
		setitimer(ITIMER_VIRTUAL, &timer, NULL);
		lay_out_rays(trace);
		trace_rays(trace);
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "trying a call of Embree");
	return WIFEXITED(status);
}

void embree_trace_tune(struct embree_trace *trace, const struct race_options *options)
{
	static const struct embree_call calls[] = {
		{ 1, false }, { 4, false },  { 4, true },  { 8, false },
		{ 8, true },  { 16, false }, { 16, true },
	};
	const struct race_options tuning = { .rounds = MIN(options->rounds, TUNING_ROUNDS),
					     .cpu_time = options->cpu_time };
	struct embree_trace rivals[ARRAY_SIZE(calls)];
	struct runner runners[ARRAY_SIZE(calls)];
	size_t count = 0, best = 0;

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		rivals[count] = *trace;
		rivals[count].call = calls[i];
		runners[count] = runner_of(&rivals[count]);
		count += call_returns(&rivals[count]);
	}
	race(&tuning, runners, count);
	for (size_t i = 0; i < count; i++)
		if (runners[i].seconds < runners[best].seconds)
			best = i;
	trace->call = rivals[best].call;
}

struct rta_hit embree_trace_hit(const struct embree_trace *trace, uint32_t index)
{
	struct rta_hit hit = { .status = RTA_HIT_TRIANGLE };
	uint32_t geometry, instance;

	memcpy(&hit.t, word_of(trace, index, WORD(ray.tfar)), sizeof(hit.t));
	if (trace->occlusion)
		return (struct rta_hit){ .status = hit.t < 0 ? RTA_HIT_TRIANGLE : RTA_MISS };
	geometry = *word_of(trace, index, WORD(hit.geomID));
	instance = *word_of(trace, index, WORD(hit.instID));
	if (geometry == RTC_INVALID_GEOMETRY_ID)
		return (struct rta_hit){ .status = RTA_MISS };
	hit.instance = instance == RTC_INVALID_GEOMETRY_ID ? 0 : instance;
	hit.geometry = geometry;
	hit.primitive = *word_of(trace, index, WORD(hit.primID));
	return hit;
}

void embree_trace_destroy(struct embree_trace *trace)
{
	free(trace->words);
}
