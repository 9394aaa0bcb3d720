// SPDX-License-Identifier: MIT
/* The example path tracer against the same renderer written for Embree, with one ray a call. */
#include "base/fpenv.h"
#include "embree-one.h"
#include "ours.h"

int example_main(int argc, char **argv);

#define main example_main
#include "../../docs/examples/path-tracer.c"
#undef main

#define WIDTH 320
#define HEIGHT 180
#define SAMPLES 4

enum {
	HILLS_ID,
	LEAVES_ID,
	SPHERES_ID
};

/* Embree's scene: one level, and callbacks for single rays */

static void filter_leaf(const struct RTCFilterFunctionNArguments *arguments)
{
	const struct RTCHit *hit = (const void *)arguments->hit;

	if (!is_on_leaf(hit->u, hit->v))
		arguments->valid[0] = 0;
}

static void bound_sphere(const struct RTCBoundsFunctionArguments *arguments)
{
	memcpy(&arguments->bounds_o->lower_x, boxes[arguments->primID].min, sizeof(boxes->min));
	memcpy(&arguments->bounds_o->upper_x, boxes[arguments->primID].max, sizeof(boxes->max));
}

static vec origin_of(const struct RTCRay *ray)
{
	return (vec){ ray->org_x, ray->org_y, ray->org_z };
}

static vec direction_of(const struct RTCRay *ray)
{
	return (vec){ ray->dir_x, ray->dir_y, ray->dir_z };
}

static void embree_intersect_sphere(const struct RTCIntersectFunctionNArguments *arguments)
{
	struct RTCRayHit *query = (void *)arguments->rayhit;
	float t;

	if (!meet_sphere(&spheres[arguments->primID], origin_of(&query->ray),
			 direction_of(&query->ray), &t) ||
	    t > query->ray.tfar)
		return;
	query->ray.tfar = t;
	query->hit.geomID = SPHERES_ID;
	query->hit.primID = arguments->primID;
}

static void embree_occlude_sphere(const struct RTCOccludedFunctionNArguments *arguments)
{
	struct RTCRay *ray = (void *)arguments->ray;
	float t;

	if (meet_sphere(&spheres[arguments->primID], origin_of(ray), direction_of(ray), &t))
		ray->tfar = -INFINITY;
}

static RTCGeometry embree_triangles(RTCDevice device, const void *corners, uint32_t count)
{
	RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
	uint32_t *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
						    RTC_FORMAT_UINT3, sizeof(uint32_t[3]), count);

	for (uint32_t i = 0; i < 3 * count; i++)
		indices[i] = i;
	memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
				       sizeof(float[3]), 3 * count),
	       corners, count * sizeof(float[3][3]));
	return geometry;
}

static RTCScene embree_garden(RTCDevice device)
{
	RTCGeometry geometries[] = {
		[HILLS_ID] = embree_triangles(device, hills, HILL_TRIANGLES),
		[LEAVES_ID] = embree_triangles(device, leaves, LEAVES),
		[SPHERES_ID] = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER),
	};
	RTCScene scene = rtcNewScene(device);

	rtcSetGeometryIntersectFilterFunction(geometries[LEAVES_ID], filter_leaf);
	rtcSetGeometryOccludedFilterFunction(geometries[LEAVES_ID], filter_leaf);
	rtcSetGeometryUserPrimitiveCount(geometries[SPHERES_ID], SPHERES);
	rtcSetGeometryBoundsFunction(geometries[SPHERES_ID], bound_sphere, NULL);
	rtcSetGeometryIntersectFunction(geometries[SPHERES_ID], embree_intersect_sphere);
	rtcSetGeometryOccludedFunction(geometries[SPHERES_ID], embree_occlude_sphere);
	for (unsigned int id = 0; id < ARRAY_SIZE(geometries); id++) {
		rtcCommitGeometry(geometries[id]);
		rtcAttachGeometryByID(scene, geometries[id], id);
		rtcReleaseGeometry(geometries[id]);
	}
	rtcCommitScene(scene);
	return scene;
}

/* The renderer */

static struct RTCRay embree_ray(vec origin, vec direction)
{
	return (struct RTCRay){ origin[0],    origin[1],    origin[2],	      .dir_x = direction[0],
				direction[1], direction[2], .tfar = INFINITY, .mask = ~0u };
}

static struct RTCRay embree_leave(vec position, vec normal, vec direction)
{
	return embree_ray(position - CLEARANCE * facing(normal, direction), direction);
}

static vec embree_trace(RTCScene scene, struct RTCRay ray, uint32_t depth, uint32_t *random)
{
	const vec direction = direction_of(&ray);
	vec position, normal, albedo, light;
	struct RTCRayHit query;

	if (depth == MAX_DEPTH)
		return (vec){ 0 };
	query.ray = ray;
	query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
	EMBREE_ONE(Intersect, scene, &query);
	if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
		return sky(direction);

	position = origin_of(&ray) + query.ray.tfar * direction;
	if (query.hit.geomID == SPHERES_ID) {
		const struct sphere *sphere = &spheres[query.hit.primID];

		normal = unit(position - sphere->centre);
		position = sphere->centre + sphere->radius * normal;
		albedo = sphere->albedo;
		if (sphere->is_glass)
			return embree_trace(
				scene,
				embree_leave(position, normal, bend(direction, normal, random)),
				depth + 1, random);
	} else {
		normal = unit((vec){ query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z });
		albedo = query.hit.geomID == HILLS_ID ? soil : foliage;
	}
	normal = facing(normal, direction);
	light = embree_trace(scene, embree_leave(position, normal, scatter(normal, random)),
			     depth + 1, random);
	if (dot(normal, to_sun) > 0) {
		ray = embree_leave(position, normal, to_sun);
		EMBREE_ONE(Occluded, scene, &ray);
		if (ray.tfar >= 0)
			light += sunlight * dot(normal, to_sun);
	}
	return albedo * light;
}

struct renderer {
	RTCScene embree;
	struct rta_device *device;
	bool on_one_core;
	struct frame frame;
	vec pixels[WIDTH * HEIGHT];
};

static void render_with_embree(void *context)
{
	const struct rta_extent size = { WIDTH, HEIGHT, 1 };
	struct renderer *renderer = context;
	rta_fpenv saved = rta_fpenv_enter(); /* Embree asks for subnormals to be flushed */

	for (uint32_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
		const struct rta_extent at = { pixel % WIDTH, pixel / WIDTH, 0 };
		uint32_t random = pixel;
		vec sum = { 0 };

		for (int i = 0; i < SAMPLES; i++)
			sum += embree_trace(renderer->embree,
					    embree_ray(eye, look(at, size, 1, &random)), 0,
					    &random);
		renderer->pixels[pixel] = sum / SAMPLES;
	}
	rta_fpenv_leave(saved);
}

static void render_with_ours(void *context)
{
	struct renderer *renderer = context;

	render(renderer->device, &renderer->frame, WIDTH, HEIGHT);
}

static void choose_cores(void *context)
{
	keep_to_one_core(((const struct renderer *)context)->on_one_core);
}

static struct runner our_runner(struct renderer *renderer, unsigned int threads)
{
	renderer->device = open_soft(threads, NULL);
	renderer->on_one_core = threads == 1;
	renderer->frame =
		(struct frame){ build_scene(renderer->device), SAMPLES, 1, renderer->pixels };
	return (struct runner){ choose_cores, render_with_ours, .context = renderer };
}

/* A path goes its own way after the first rounding that matters, so only the means can agree. */
static void compare_pictures(const vec *ours, const vec *theirs)
{
	double our_sum = 0, their_sum = 0;

	for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
		our_sum += ours[i][0] + ours[i][1] + ours[i][2];
		their_sum += theirs[i][0] + theirs[i][1] + theirs[i][2];
	}
	if (!(fabs(our_sum / their_sum - 1) < 0.002))
		errx(EXIT_FAILURE, "the pictures' sums are %g and %g", our_sum, their_sum);
}

int main(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &race_argp }, { 0 } };
	static const struct argp argp = {
		.doc = "Time the example path tracer against the same renderer on Embree.",
		.children = children,
	};
	static struct renderer one, two, theirs = { .on_one_core = true };
	const double paths = WIDTH * HEIGHT * SAMPLES;
	RTCDevice embree = rtcNewDevice("threads=1");
	struct race_options options = { 0 };
	struct runner runners[3];
	bool both;

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	both = row_is_wanted(&options, "path_tracer_two_threads");
	plant_garden();
	theirs.embree = embree_garden(embree);
	runners[0] = (struct runner){ choose_cores, render_with_embree, .context = &theirs };
	runners[1] = our_runner(&one, 1);
	runners[2] = our_runner(&two, 2);
	race(&options, runners, both ? 3 : 2);

	compare_pictures(one.pixels, theirs.pixels);
	report_rates(&options, "path_tracer", "Mpaths/s", paths, &runners[1], &runners[0],
		     "rtcIntersect1 and rtcOccluded1");
	if (both && memcmp(one.pixels, two.pixels, sizeof(one.pixels)) != 0)
		errx(EXIT_FAILURE, "two threads give another picture than one");
	if (both)
		report_rates(&options, "path_tracer_two_threads", "Mpaths/s", paths, &runners[2],
			     &runners[1], "against our one thread");
	end_report(&options);

	rta_device_close(one.device);
	rta_device_close(two.device);
	rtcReleaseScene(theirs.embree);
	rtcReleaseDevice(embree);
	return 0;
}
