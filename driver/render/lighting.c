// SPDX-License-Identifier: MIT
/* A warm key light with a highlight, a cool sky, and a little fill from the camera. */
#include "render/lighting.h"

#include "scene/util.h"

#define TILE_SIZE 1.0
#define SHOULDER 0.7

static const struct vec key_light = { 0.92, 0.84, 0.72 };
static const struct vec sky_light = { 0.22, 0.28, 0.40 }, ground_light = { 0.13, 0.11, 0.10 };
static const struct vec fill_light = { 0.10, 0.10, 0.11 };

/* A black surface would show no shading, so there is a least albedo, which a NaN gets too. */
static double limit_albedo(double value)
{
	return value > 0.03 ? MIN(value, 0.95) : 0.03;
}

struct vec surface_color(const struct rta_model *model, const struct materials *materials,
			 const struct surface *surface)
{
	struct vec color = materials->colors ? materials->colors[surface->instance] :
					       vec_load(surface->mesh->color);

	if (materials->kinds && materials->kinds[surface->mesh - model->meshes] == SURFACE_TILED) {
		struct vec p = vec_scale(surface->position, 1 / TILE_SIZE);

		if ((int)(floor(p.x) + floor(p.z)) & 1)
			color = vec_mul(color, vec(0.50, 0.55, 0.62));
	}
	return vec(limit_albedo(color.x), limit_albedo(color.y), limit_albedo(color.z));
}

/* Blinn's highlight, with the exponent 2^@squarings. */
static double highlight(double cosine, int squarings)
{
	while (squarings--)
		cosine *= cosine;
	return cosine;
}

struct radiance surface_radiance(const struct surface *surface, struct vec color,
				 const struct view *view)
{
	const struct vec normal = surface->normal;
	struct vec to_light = vec_unit(vec_sub(view->light, surface->position));
	struct vec to_eye = vec_unit(vec_sub(view->eye, surface->position));
	struct vec sky = vec_mix(ground_light, sky_light, 0.5 + 0.5 * vec_dot(normal, view->up));
	double lit = MAX(vec_dot(normal, to_light), 0), facing = MAX(vec_dot(normal, to_eye), 0);
	double mirrored = vec_dot(normal, vec_unit(vec_add(to_light, to_eye)));
	double shine =
		surface->is_sphere ? 1.2 * highlight(mirrored, 7) : 0.3 * highlight(mirrored, 5);

	return (struct radiance){
		.direct = vec_scale(vec_mul(vec_add(color, vec(shine, shine, shine)), key_light),
				    lit),
		.ambient = vec_mul(color, vec_step(sky, fill_light, facing)),
	};
}

struct vec backdrop_radiance(double height)
{
	return vec_mix(vec(0.085, 0.125, 0.20), vec(0.018, 0.024, 0.04), height);
}

static double display_channel(double value)
{
	double excess = value - SHOULDER;

	return sqrt(excess > 0 ? SHOULDER + excess / (1 + excess / (1 - SHOULDER)) : value);
}

struct vec to_display(struct vec radiance)
{
	return vec(display_channel(radiance.x), display_channel(radiance.y),
		   display_channel(radiance.z));
}
