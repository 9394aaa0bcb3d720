// SPDX-License-Identifier: MIT
#include "workloads.h"

#include "race.h"

struct rta_ray make_ray(struct vec origin, struct vec direction)
{
	struct rta_ray ray = { .tmax = INFINITY };

	vec_store(ray.origin, origin);
	vec_store(ray.direction, direction);
	return ray;
}

static struct pixel *pixels_in_rows(uint32_t width, uint32_t height)
{
	struct pixel *pixels = must_allocate((size_t)width * height, sizeof(*pixels));

	for (uint32_t i = 0; i < width * height; i++)
		pixels[i] = (struct pixel){ i % width, i / width };
	return pixels;
}

struct workload picture_workload(uint32_t width, uint32_t height)
{
	return (struct workload){
		.set = { must_allocate((size_t)width * height, sizeof(struct rta_ray)),
			 width * height },
		.pixels = pixels_in_rows(width, height),
	};
}

struct workload parallel_workload(const struct rta_model *model, uint32_t width, uint32_t height)
{
	struct workload workload = picture_workload(width, height);
	struct bounds bounds;
	struct vec size;

	must(model_bounds(model, &bounds, &last_error));
	size = vec_sub(bounds.high, bounds.low);
	for (uint32_t i = 0; i < workload.set.count; i++) {
		struct pixel pixel = workload.pixels[i];
		struct vec place = vec((pixel.x + 0.5) / width, 1.1, (pixel.y + 0.5) / height);

		workload.set.rays[i] =
			make_ray(vec_add(bounds.low, vec_mul(size, place)), vec(0, -1, 0));
	}
	return workload;
}

/* The pixels in which the camera sees the origins of @set. */
static struct pixel *pixels_of_origins(const struct ray_set *set, const struct view *view)
{
	struct pixel *pixels = must_allocate(set->count, sizeof(*pixels));

	for (uint32_t i = 0; i < set->count; i++) {
		struct vec way = vec_sub(vec_load(set->rays[i].origin), view->eye);
		double side = vec_dot(way, view->forward) * view->pixel;
		double x = view->width / 2.0 + vec_dot(way, view->right) / side;
		double y = view->height / 2.0 - vec_dot(way, view->up) / side;

		pixels[i] = (struct pixel){ (uint16_t)fmin(fmax(x, 0), view->width - 1),
					    (uint16_t)fmin(fmax(y, 0), view->height - 1) };
	}
	return pixels;
}

void workloads_create(struct workloads *workloads, const struct rta_scene *scene,
		      const struct view *view)
{
	struct ray_set sets[RAY_SET_COUNT];

	must(ray_sets_make(sets, scene, view, &last_error));
	*workloads = (struct workloads){
		.primary = { .set = sets[RAYS_PRIMARY],
			     .pixels = pixels_in_rows(view->width, view->height) },
		.diffuse = { .set = sets[RAYS_DIFFUSE] },
		.shadow = { .set = sets[RAYS_SHADOW],
			    .pixels = pixels_of_origins(&sets[RAYS_SHADOW], view),
			    .occlusion = true },
	};
}

void workload_destroy(struct workload *workload)
{
	free(workload->set.rays);
	free(workload->pixels);
}

void workloads_destroy(struct workloads *workloads)
{
	workload_destroy(&workloads->primary);
	workload_destroy(&workloads->diffuse);
	workload_destroy(&workloads->shadow);
}
