// SPDX-License-Identifier: MIT
/* Procedural spheres behind an alpha-tested fence, drawn in characters. Link with -lm. */
#include <math.h>

#include "example.h"

#define WIDTH 48
#define HEIGHT 12

enum {
	FENCE,
	SPHERE
};

static float dot(const float a[3], const float b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The device finds the box. This finds the unit sphere in it, and reports the normal. */
static void intersect_sphere(struct rta_shader *shader)
{
	const struct rta_ray *ray = &rta_shader_object_space(shader)->ray;
	float a = dot(ray->direction, ray->direction), b = dot(ray->origin, ray->direction);
	float discriminant = b * b - a * (dot(ray->origin, ray->origin) - 1), t, normal[3];

	if (discriminant < 0)
		return;
	t = (-b - sqrtf(discriminant)) / a;
	for (int i = 0; i < 3; i++)
		normal[i] = ray->origin[i] + t * ray->direction[i];
	rta_report_hit(shader, t, 0, normal, sizeof(normal));
}

static void shade_sphere(struct rta_shader *shader)
{
	static const float light[3] = { -0.48f, 0.6f, -0.64f };
	float lit = fmaxf(dot(rta_shader_attributes(shader), light), 0);

	*(char *)rta_shader_payload(shader) = ".:+*@@"[(int)(lit * 5)];
}

/* The record's data is the fence's alpha texture, which repeats along u. */
static enum rta_verdict test_alpha(struct rta_shader *shader)
{
	const char *texture = rta_shader_data(shader);
	size_t texel = (size_t)(rta_shader_hit(shader)->u * 2 * WIDTH) % strlen(texture);

	return texture[texel] == ' ' ? RTA_IGNORE_HIT : RTA_ACCEPT_HIT;
}

static void shade_fence(struct rta_shader *shader)
{
	*(char *)rta_shader_payload(shader) = '|';
}

static void shade_sky(struct rta_shader *shader)
{
	*(char *)rta_shader_payload(shader) = '_';
}

static rta_address build_fence(struct rta_device *device)
{
	const float corners[] = { 0, -HEIGHT * 2, 0, WIDTH * 2, -HEIGHT * 2, 0, 0, HEIGHT * 6, 0 };
	const struct rta_mesh mesh = { corners, NULL, 3, 1, 0 /* not opaque, so any-hit runs */ };
	struct rta_buffer *structure;

	check(rta_build_meshes(device, &mesh, 1, 0, &structure, &error));
	return rta_buffer_address(structure);
}

static rta_address build_sphere(struct rta_device *device)
{
	const struct rta_aabb box = { { -1, -1, -1 }, { 1, 1, 1 } };
	const struct rta_geometry_desc geometry = {
		.type = RTA_GEOMETRY_AABBS,
		.flags = RTA_GEOMETRY_OPAQUE,
		.aabbs = { 1, { upload(device, &box, sizeof(box)), sizeof(box) } },
	};
	const struct rta_build_inputs inputs = { .type = RTA_BOTTOM_LEVEL,
						 .count = 1,
						 .geometries = &geometry };
	struct rta_buffer *structure;

	check(rta_build_structure(device, &inputs, &structure, &error));
	return rta_buffer_address(structure);
}

static struct rta_instance_desc place(rta_address structure, uint32_t hit_group, float scale,
				      float x, float y, float z)
{
	return (struct rta_instance_desc){
		.transform = { { scale, 0, 0, x }, { 0, scale, 0, y }, { 0, 0, scale, z } },
		.mask = 0xff,
		.contribution = hit_group,
		.structure = structure,
	};
}

static rta_address build_scene(struct rta_device *device)
{
	const rta_address sphere = build_sphere(device);
	const struct rta_instance_desc instances[] = {
		place(build_fence(device), FENCE, 1, 0, 0, 10),
		place(sphere, SPHERE, 11, 14, -12, 30),
		place(sphere, SPHERE, 7, 37, -15, 7), /* this one pokes through */
	};
	struct rta_buffer *structure;

	check(rta_build_instances(device, instances, 3, 0, &structure, &error));
	return rta_buffer_address(structure);
}

int main(void)
{
	static char texture[] = "  #   ", picture[HEIGHT][WIDTH];
	static struct rta_ray rays[HEIGHT][WIDTH];
	const struct rta_hit_group hit_groups[] = {
		[FENCE] = { .any_hit = test_alpha, .closest_hit = shade_fence, .data = texture },
		[SPHERE] = { .intersection = intersect_sphere, .closest_hit = shade_sphere },
	};
	const struct rta_miss_record sky = { .miss = shade_sky };
	struct rta_dispatch_desc dispatch = {
		.batch = { .rays = rays, .count = WIDTH * HEIGHT },
		.hit_groups = { hit_groups, 2, sizeof(hit_groups[0]) },
		.misses = { &sky, 1, sizeof(sky) },
		.payloads = picture,
		.payload_stride = 1,
	};
	struct rta_device *device;

	/* A character is twice as high as it is wide. */
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			rays[y][x] = (struct rta_ray){ .origin = { (float)x + 0.5f,
								   (float)(-2 * y - 1), -10 },
						       .direction = { 0, 0, 1 },
						       .tmax = 100 };

	check(rta_device_open(NULL, &device, &error));
	dispatch.batch.scene = build_scene(device);
	check(rta_dispatch(device, &dispatch, &error));
	rta_device_close(device);
	for (int y = 0; y < HEIGHT; y++)
		printf("%.*s\n", WIDTH, picture[y]);
	return 0;
}
