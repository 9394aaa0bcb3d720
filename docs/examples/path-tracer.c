// SPDX-License-Identifier: MIT
/*
 * A recursive path tracer, as it would be written for DXR: hills, alpha-tested leaves, and spheres
 * of clay and glass. It prints a small picture as text. Give it a file name for a large one.
 */
#include "example.h"
#include "garden.h"

#define MAX_DEPTH 6

struct frame {
	rta_address scene;
	uint32_t samples;
	float pixel_height; /* in widths */
	vec *pixels;
};

/* The payload. Each pixel has its own random numbers, so no order of rays changes the picture. */
struct path {
	vec color;
	uint32_t random;
};

/* A multiplier of 1 gives each geometry a hit group of its own. */
static const struct rta_ray_options path_options = { .mask = 0xff, .multiplier = 1 };
static const struct rta_ray_options shadow_options = {
	.flags = RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH | RTA_RAY_SKIP_CLOSEST_HIT_SHADER,
	.mask = 0xff,
	.multiplier = 1,
	.miss_index = 1,
};

static struct rta_ray leave(const struct rta_surface *surface, vec direction)
{
	struct rta_ray ray = { .direction = { direction[0], direction[1], direction[2] },
			       .tmax = INFINITY };

	rta_bounce_origin(surface, ray.direction, ray.origin);
	return ray;
}

/* The light that arrives along a ray. When TraceRay() returns, the payload has it. */
static vec trace(struct rta_shader *shader, struct path *path, struct rta_ray ray)
{
	const struct frame *frame = rta_shader_context(shader);

	path->color = (vec){ 0 };
	if (rta_shader_depth(shader) < MAX_DEPTH)
		rta_shader_trace(shader, frame->scene, &path_options, &ray, path);
	return path->color;
}

static bool sees_sun(struct rta_shader *shader, const struct rta_surface *surface)
{
	const struct frame *frame = rta_shader_context(shader);
	const struct rta_ray ray = leave(surface, to_sun);

	return rta_shader_trace(shader, frame->scene, &shadow_options, &ray, NULL).status ==
	       RTA_MISS;
}

static void shade_matte(struct rta_shader *shader, const struct rta_surface *surface, vec albedo)
{
	const vec normal =
		facing(load(surface->normal), load(rta_shader_ray(shader)->ray.direction));
	struct path *path = rta_shader_payload(shader);
	vec light = trace(shader, path, leave(surface, scatter(normal, &path->random)));

	if (dot(normal, to_sun) > 0 && sees_sun(shader, surface))
		light += sunlight * dot(normal, to_sun);
	path->color = albedo * light;
}

/* Position fetch gives a triangle's normal, so the shaders need no vertex buffer. */
static void shade_triangle(struct rta_shader *shader)
{
	shade_matte(shader, rta_shader_surface(shader), *(const vec *)rta_shader_data(shader));
}

static enum rta_verdict cut_out_leaf(struct rta_shader *shader)
{
	const struct rta_hit *hit = rta_shader_hit(shader);

	return is_on_leaf(hit->u, hit->v) ? RTA_ACCEPT_HIT : RTA_IGNORE_HIT;
}

static void intersect_sphere(struct rta_shader *shader)
{
	const struct rta_ray *ray = &rta_shader_object_space(shader)->ray;
	float t;

	if (meet_sphere(&spheres[rta_shader_hit(shader)->primitive], load(ray->origin),
			load(ray->direction), &t))
		rta_report_hit(shader, t, 0, NULL, 0);
}

static void shade_sphere(struct rta_shader *shader)
{
	const struct sphere *sphere = &spheres[rta_shader_hit(shader)->primitive];
	const struct rta_ray *ray = &rta_shader_ray(shader)->ray;
	const vec direction = load(ray->direction);
	const vec normal = unit(load(ray->origin) + ray->tmax * direction - sphere->centre);
	struct rta_surface surface = { .clearance = CLEARANCE };
	struct path *path = rta_shader_payload(shader);

	store(surface.position, sphere->centre + sphere->radius * normal);
	store(surface.normal, normal);
	if (sphere->is_glass)
		trace(shader, path, leave(&surface, bend(direction, normal, &path->random)));
	else
		shade_matte(shader, &surface, sphere->albedo);
}

static void shade_sky(struct rta_shader *shader)
{
	struct path *path = rta_shader_payload(shader);

	path->color = sky(load(rta_shader_ray(shader)->ray.direction));
}

static void render_pixel(struct rta_shader *shader)
{
	const struct rta_extent at = rta_shader_launch_index(shader);
	const struct rta_extent size = rta_shader_launch_size(shader);
	const struct frame *frame = rta_shader_context(shader);
	struct path path = { .random = rta_shader_ray_index(shader) };
	vec sum = { 0 };

	for (uint32_t i = 0; i < frame->samples; i++) {
		struct rta_ray ray = { .tmax = INFINITY };

		store(ray.origin, eye);
		store(ray.direction, look(at, size, frame->pixel_height, &path.random));
		sum += trace(shader, &path, ray);
	}
	frame->pixels[rta_shader_ray_index(shader)] = sum / (float)frame->samples;
}

static void render(struct rta_device *device, struct frame *frame, uint32_t width, uint32_t height)
{
	const struct rta_hit_group hit_groups[] = {
		{ .closest_hit = shade_triangle, .data = (void *)&soil },
		{ .any_hit = cut_out_leaf,
		  .closest_hit = shade_triangle,
		  .data = (void *)&foliage },
		{ .intersection = intersect_sphere, .closest_hit = shade_sphere },
	};
	const struct rta_miss_record misses[] = { { .miss = shade_sky }, { 0 /* for shadows */ } };
	const struct rta_dispatch_rays_desc desc = {
		.ray_generation = render_pixel,
		.hit_groups = { hit_groups, 3, sizeof(*hit_groups) },
		.misses = { misses, 2, sizeof(*misses) },
		.context = frame,
		.flags = RTA_DISPATCH_PARALLEL,
	};

	check(rta_dispatch_rays(device, &desc, width, height, 1, &error));
}

static rta_address build_spheres(struct rta_device *device)
{
	const struct rta_geometry_desc geometry = {
		.type = RTA_GEOMETRY_AABBS,
		.flags = RTA_GEOMETRY_OPAQUE,
		.aabbs = { SPHERES, { upload(device, boxes, sizeof(boxes)), sizeof(*boxes) } },
	};
	const struct rta_build_inputs inputs = { .type = RTA_BOTTOM_LEVEL,
						 .count = 1,
						 .geometries = &geometry };
	struct rta_buffer *blas;

	check(rta_build_structure(device, &inputs, &blas, &error));
	return rta_buffer_address(blas);
}

static rta_address build_triangles(struct rta_device *device)
{
	const struct rta_mesh meshes[] = {
		{ hills[0][0], NULL, 3 * HILL_TRIANGLES, HILL_TRIANGLES, RTA_GEOMETRY_OPAQUE },
		{ leaves[0][0], NULL, 3 * LEAVES, LEAVES, 0 /* not opaque, so any-hit runs */ },
	};
	struct rta_buffer *blas;

	check(rta_build_meshes(device, meshes, 2, 0, &blas, &error));
	return rta_buffer_address(blas);
}

static rta_address build_scene(struct rta_device *device)
{
	struct rta_instance_desc instances[] = { RTA_INSTANCE_INIT(build_triangles(device)),
						 RTA_INSTANCE_INIT(build_spheres(device)) };
	struct rta_buffer *tlas;

	instances[1].contribution = 2; /* the spheres' hit group follows those of the meshes */
	check(rta_build_instances(device, instances, 2, 0, &tlas, &error));
	return rta_buffer_address(tlas);
}

int main(int argc, char **argv)
{
	static vec pixels[960 * 540];
	const bool large = argc > 1;
	const uint32_t width = large ? 960 : 64, height = large ? 540 : 18;
	struct frame frame = { .samples = large ? 64 : 2,
			       .pixel_height = large ? 1 : 2,
			       .pixels = pixels };
	struct rta_device *device;

	plant_garden();
	check(rta_device_open(NULL, &device, &error));
	frame.scene = build_scene(device);
	render(device, &frame, width, height);
	rta_device_close(device);
	return large ? save_picture(argv[1], pixels, width, height) :
		       print_picture(pixels, width, height);
}
