// SPDX-License-Identifier: MIT
/* Following camera rays through a scene, to collect the rays of a path tracer. */
#include "render/ray-sets.h"

#include "base/camera.h"
#include "render/random.h"
#include "render/surface.h"
#include "scene/util.h"

#define BOUNCES 3
#define THINNED_RUNS 16

const char *const ray_set_names[RAY_SET_COUNT] = { "primary", "diffuse", "shadow" };

/* Adds a bounce for each of @parents that hits, and a shadow ray too unless @shadow is NULL. */
static void scatter(const struct rta_model *model, const struct view *view, struct ray_set parents,
		    const struct rta_compact_hit *hits, struct ray_set *diffuse,
		    struct ray_set *shadow, uint64_t *random_state)
{
	for (uint32_t i = 0; i < parents.count; i++) {
		struct surface surface;
		double r[4];

		if (!surface_find(model, &parents.rays[i], &hits[i], &surface))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(r); j++)
			r[j] = random_fraction(random_state);
		diffuse->rays[diffuse->count++] = surface_bounce(&surface, r[0], r[1], INFINITY);
		if (shadow && surface_faces_light(&surface, view))
			shadow->rays[shadow->count++] =
				surface_to_light(&surface, view, r[2], r[3]);
	}
}

static int follow_paths(struct ray_set sets[RAY_SET_COUNT], const struct rta_scene *scene,
			const struct view *view, struct rta_compact_hit *hits,
			struct rta_error *error)
{
	const struct rta_camera camera = view_camera(view, 0, 0);
	struct ray_set parents, *diffuse = &sets[RAYS_DIFFUSE];
	uint64_t random_state = 1;

	sets[RAYS_PRIMARY].count = view->width * view->height;
	parents = sets[RAYS_PRIMARY];
	for (uint32_t i = 0; i < parents.count; i++)
		parents.rays[i] = rta_camera_ray(&camera, i);

	for (int bounce = 0; bounce < BOUNCES && parents.count; bounce++) {
		const struct rta_trace_desc desc = { .scene = scene->address,
						     .count = parents.count,
						     .hit_format = RTA_HITS_COMPACT };
		uint32_t first = diffuse->count;
		int ret = rta_trace(scene->device, &desc, parents.rays, hits, error);

		if (ret)
			return ret;
		scatter(scene->model, view, parents, hits, diffuse,
			bounce ? NULL : &sets[RAYS_SHADOW], &random_state);
		parents = (struct ray_set){ diffuse->rays + first, diffuse->count - first };
	}
	return 0;
}

int ray_sets_make(struct ray_set sets[RAY_SET_COUNT], const struct rta_scene *scene,
		  const struct view *view, struct rta_error *error)
{
	size_t pixels = (size_t)view->width * view->height;
	struct rta_compact_hit *hits;
	int ret = 0;

	memset(sets, 0, RAY_SET_COUNT * sizeof(*sets));
	if (pixels > MAX_SET_PIXELS)
		return failure(error, -E2BIG, "a benchmark takes at most %d pixels",
			       MAX_SET_PIXELS);
	for (int i = 0; i < RAY_SET_COUNT; i++) {
		sets[i].rays = new_array(i == RAYS_DIFFUSE ? BOUNCES * pixels : pixels,
					 sizeof(struct rta_ray));
		if (!sets[i].rays)
			ret = fail_memory(error);
	}
	hits = new_array(pixels, sizeof(*hits));
	if (!ret)
		ret = hits ? follow_paths(sets, scene, view, hits, error) : fail_memory(error);
	free(hits);
	if (ret)
		ray_sets_free(sets);
	return ret;
}

void ray_sets_free(struct ray_set sets[RAY_SET_COUNT])
{
	for (int i = 0; i < RAY_SET_COUNT; i++) {
		free(sets[i].rays);
		sets[i] = (struct ray_set){ 0 };
	}
}

void ray_set_thin(struct ray_set *set, uint32_t limit)
{
	if (set->count <= limit)
		return;
	for (uint64_t run = 0; run < THINNED_RUNS; run++) {
		size_t start = run * limit / THINNED_RUNS, end = (run + 1) * limit / THINNED_RUNS;

		/* Each run starts elsewhere in its share, or all would lie in the same columns. */
		double place = (double)(run * THINNED_RUNS + run * 7 % THINNED_RUNS) + 0.5;
		size_t skipped =
			(size_t)(place * (set->count - limit) / (THINNED_RUNS * THINNED_RUNS));

		memmove(set->rays + start, set->rays + start + skipped,
			(end - start) * sizeof(*set->rays));
	}
	set->count = limit;
}
