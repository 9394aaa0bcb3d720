// SPDX-License-Identifier: MIT
/* Pictures of what the primary rays found: normals, depth, identity and cost. */
#include "base/camera.h"
#include "render/random.h"
#include "render/render.h"
#include "render/surface.h"
#include "scene/util.h"

/* The scale is fixed, so that two pictures can be compared. */
#define STEPS_PER_HEAT_COLOR 8

union result {
	struct rta_compact_hit hit;
	struct rta_ray_cost cost;
};

static struct vec heat(uint32_t steps)
{
	static const struct vec ramp[] = { { 0, 0, 0 },		 { 0.15, 0.05, 0.45 },
					   { 0.55, 0.10, 0.55 }, { 0.85, 0.20, 0.30 },
					   { 1, 0.55, 0.05 },	 { 1, 0.9, 0.2 },
					   { 1, 1, 1 } };
	uint32_t below = steps / STEPS_PER_HEAT_COLOR;

	if (below >= ARRAY_SIZE(ramp) - 1)
		return ramp[ARRAY_SIZE(ramp) - 1];
	return vec_mix(ramp[below], ramp[below + 1],
		       (double)(steps % STEPS_PER_HEAT_COLOR) / STEPS_PER_HEAT_COLOR);
}

static struct vec random_color(uint64_t seed)
{
	struct vec color;

	color.x = random_fraction(&seed);
	color.y = random_fraction(&seed);
	color.z = random_fraction(&seed);
	return color;
}

/* The instance and geometry choose a colour, and each primitive varies it. */
static struct vec identity_color(const struct rta_compact_hit *hit)
{
	uint64_t object = (uint64_t)hit->instance << 24 | hit->geometry;
	struct vec color =
		vec_mix(random_color(object), random_color(~object << 26 ^ hit->primitive), 0.35);

	return vec_mix(color, vec(1, 1, 1), 0.15);
}

static struct vec color_of(const struct render_job *job, const struct rta_ray *ray,
			   const union result *result)
{
	struct surface surface;

	if (job->mode == MODE_COST)
		return heat(result->cost.steps);
	if (!surface_find(job->scene->model, ray, &result->hit, &surface))
		return vec(0, 0, 0);
	if (job->mode == MODE_NORMAL)
		return vec_mix(surface.normal, vec(1, 1, 1), 0.5);
	return identity_color(&result->hit);
}

/* From white for the nearest to dark grey for the farthest, evenly in 1 / depth. */
static void draw_depths(const struct render_job *job, const float *depths, size_t count)
{
	double nearest = INFINITY, farthest = 0, range;

	for (size_t i = 0; i < count; i++) {
		if (depths[i] > 0)
			nearest = MIN(nearest, depths[i]);
		farthest = MAX(farthest, depths[i]);
	}
	range = farthest > nearest ? 1 / nearest - 1 / farthest : 1;
	for (size_t i = 0; i < count; i++) {
		double grey =
			depths[i] > 0 ? 1 - 0.85 * (1 / nearest - 1.0 / depths[i]) / range : 0;

		store_pixel(job->pixels[i], vec(grey, grey, grey));
	}
}

static int trace_band(const struct render_job *job, uint32_t first_row, uint32_t count,
		      struct rta_ray *rays, union result *results, struct rta_error *error)
{
	const struct tracer tracer = tracer_make(job->scene, &job->materials);
	struct rta_camera camera = view_camera(job->view, 0, 0);
	const struct rta_trace_desc costs = { .scene = job->scene->address,
					      .count = count,
					      .ray_format = RTA_RAYS_CAMERA,
					      .hit_format = RTA_HITS_COST,
					      .camera = &camera };

	camera.first_row = first_row;
	for (uint32_t i = 0; i < count; i++)
		rays[i] = rta_camera_ray(&camera, i);
	if (job->mode == MODE_COST)
		return rta_trace(job->scene->device, &costs, NULL, results, error);
	return trace_closest(&tracer, &camera, rays, count, &results->hit, error);
}

int render_diagnostic(const struct render_job *job, struct rta_error *error)
{
	const size_t width = job->view->width, height = job->view->height;
	struct rta_ray *rays = new_array(width * job->band_rows, sizeof(*rays));
	union result *results = new_array(width * job->band_rows, sizeof(*results));
	float *depths = new_array(job->mode == MODE_DEPTH ? width * height : 0, sizeof(*depths));
	int ret = rays && results && depths ? 0 : fail_memory(error);

	for (size_t row = 0; row < height && !ret; row += job->band_rows) {
		size_t count = width * MIN(job->band_rows, height - row);

		job->report(job->context, (double)row / height);
		ret = trace_band(job, row, count, rays, results, error);
		for (size_t i = 0; i < count && !ret; i++) {
			if (job->mode == MODE_DEPTH)
				depths[row * width + i] = results[i].hit.t;
			else
				store_pixel(job->pixels[row * width + i],
					    color_of(job, &rays[i], &results[i]));
		}
	}
	if (!ret && job->mode == MODE_DEPTH)
		draw_depths(job, depths, width * height);
	free(depths);
	free(results);
	free(rays);
	return ret;
}
