// SPDX-License-Identifier: MIT
/* Shaders, ray queries and hit lists against Embree's callbacks, on a scene's diffuse rays. */
#include "base/fpenv.h"
#include "embree.h"
#include "models.h"
#include "options.h"
#include "ours.h"
#include "workloads.h"

#define MOST_RAYS (1 << 17)
#define QUERIES_PER_SET 4096
#define MOST_LISTED 4096

struct sphere {
	float centre[3], radius;
};

struct bench {
	struct scene_options options;
	struct rta_model model; /* one mesh, without an instance's transform */
	struct rta_scene ours;
	struct embree_scene embree;

	struct rta_ray_batch batch;
	struct rta_hit_group group;
	struct rta_hit *hits;
	uint32_t *counts, *their_counts;
	struct embree_hit *their_hits;
};

/* What both sides compute */

static inline bool is_cut_out(uint32_t primitive)
{
	return primitive * 0x9e3779b9u >> 31;
}

/* The first crossing after @tmin, or infinity. */
static inline float meet_sphere(const struct sphere *sphere, const float origin[3],
				const float direction[3], float tmin)
{
	float square = 0, middle = 0, depth = sphere->radius * sphere->radius, half_chord;

	for (int k = 0; k < 3; k++) {
		square += direction[k] * direction[k];
		middle += (sphere->centre[k] - origin[k]) * direction[k];
	}
	middle /= square;
	for (int k = 0; k < 3; k++) {
		float off = origin[k] - sphere->centre[k] + middle * direction[k];

		depth -= off * off;
	}
	if (!(depth > 0))
		return INFINITY;
	half_chord = sqrtf(depth / square);
	if (middle - half_chord > tmin)
		return middle - half_chord;
	return middle + half_chord > tmin ? middle + half_chord : INFINITY;
}

/* Ours */

static enum rta_verdict test_alpha(struct rta_shader *shader)
{
	return is_cut_out(rta_shader_hit(shader)->primitive) ? RTA_IGNORE_HIT : RTA_ACCEPT_HIT;
}

static void intersect_sphere(struct rta_shader *shader)
{
	const struct sphere *spheres = rta_shader_data(shader);
	const struct rta_ray *ray = &rta_shader_object_space(shader)->ray;
	float t = meet_sphere(&spheres[rta_shader_hit(shader)->primitive], ray->origin,
			      ray->direction, ray->tmin);

	if (t < ray->tmax)
		rta_report_hit(shader, t, 0, NULL, 0);
}

static void dispatch(void *context)
{
	const struct bench *bench = context;
	const struct rta_dispatch_desc desc = { bench->batch,
						{ &bench->group, 1, 0 },
						.hits = bench->hits };

	must(rta_dispatch(bench->ours.device, &desc, &last_error));
}

static void trace(void *context)
{
	const struct bench *bench = context;
	const struct rta_trace_desc desc = { .scene = bench->batch.scene,
					     .count = bench->batch.count };

	must(rta_trace(bench->ours.device, &desc, bench->batch.rays, bench->hits, &last_error));
}

static void query(void *context)
{
	const struct bench *bench = context;
	struct rta_ray_batch batch = bench->batch;
	struct rta_ray_queries *queries;

	must(rta_ray_queries_create(bench->ours.device, &queries, &last_error));
	for (uint32_t first = 0; first < bench->batch.count; first += batch.count) {
		batch.rays = (const struct rta_ray *)bench->batch.rays + first;
		batch.count = MIN(bench->batch.count - first, QUERIES_PER_SET);
		must(rta_ray_queries_start(queries, &batch, &last_error));
		for (uint32_t i = 0; i < batch.count; i++) {
			struct rta_ray_query *one = rta_ray_queries_get(queries, i);

			while (rta_ray_query_proceed(one, &last_error) > 0)
				if (!is_cut_out(rta_ray_query_candidate(one)->primitive))
					rta_ray_query_commit_triangle(one, &last_error);
			bench->hits[first + i] = *rta_ray_query_committed(one);
		}
	}
	rta_ray_queries_destroy(queries);
}

static int keep_count(uint32_t ray, const struct rta_hit *hits, size_t count, void *counts)
{
	(void)hits;
	((uint32_t *)counts)[ray] = count;
	return 0;
}

static void list_hits(void *context)
{
	const struct bench *bench = context;

	must(rta_trace_all(bench->ours.device, &bench->batch, keep_count, bench->counts,
			   &last_error));
}

static void count_hits(void *context)
{
	const struct bench *bench = context;

	must(rta_count_hits(bench->ours.device, &bench->batch, bench->counts, &last_error));
}

/* Embree's callbacks, each with code of its own for single rays */

/* A packet of @n has the fields of one @type, each repeated for its lanes. */
#define LANES_OF(packet, n, type, field)                     \
	((__typeof__(((struct type *)0)->field) *)(packet) + \
	 (n) * (offsetof(struct type, field) / sizeof(float)))

specialized void filter_lanes(const struct RTCFilterFunctionNArguments *arguments, unsigned int n)
{
	for (unsigned int i = 0; i < n; i++)
		if (is_cut_out(LANES_OF(arguments->hit, n, RTCHit, primID)[i]))
			arguments->valid[i] = 0;
}

static void filter_alpha(const struct RTCFilterFunctionNArguments *arguments)
{
	if (arguments->N == 1)
		filter_lanes(arguments, 1);
	else
		filter_lanes(arguments, arguments->N);
}

#define LANE(field) LANES_OF(arguments->rayhit, n, RTCRayHit, field)[i]

specialized void intersect_lanes(const struct RTCIntersectFunctionNArguments *arguments,
				 unsigned int n)
{
	const struct sphere *spheres = arguments->geometryUserPtr;

	for (unsigned int i = 0; i < n; i++) {
		const float origin[] = { LANE(ray.org_x), LANE(ray.org_y), LANE(ray.org_z) };
		const float direction[] = { LANE(ray.dir_x), LANE(ray.dir_y), LANE(ray.dir_z) };
		float t;

		if (!arguments->valid[i])
			continue;
		t = meet_sphere(&spheres[arguments->primID], origin, direction, LANE(ray.tnear));
		if (!(t < LANE(ray.tfar)))
			continue;
		LANE(ray.tfar) = t;
		LANE(hit.geomID) = 0;
		LANE(hit.primID) = arguments->primID;
	}
}

static void embree_intersect_sphere(const struct RTCIntersectFunctionNArguments *arguments)
{
	if (arguments->N == 1)
		intersect_lanes(arguments, 1);
	else
		intersect_lanes(arguments, arguments->N);
}

static struct rta_aabb box_of(const struct sphere *sphere)
{
	struct rta_aabb box;

	for (int k = 0; k < 3; k++) {
		box.min[k] = sphere->centre[k] - sphere->radius;
		box.max[k] = sphere->centre[k] + sphere->radius;
	}
	return box;
}

static void bound_sphere(const struct RTCBoundsFunctionArguments *arguments)
{
	const struct rta_aabb box =
		box_of((const struct sphere *)arguments->geometryUserPtr + arguments->primID);

	memcpy(&arguments->bounds_o->lower_x, box.min, sizeof(box.min));
	memcpy(&arguments->bounds_o->upper_x, box.max, sizeof(box.max));
}

/* The hits of the one ray that Embree is tracing. */
static struct embree_hit listed[MOST_LISTED];
static uint32_t listed_count;

static void filter_to_count(const struct RTCFilterFunctionNArguments *arguments)
{
	listed_count++;
	arguments->valid[0] = 0;
}

static void filter_to_list(const struct RTCFilterFunctionNArguments *arguments)
{
	const struct RTCHit *hit = (const void *)arguments->hit;
	const float t = ((const struct RTCRay *)arguments->ray)->tfar;
	uint32_t at = MIN(listed_count, MOST_LISTED - 1);

	for (; at && listed[at - 1].t > t; at--)
		listed[at] = listed[at - 1];
	listed[at] = (struct embree_hit){ t, hit->primID, hit->geomID, .u = hit->u, .v = hit->v };
	filter_to_count(arguments);
}

static void embree_list_hits(void *context)
{
	const struct bench *bench = context;
	const struct rta_ray *ray = bench->batch.rays;
	rta_fpenv saved = rta_fpenv_enter(); /* Embree asks for subnormals to be flushed */

	for (uint32_t i = 0; i < bench->batch.count; i++, ray++) {
		struct RTCRayHit one = {
			.ray = { ray->origin[0], ray->origin[1], ray->origin[2], ray->tmin,
				 ray->direction[0], ray->direction[1], ray->direction[2],
				 .tfar = ray->tmax, .mask = ~0u },
			.hit.geomID = RTC_INVALID_GEOMETRY_ID,
		};

		listed_count = 0;
		EMBREE_ONE(Intersect, bench->embree.top, &one);
		bench->their_counts[i] = listed_count;
	}
	rta_fpenv_leave(saved);
}

static void set_filter(struct bench *bench, RTCFilterFunctionN filter)
{
	rtcSetGeometryIntersectFilterFunction(bench->embree.meshes[0], filter);
	rtcCommitGeometry(bench->embree.meshes[0]);
	rtcCommitScene(bench->embree.top);
}

/* The rows */

static void check_agreement(const char *name, uint32_t differing, uint32_t count)
{
	if (differing > count / 200)
		errx(EXIT_FAILURE, "%s: %u of %u rays differ from Embree's", name, differing,
		     count);
}

/* Races @run against the fastest of Embree's calls on @top. */
static void race_closest(struct bench *bench, const char *name, void (*run)(void *), RTCScene top)
{
	static const struct {
		struct embree_call call;
		const char *name;
	} calls[] = {
		{ { 1, 1, false }, "rtcIntersect1" },
		{ { 8, 1, false }, "rtcIntersect8" },
#if RTC_VERSION_MAJOR < 4
		{ { 8, 32, false }, "rtcIntersectNM" },
#endif
	};
	struct runner runners[1 + ARRAY_SIZE(calls)] = { { .run = run, .context = bench } };
	struct embree_trace traces[ARRAY_SIZE(calls)];
	uint32_t differing = 0, best = 0;

	if (!row_is_wanted(&bench->options.race, name))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		traces[i] = (struct embree_trace){ .top = top,
						   .call = calls[i].call,
						   .rays = bench->batch.rays,
						   .count = bench->batch.count,
						   .sampling = 1,
						   .hits = bench->their_hits };
		runners[1 + i] = embree_trace_runner(&traces[i]);
	}
	race(&bench->options.race, runners, ARRAY_SIZE(runners));
	for (size_t i = 1; i < ARRAY_SIZE(calls); i++)
		best = runners[1 + i].seconds < runners[1 + best].seconds ? i : best;

	/* Surfaces may coincide, so distances are compared and not primitives. */
	for (uint32_t i = 0; i < bench->batch.count; i++) {
		const float t = embree_trace_hit(traces, i).t;

		differing += fabsf(bench->hits[i].t - t) > 0.01f * t;
	}
	check_agreement(name, differing, bench->batch.count);
	report_rates(&bench->options.race, name, "Mrays/s", bench->batch.count, runners,
		     &runners[1 + best], calls[best].name);
}

static void race_lists(struct bench *bench, const char *name, void (*run)(void *),
		       RTCFilterFunctionN filter)
{
	struct runner runners[] = { { .run = run, .context = bench },
				    { .run = embree_list_hits, .context = bench } };
	uint32_t differing = 0;

	if (!row_is_wanted(&bench->options.race, name))
		return;
	set_filter(bench, filter);
	race(&bench->options.race, runners, 2);
	for (uint32_t i = 0; i < bench->batch.count; i++)
		differing += bench->counts[i] != bench->their_counts[i];
	check_agreement(name, differing, bench->batch.count);
	report_rates(&bench->options.race, name, "Mrays/s", bench->batch.count, &runners[0],
		     &runners[1], "rtcIntersect1");
}

static void race_triangles(struct bench *bench)
{
	static const struct rta_ray_options non_opaque = { RTA_RAY_FORCE_NON_OPAQUE, .mask = 0xff };

	bench->batch.scene = bench->ours.address;
	bench->group = (struct rta_hit_group){ .any_hit = test_alpha };
	race_closest(bench, "no_shaders", trace, bench->embree.top);
	race_closest(bench, "opaque", dispatch, bench->embree.top);
	race_lists(bench, "every_hit", list_hits, filter_to_list);
	race_lists(bench, "count_hits", count_hits, filter_to_count);
	set_filter(bench, filter_alpha);
	bench->batch.options = &non_opaque;
	race_closest(bench, "alpha_test", dispatch, bench->embree.top);
	race_closest(bench, "alpha_queries", query, bench->embree.top);
	bench->batch.options = NULL;
}

/* Each vertex gets a sphere that reaches half-way along its shortest edge. */
static struct sphere *make_spheres(const struct rta_model_mesh *mesh)
{
	struct sphere *spheres = must_allocate(mesh->vertex_count, sizeof(*spheres));

	for (size_t i = 0; i < mesh->vertex_count; i++)
		spheres[i] = (struct sphere){ { mesh->positions[3 * i], mesh->positions[3 * i + 1],
						mesh->positions[3 * i + 2] },
					      .radius = 0 };
	for (size_t i = 0; i < 6 * (size_t)mesh->triangle_count; i++) {
		const uint32_t *corners = &mesh->indices[i / 6 * 3];
		struct sphere *from = &spheres[corners[i % 3]];
		const struct sphere *to = &spheres[corners[(i + 1 + i % 6 / 3) % 3]];
		float half = vec_length(vec_sub(vec_load(from->centre), vec_load(to->centre))) / 2;

		if (half > 0 && (from->radius == 0 || half < from->radius))
			from->radius = half;
	}
	return spheres;
}

/* Closing the device frees the buffers. */
static rta_address build_spheres(struct rta_device *device, const struct sphere *spheres,
				 uint32_t count)
{
	struct rta_geometry_desc geometry = { .type = RTA_GEOMETRY_AABBS,
					      .flags = RTA_GEOMETRY_OPAQUE };
	const struct rta_build_inputs inputs = { .type = RTA_BOTTOM_LEVEL,
						 .count = 1,
						 .geometries = &geometry };
	struct rta_instance_desc instance = RTA_INSTANCE_INIT(0);
	struct rta_buffer *buffer;
	struct rta_aabb *boxes;

	must(rta_buffer_create(device, RTA_HEAP_HOST, count * sizeof(*boxes), &buffer,
			       &last_error));
	boxes = rta_buffer_map(buffer);
	for (uint32_t i = 0; i < count; i++)
		boxes[i] = box_of(&spheres[i]);
	geometry.aabbs =
		(struct rta_aabbs_desc){ count, { rta_buffer_address(buffer), sizeof(*boxes) } };
	must(rta_build_structure(device, &inputs, &buffer, &last_error));
	instance.structure = rta_buffer_address(buffer);
	must(rta_build_instances(device, &instance, 1, 0, &buffer, &last_error));
	return rta_buffer_address(buffer);
}

static void race_spheres(struct bench *bench)
{
	const uint32_t count = bench->model.meshes->vertex_count;
	struct sphere *spheres = make_spheres(bench->model.meshes);
	RTCGeometry geometry = rtcNewGeometry(bench->embree.device, RTC_GEOMETRY_TYPE_USER);
	RTCScene scene = rtcNewScene(bench->embree.device);

	rtcSetGeometryUserPrimitiveCount(geometry, count);
	rtcSetGeometryUserData(geometry, spheres);
	rtcSetGeometryBoundsFunction(geometry, bound_sphere, NULL);
	rtcSetGeometryIntersectFunction(geometry, embree_intersect_sphere);
	rtcCommitGeometry(geometry);
	rtcAttachGeometry(scene, geometry);
	rtcCommitScene(scene);

	bench->batch.scene = build_spheres(bench->ours.device, spheres, count);
	bench->group = (struct rta_hit_group){ .intersection = intersect_sphere, .data = spheres };
	race_closest(bench, "spheres", dispatch, scene);

	rtcReleaseScene(scene);
	rtcReleaseGeometry(geometry);
	free(spheres);
}

/* Evenly spaced runs of the rays, so that every bounce has its share. */
static void choose_rays(struct bench *bench, const struct ray_set *set)
{
	const uint32_t all = set->count / EMBREE_MAX_CALL_RAYS;
	const uint32_t runs = MIN(all, MOST_RAYS / EMBREE_MAX_CALL_RAYS);
	const uint32_t count = runs * EMBREE_MAX_CALL_RAYS;
	struct rta_ray *rays;

	if (!count)
		errx(EXIT_FAILURE, "the camera sees too little of the scene");
	rays = must_allocate(count, sizeof(*rays));
	for (size_t i = 0; i < runs; i++)
		memcpy(&rays[i * EMBREE_MAX_CALL_RAYS],
		       &set->rays[i * all / runs * EMBREE_MAX_CALL_RAYS],
		       EMBREE_MAX_CALL_RAYS * sizeof(*rays));
	bench->batch = (struct rta_ray_batch){ .rays = rays, .count = count };
	bench->hits = must_allocate(count, sizeof(*bench->hits));
	bench->their_hits = must_allocate(count, sizeof(*bench->their_hits));
	bench->counts = must_allocate(count, sizeof(*bench->counts));
	bench->their_counts = must_allocate(count, sizeof(*bench->their_counts));
}

int main(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &scene_options_argp }, { 0 } };
	static const struct argp argp = {
		.doc = "Time shaders against Embree's callbacks. Each row is our rate over Embree's.",
		.children = children,
	};
	static struct bench bench;
	struct workloads workloads;
	struct rta_model model;
	struct view view;

	argp_parse(&argp, argc, argv, 0, NULL, &bench.options);
	must(rta_model_read(bench.options.path, NULL, &model, &last_error));
	flatten_model(&model, 0, &bench.model);
	rta_model_free(&model);
	open_scene(&bench.ours, &bench.model, 0, 1, NULL);
	embree_scene_create(&bench.embree, &bench.model, RTC_BUILD_QUALITY_MEDIUM,
			    getenv("RTACCEL_ISA"));
	must(view_set_up(&view, &bench.options.view, &bench.ours, &last_error));
	workloads_create(&workloads, &bench.ours, &view);
	choose_rays(&bench, &workloads.diffuse.set);
	workloads_destroy(&workloads);

	race_triangles(&bench);
	if (row_is_wanted(&bench.options.race, "spheres"))
		race_spheres(&bench);
	end_report(&bench.options.race);

	embree_scene_destroy(&bench.embree);
	close_scene(&bench.ours);
	rta_model_free(&bench.model);
	return 0;
}
