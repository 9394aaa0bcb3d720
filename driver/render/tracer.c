// SPDX-License-Identifier: MIT
/* Opaque triangles are traced by the device alone. The rest needs the shaders here. */
#include "render/tracer.h"

#include "scene/util.h"

static void intersect_unit_sphere(struct rta_shader *shader)
{
	const struct rta_ray *ray = &rta_shader_object_space(shader)->ray;
	struct vec origin = vec_load(ray->origin), direction = vec_load(ray->direction);
	double square = vec_dot(direction, direction),
	       middle = -vec_dot(origin, direction) / square;
	struct vec nearest = vec_step(origin, direction, middle);
	double depth = 1 - vec_dot(nearest, nearest), half_chord;

	if (depth < 0)
		return;
	half_chord = sqrt(depth / square);
	if (!rta_report_hit(shader, (float)(middle - half_chord), 0, NULL, 0))
		rta_report_hit(shader, (float)(middle + half_chord), 0, NULL, 0);
}

/* A frame from (-1, 0) to (1, 3), with a round hole in each cell and at each cell's corners. */
static enum rta_verdict test_lattice(struct rta_shader *shader)
{
	const struct rta_ray *ray = &rta_shader_object_space(shader)->ray;
	struct vec p = vec_step(vec_load(ray->origin), vec_load(ray->direction),
				rta_shader_hit(shader)->t);
	struct vec cell = vec(fabs(p.x - floor(p.x) - 0.5), fabs(p.y - floor(p.y) - 0.5), 0);
	bool in_frame = fabs(p.x) > 0.92 || fabs(p.y - 1.5) > 1.42;
	bool in_hole =
		vec_length(cell) < 0.37 || vec_length(vec_sub(cell, vec(0.5, 0.5, 0))) < 0.22;

	return in_hole && !in_frame ? RTA_IGNORE_HIT : RTA_ACCEPT_HIT;
}

static enum rta_verdict test_alpha_mask(struct rta_shader *shader)
{
	return rta_model_is_cut_out(rta_shader_context(shader), rta_shader_hit(shader)) ?
		       RTA_IGNORE_HIT :
		       RTA_ACCEPT_HIT;
}

static const struct rta_hit_group hit_groups[] = {
	[SURFACE_PLAIN] = { .any_hit = test_alpha_mask },
	[SURFACE_LATTICE] = { .any_hit = test_lattice },
	[SURFACE_SPHERE] = { .intersection = intersect_unit_sphere },
};

struct tracer tracer_make(const struct rta_scene *scene, const struct materials *materials)
{
	struct tracer tracer = { scene, materials && materials->kinds };

	for (uint32_t i = 0; i < scene->model->mesh_count; i++)
		tracer.needs_shaders |= scene->model->meshes[i].mask != NULL;
	return tracer;
}

static int dispatch(const struct rta_scene *scene, const struct rta_ray *rays, uint32_t count,
		    uint32_t ray_flags, struct rta_hit *hits, struct rta_error *error)
{
	const struct rta_ray_options options = { .flags = ray_flags, .mask = 0xff };
	const struct rta_dispatch_desc desc = {
		.batch = { .scene = scene->address,
			   .rays = rays,
			   .count = count,
			   .options = &options },
		.hit_groups = { hit_groups, ARRAY_SIZE(hit_groups), sizeof(hit_groups[0]) },
		.hits = hits,
		.context = (void *)scene->model,
		.flags = RTA_DISPATCH_PARALLEL,
	};

	return rta_dispatch(scene->device, &desc, error);
}

/* Gives what rta_trace() would, in the compact format or as occlusion bits. */
static int dispatch_and_pack(const struct rta_scene *scene, const struct rta_trace_desc *trace,
			     const struct rta_ray *rays, void *results, struct rta_error *error)
{
	const bool as_bits = trace->hit_format == RTA_HITS_OCCLUSION;
	struct rta_hit *hits = new_array(trace->count, sizeof(*hits));
	int ret;

	if (!hits)
		return fail_memory(error);
	ret = dispatch(scene, rays, trace->count,
		       as_bits ? RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH : 0, hits, error);
	memset(results, 0, rta_hits_size(trace));
	for (uint32_t i = 0; i < trace->count && !ret; i++) {
		if (!as_bits)
			memcpy((struct rta_compact_hit *)results + i, &hits[i],
			       sizeof(struct rta_compact_hit));
		else if (hits[i].status == RTA_HIT_TRIANGLE || hits[i].status == RTA_HIT_PROCEDURAL)
			setbit((uint8_t *)results, i);
	}
	free(hits);
	return ret;
}

static int trace(const struct tracer *tracer, const struct rta_camera *camera,
		 const struct rta_ray *rays, uint32_t count, uint32_t hit_format, void *results,
		 struct rta_error *error)
{
	const struct rta_scene *scene = tracer->scene;
	const struct rta_trace_desc desc = { .scene = scene->address,
					     .count = count,
					     .ray_format =
						     camera ? RTA_RAYS_CAMERA : RTA_RAYS_PLAIN,
					     .hit_format = hit_format,
					     .camera = camera };

	if (!count)
		return 0;
	if (!tracer->needs_shaders)
		return rta_trace(scene->device, &desc, camera ? NULL : rays, results, error);
	if (hit_format == RTA_HITS_FULL)
		return dispatch(scene, rays, count, 0, results, error);
	return dispatch_and_pack(scene, &desc, rays, results, error);
}

int trace_closest(const struct tracer *tracer, const struct rta_camera *camera,
		  const struct rta_ray *rays, uint32_t count, struct rta_compact_hit *hits,
		  struct rta_error *error)
{
	return trace(tracer, camera, rays, count, RTA_HITS_COMPACT, hits, error);
}

int trace_closest_in_full(const struct tracer *tracer, const struct rta_ray *rays, uint32_t count,
			  struct rta_hit *hits, struct rta_error *error)
{
	return trace(tracer, NULL, rays, count, RTA_HITS_FULL, hits, error);
}

int trace_blocked(const struct tracer *tracer, const struct rta_ray *rays, uint32_t count,
		  uint8_t *bits, struct rta_error *error)
{
	return trace(tracer, NULL, rays, count, RTA_HITS_OCCLUSION, bits, error);
}
