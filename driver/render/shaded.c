// SPDX-License-Identifier: MIT
/*
 * The shaded picture, band by band. A sample is a primary ray and, where that
 * hits, a shadow ray and an ambient-occlusion ray. Simulated devices are slow,
 * so only pixels on an edge get more samples than were asked for.
 */
#include "base/camera.h"
#include "render/film.h"
#include "render/render.h"
#include "scene/util.h"

#define EDGE_SAMPLES 4

/* How far ambient occlusion looks, as a share of the view's distance. */
#define SKY_REACH 0.2

struct pixel {
	uint16_t x, y;
};

/* Rays, and the pixel that each belongs to. */
struct batch {
	struct rta_ray *rays;
	struct pixel *pixels;
	uint32_t count;
};

struct renderer {
	const struct render_job *job;
	struct tracer tracer;
	struct film film;
	struct batch primary, secondary[SECONDARY_KINDS];
	struct rta_compact_hit *hits; /* also has room for the secondary rays' occlusion bits */
};

/* Roberts's R2 sequence: any run of it covers the unit square evenly. It starts at the centre. */
static struct vec even_point(uint32_t index)
{
	return vec((uint32_t)(0x80000000u + index * 0xc13fa9a9u) * 0x1p-32,
		   (uint32_t)(0x80000000u + index * 0x91e10da5u) * 0x1p-32, 0);
}

static void add_secondary_ray(struct renderer *renderer, enum ray_kind kind, struct pixel pixel,
			      const struct surface *surface, uint32_t sample)
{
	const struct view *view = renderer->job->view;
	const uint32_t tile = renderer->film.tile[kind];
	struct vec point = even_point((sample * tile + pixel.y % tile) * tile + pixel.x % tile);
	struct batch *batch = &renderer->secondary[kind];

	batch->pixels[batch->count] = pixel;
	batch->rays[batch->count++] = kind == SHADOW_RAY ?
					      surface_to_light(surface, view, point.x, point.y) :
					      surface_bounce(surface, point.x, point.y,
							     (float)(SKY_REACH * view->distance));
}

static void shade(struct renderer *renderer, uint32_t index, uint32_t sample)
{
	const struct rta_model *model = renderer->job->scene->model;
	const struct pixel pixel = renderer->primary.pixels[index];
	struct texel *texel = film_at(&renderer->film, pixel.x, pixel.y);
	struct radiance radiance;
	struct surface surface;
	struct vec color;

	if (!sample)
		*texel = (struct texel){ 0 };
	texel->samples++;
	if (!surface_find(model, &renderer->primary.rays[index], &renderer->hits[index],
			  &surface)) {
		texel->misses++;
		return;
	}
	color = surface_color(model, &renderer->job->materials, &surface);
	if (!sample) {
		texel->position = surface.position;
		texel->normal = surface.normal;
		vec_store(texel->color, color);
	}
	radiance = surface_radiance(&surface, color, renderer->job->view);
	texel->lit.direct = vec_add(texel->lit.direct, radiance.direct);
	texel->lit.ambient = vec_add(texel->lit.ambient, radiance.ambient);
	if (surface_faces_light(&surface, renderer->job->view))
		add_secondary_ray(renderer, SHADOW_RAY, pixel, &surface, sample);
	add_secondary_ray(renderer, AMBIENT_RAY, pixel, &surface, sample);
}

static int trace_secondary_rays(struct renderer *renderer, enum ray_kind kind,
				struct rta_error *error)
{
	struct batch *batch = &renderer->secondary[kind];
	uint8_t *blocked = (uint8_t *)renderer->hits;
	int ret;

	ret = trace_blocked(&renderer->tracer, batch->rays, batch->count, blocked, error);
	for (uint32_t i = 0; i < batch->count && !ret; i++) {
		struct texel *texel =
			film_at(&renderer->film, batch->pixels[i].x, batch->pixels[i].y);

		texel->cast[kind]++;
		texel->open[kind] += isclr(blocked, i);
	}
	batch->count = 0;
	return ret;
}

/* Adds a sample to each pixel of the primary batch. The device's camera can make whole rows. */
static int take_sample(struct renderer *renderer, uint32_t sample, bool whole_rows,
		       struct rta_error *error)
{
	const struct vec offset = even_point(sample);
	struct rta_camera camera = view_camera(renderer->job->view, offset.x - 0.5, offset.y - 0.5);
	struct batch *primary = &renderer->primary;
	int ret;

	for (uint32_t i = 0; i < primary->count; i++)
		primary->rays[i] = rta_camera_ray(&camera, primary->pixels[i].y * camera.width +
								   primary->pixels[i].x);
	camera.first_row = primary->pixels[0].y;
	ret = trace_closest(&renderer->tracer, whole_rows ? &camera : NULL, primary->rays,
			    primary->count, renderer->hits, error);
	for (uint32_t i = 0; i < primary->count && !ret; i++)
		shade(renderer, i, sample);
	for (int kind = 0; kind < SECONDARY_KINDS && !ret; kind++)
		ret = trace_secondary_rays(renderer, kind, error);
	return ret;
}

static void choose_pixels(struct renderer *renderer, uint32_t top, uint32_t bottom, bool edges_only)
{
	struct batch *primary = &renderer->primary;

	primary->count = 0;
	for (uint32_t y = top; y < bottom; y++)
		for (uint32_t x = 0; x < renderer->job->view->width; x++)
			if (!edges_only || film_on_edge(&renderer->film, x, y))
				primary->pixels[primary->count++] = (struct pixel){ x, y };
}

static int sample_rows(struct renderer *renderer, uint32_t top, uint32_t bottom,
		       struct rta_error *error)
{
	const struct render_job *job = renderer->job;
	int ret = 0;

	choose_pixels(renderer, top, bottom, false);
	for (uint32_t sample = 0; sample < job->samples && !ret; sample++) {
		job->report(job->context, (top + (double)(bottom - top) * sample / job->samples) /
						  job->view->height);
		ret = take_sample(renderer, sample, true, error);
	}
	return ret;
}

static int sample_edges(struct renderer *renderer, uint32_t top, uint32_t bottom,
			struct rta_error *error)
{
	int ret = 0;

	choose_pixels(renderer, top, bottom, true);
	for (uint32_t sample = renderer->job->samples; sample < EDGE_SAMPLES && !ret; sample++)
		ret = take_sample(renderer, sample, false, error);
	return ret;
}

/* How many rows a filter can finish, if it looks @reach rows ahead and @ready rows are there. */
static uint32_t rows_in_reach(uint32_t ready, uint32_t reach, uint32_t height)
{
	return ready == height ? height : ready - MIN(ready, reach);
}

static int render_bands(struct renderer *renderer, struct rta_error *error)
{
	const struct render_job *job = renderer->job;
	const uint32_t width = job->view->width, height = job->view->height;
	uint32_t sampled = 0, refined = 0, developed = 0;

	while (sampled < height) {
		uint32_t top = sampled;
		int ret;

		sampled = MIN(sampled + job->band_rows, height);
		ret = sample_rows(renderer, top, sampled, error);
		if (ret)
			return ret;

		top = refined;
		refined = rows_in_reach(sampled, 1, height);
		ret = sample_edges(renderer, top, refined, error);
		if (ret)
			return ret;

		for (; developed < rows_in_reach(refined, FILTER_REACH, height); developed++)
			for (uint32_t x = 0; x < width; x++)
				store_pixel(job->pixels[(size_t)developed * width + x],
					    film_develop(&renderer->film, x, developed));
	}
	return 0;
}

int render_shaded(const struct render_job *job, struct rta_error *error)
{
	const size_t width = job->view->width, room = (job->band_rows + 1) * width;
	struct renderer renderer = {
		.job = job,
		.tracer = tracer_make(job->scene, &job->materials),
		.film = { .view = job->view,
			  .rows = job->band_rows + 2 * FILTER_REACH + 1,
			  .tile = { [SHADOW_RAY] = 3, [AMBIENT_RAY] = job->samples < 8 ? 5 : 3 } },
		.hits = new_array(room, sizeof(struct rta_compact_hit)),
	};
	struct rta_ray *rays = new_array((1 + SECONDARY_KINDS) * room, sizeof(*rays));
	struct pixel *pixels = new_array((1 + SECONDARY_KINDS) * room, sizeof(*pixels));
	int ret;

	renderer.film.texels = new_array(renderer.film.rows * width, sizeof(struct texel));
	if (renderer.film.texels && renderer.hits && rays && pixels) {
		renderer.primary = (struct batch){ rays, pixels, 0 };
		for (int i = 0; i < SECONDARY_KINDS; i++)
			renderer.secondary[i] =
				(struct batch){ rays + (i + 1) * room, pixels + (i + 1) * room, 0 };
		ret = render_bands(&renderer, error);
	} else {
		ret = fail_memory(error);
	}
	free(pixels);
	free(rays);
	free(renderer.hits);
	free(renderer.film.texels);
	return ret;
}
