// SPDX-License-Identifier: MIT
/*
 * Map coordinates. A model far from (0, 0, 0) is moved there before it is rounded.
 * So is each BLAS in its own space, or else rays would be rounded as they enter it.
 * docs/mesh-files.md states the rule.
 */
#include "scene/import.h"
#include "scene/util.h"

/* Closer to zero than this many of its own sizes, a model gains too little by moving. */
#define MIN_DISTANCE_IN_SIZES 4

/* From here on float32 steps by 2 mm, if the unit is the metre. */
#define COARSE_COORDINATE 0x1p14

/* From here on fewer than 4,096 steps of float32 span the model. */
#define COARSE_DISTANCE_IN_SIZES 0x1p12

/* Rounding a hierarchy's factors moves a point by less, as a share, unless they cancel. */
#define MAX_DRIFT 0x1p-18

struct survey {
	struct bounds *of_blas; /* in its own space */
	struct bounds world;
	double size;	 /* the longest side of @world */
	double farthest; /* the largest coordinate in any space, at the world's scale */
	double drift;	 /* how far a rounded transform puts a point from the exact one */
};

static double largest_scale(const struct transform *t)
{
	return MAX(MAX(vec_length(transform_column(t, 0)), vec_length(transform_column(t, 1))),
		   vec_length(transform_column(t, 2)));
}

static struct bounds bounds_of_blas(const struct import *import, const struct rta_model_blas *blas)
{
	struct bounds bounds = EMPTY_BOUNDS;

	for (uint32_t i = 0; i < blas->mesh_count; i++) {
		const struct soup *soup = &import->soups[blas->meshes[i]];

		for (size_t j = 0; j < 3 * (size_t)soup->triangle_count; j++)
			bounds_include(&bounds, soup_vertex(soup, soup->indices[j]));
	}
	return bounds;
}

static void survey_instance(struct survey *survey, const struct rta_model_instance *instance,
			    const struct transform *exact)
{
	for (unsigned int i = 0; i < 8; i++) {
		struct vec local = bounds_corner(&survey->of_blas[instance->blas], i);
		struct vec world = transform_point(exact, local);
		struct vec drift = vec_sub(vec_transform(instance->transform, local), world);

		if (!isfinite(world.x + world.y + world.z))
			continue;
		bounds_include(&survey->world, world);
		survey->drift = MAX(survey->drift, vec_max_norm(drift));
		survey->farthest = MAX(survey->farthest, vec_max_norm(world));

		/* This is large if an instance brings a BLAS back from far away. */
		survey->farthest = MAX(survey->farthest, vec_max_norm(transform_column(exact, 3)));
	}
}

static bool is_too_coarse(const struct survey *survey)
{
	return survey->farthest >= MIN_DISTANCE_IN_SIZES * survey->size &&
	       survey->farthest >= MIN(COARSE_COORDINATE, COARSE_DISTANCE_IN_SIZES * survey->size);
}

/* A multiple of a power of two, so that subtracting it from a float nearby is exact. */
static double origin_on_axis(double centre, double size)
{
	const double grid = ldexp(1, ilogb(size));

	return isfinite(centre / grid) && fabs(centre) >= 2 * size ? round(centre / grid) * grid :
								     0;
}

static struct vec centre_of(const struct bounds *bounds)
{
	return vec_mix(bounds->low, bounds->high, 0.5);
}

static struct vec origin_near(struct vec centre, double size)
{
	if (!isnormal(size))
		return vec(0, 0, 0);
	return vec(origin_on_axis(centre.x, size), origin_on_axis(centre.y, size),
		   origin_on_axis(centre.z, size));
}

/* The space of a BLAS. */
struct frame {
	struct vec origin;
	bool is_chosen;
};

/* Tiles of one map share an origin, so that their common vertices are rounded alike. */
static void choose_frames(const struct import *import, const struct survey *survey,
			  struct frame *frames)
{
	const struct rta_model *model = import->model;
	struct vec shared = model_origin(model);

	for (uint32_t i = 0; i < model->instance_count; i++) {
		const uint32_t blas = model->instances[i].blas;
		const double size = survey->size / largest_scale(&import->transforms[i]);
		const struct vec centre = centre_of(&survey->of_blas[blas]);
		const struct vec own = origin_near(centre, size);

		if (!frames[blas].is_chosen && !vec_is_zero(own)) {
			if (vec_max_norm(vec_sub(centre, shared)) > 3 * size)
				shared = own;
			frames[blas].origin = shared;
		}
		frames[blas].is_chosen = true;
	}
}

static void move_soup(struct soup *soup, struct vec origin)
{
	for (size_t i = 0; i < soup->vertex_count; i++)
		vec_store_double(&soup->positions[3 * i], vec_sub(soup_vertex(soup, i), origin));
}

/* A BLAS stays where it is if it shares a mesh with another, which may want another origin. */
static int move_meshes(struct import *import, struct frame *frames, struct rta_error *error)
{
	const struct rta_model *model = import->model;
	uint32_t *uses = new_array(import->soup_count, sizeof(*uses));

	if (!uses)
		return fail_memory(error);
	for (uint32_t i = 0; i < model->blas_count; i++)
		for (uint32_t j = 0; j < model->blases[i].mesh_count; j++)
			uses[model->blases[i].meshes[j]]++;
	for (uint32_t i = 0; i < model->blas_count; i++) {
		const struct rta_model_blas *blas = &model->blases[i];

		for (uint32_t j = 0; j < blas->mesh_count; j++)
			if (uses[blas->meshes[j]] > 1)
				frames[i].origin = vec(0, 0, 0);
		for (uint32_t j = 0; j < blas->mesh_count; j++)
			move_soup(&import->soups[blas->meshes[j]], frames[i].origin);
	}
	free(uses);
	return 0;
}

static int move_to_origin(struct import *import, const struct survey *survey,
			  struct rta_error *error)
{
	struct rta_model *model = import->model;
	struct frame *frames = new_array(model->blas_count, sizeof(*frames));
	int ret;

	if (!frames)
		return fail_memory(error);
	vec_store_double(model->origin, origin_near(centre_of(&survey->world), survey->size));
	choose_frames(import, survey, frames);
	ret = move_meshes(import, frames, error);
	for (uint32_t i = 0; i < model->instance_count; i++) {
		struct transform *exact = &import->transforms[i];
		double at[3];

		vec_store_double(at,
				 transform_point(exact, frames[model->instances[i].blas].origin));
		for (int axis = 0; axis < 3; axis++)
			exact->m[axis][3] = at[axis] - model->origin[axis];
	}
	free(frames);
	return ret;
}

int import_recentre(struct import *import, struct rta_error *error)
{
	struct rta_model *model = import->model;
	struct survey survey = { .of_blas = new_array(model->blas_count, sizeof(struct bounds)),
				 .world = EMPTY_BOUNDS };
	int ret = 0;

	if (!survey.of_blas)
		return fail_memory(error);
	for (uint32_t i = 0; i < model->blas_count; i++)
		survey.of_blas[i] = bounds_of_blas(import, &model->blases[i]);
	for (uint32_t i = 0; i < model->instance_count; i++)
		survey_instance(&survey, &model->instances[i], &import->transforms[i]);
	survey.size = vec_max_norm(vec_sub(survey.world.high, survey.world.low));

	import->is_recentred = isnormal(survey.size) && is_too_coarse(&survey);
	if (import->is_recentred)
		ret = move_to_origin(import, &survey, error);
	if (import->is_recentred || survey.drift > MAX_DRIFT * MAX(survey.size, survey.farthest))
		for (uint32_t i = 0; i < model->instance_count; i++)
			transform_store(model->instances[i].transform, &import->transforms[i]);
	free(survey.of_blas);
	return ret;
}
