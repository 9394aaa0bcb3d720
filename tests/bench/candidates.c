/* SPDX-License-Identifier: MIT */
/*
 * What candidates cost on the RTL: the clocks that a ray takes through layers of
 * triangles that an any-hit shader ignores. scaling.c times the same in software.
 *
 * usage: candidates [DEVICE [RAYS]]
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <rtaccel/rtaccel.h>

#include "../support/shapes.h"
#include "../support/support.h"

static enum rta_verdict count_and_ignore(struct rta_shader *shader)
{
	++*(uint64_t *)rta_shader_context(shader);
	return RTA_IGNORE_HIT;
}

static struct rta_buffer *build_layers(struct rta_device *device, uint32_t count, float spacing)
{
	struct shape layers = { 0 };
	struct rta_buffer *scene;
	struct rta_mesh mesh;

	for (uint32_t i = 0; i < count; i++) {
		shape_add_vertex(&layers, -4, -4, i * spacing);
		shape_add_vertex(&layers, 8, -4, i * spacing);
		shape_add_vertex(&layers, -4, 8, i * spacing);
		shape_add_triangle(&layers, 3 * i, 3 * i + 1, 3 * i + 2);
	}
	mesh = shape_mesh(&layers, 0);
	MUST(rta_build_scene(device, &mesh, 1, &scene, &error));
	shape_free(&layers);
	return scene;
}

static uint64_t clocks_per_ray(struct rta_device *device, const struct rta_ray *rays,
			       uint32_t ray_count, uint32_t layers, float spacing)
{
	static const struct rta_hit_group group = { .any_hit = count_and_ignore };
	struct rta_buffer *scene = build_layers(device, layers, spacing);
	uint64_t seen = 0;
	const struct rta_dispatch_desc desc = {
		.batch = { .scene = rta_buffer_address(scene), .rays = rays, .count = ray_count },
		.hit_groups = { &group, 1, 0 },
		.context = &seen,
	};
	struct rta_counters counters;

	MUST(rta_read_counters(device, &counters, &error));
	MUST(rta_dispatch(device, &desc, &error));
	MUST(rta_read_counters(device, &counters, &error));
	if (seen != (uint64_t)layers * ray_count)
		errx(EXIT_FAILURE, "the any-hit shader ran %" PRIu64 " times", seen);
	rta_buffer_destroy(scene);
	return counters.trace_clocks / ray_count;
}

int main(int argc, char **argv)
{
	const uint32_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 32;
	struct random random = { 1 };
	struct rta_device *device;
	struct rta_ray *rays;

	if (argc > 3 || !count)
		errx(2, "usage: candidates [DEVICE [RAYS]]");
	MUST(rta_device_open(argc > 1 ? argv[1] : "sim", &device, &error));
	if (rta_device_identity(device)->device_class != RTA_CLASS_RTL)
		errx(EXIT_FAILURE, "this device counts no clocks");

	rays = must_calloc(count, sizeof(*rays));
	for (uint32_t i = 0; i < count; i++) {
		rays[i] = (struct rta_ray){ { 0, 0, -1 }, 0, { 0, 0, 1 }, INFINITY };
		rays[i].origin[0] = random_signed(&random);
		rays[i].origin[1] = random_signed(&random);
	}
	printf("candidates  clocks a ray: spread out  coincident\n");
	for (uint32_t layers = 1; layers <= 1000; layers *= 10) {
		printf("%10u %25" PRIu64, layers, clocks_per_ray(device, rays, count, layers, 1));
		printf(" %11" PRIu64 "\n", clocks_per_ray(device, rays, count, layers, 0));
		fflush(stdout);
	}
	free(rays);
	rta_device_close(device);
	return EXIT_SUCCESS;
}
